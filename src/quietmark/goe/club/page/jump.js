// Steps through a clip's frames to mark take-off and landing, and takes the coach's grade.

import { get } from "../api.js";
import { button, el, field, fill, numberInput } from "../dom.js";
import { Status, trouble } from "../status.js";

const MOMENTS = { takeoff_s: "Take-off", landing_s: "Landing" };

export function jumpEditor(review, signal) {
  const status = new Status();
  const picture = el("img.frame", { alt: "The clip's current frame" });
  const slider = el("input", { type: "range", min: 0, max: 0, value: 0, ariaLabel: "Frame" });
  const [position, moments] = [el("span.quiet"), el("div.fields")];
  const frames = new Map();
  let times = [], marks = {}, isLoading = false;

  async function loadFrames() {
    if (isLoading) return;
    isLoading = true;
    try {
      // Only the frame that is wanted by now, however many the slider has passed.
      for (let at; !frames.has((at = slider.valueAsNumber)); ) {
        frames.set(at, URL.createObjectURL(await get(`${review.path}/frames/${at}`, "blob")));
      }
      picture.src = frames.get(slider.valueAsNumber);
      picture.classList.remove("stale");
    } catch (error) {
      fill(status.node, trouble(error));
    }
    isLoading = false;
  }

  function goTo(frame) {
    if (!times.length) return;
    slider.value = frame;
    const at = slider.valueAsNumber;
    fill(position, `Frame ${at + 1} of ${times.length} · ${times[at].toFixed(3)} s`);
    picture.classList.add("stale");
    loadFrames();
  }

  const frameAt = (time) => Math.max(0, times.findLastIndex((each) => each <= time + 1e-4));
  const step = (frames) => () => goTo(slider.valueAsNumber + frames);

  function showMoments() {
    const found = review.recording.details?.answer ?? {};
    fill(moments, Object.entries(MOMENTS).map(([name, label]) => {
      const time = marks[name] ?? found[name];
      const mark = () => {
        marks[name] = times[slider.valueAsNumber];
        showMoments();
        if (marks.takeoff_s < marks.landing_s) status.attempt("Analysing…", () => review.save(marks), moments);
      };
      const where = time != null && el("a", { href: "", onclick: () => (goTo(frameAt(time)), false) }, `${time.toFixed(3)} s`);
      const said = name in marks ? ["Marked at ", where] : where ? ["Found at ", where, ", not confirmed"] : "Not marked yet";
      return el("div.field", button(`${label} is this frame`, mark, { className: name in marks ? "" : "primary" }), el("small", said));
    }));
    if (marks.takeoff_s >= marks.landing_s) moments.append(el("p.notice.warn", "The landing must come after the take-off."));
  }

  function refresh() {
    const { options } = review.recording;
    marks = Object.fromEntries(Object.entries(options).filter(([name]) => name in MOMENTS));
    showMoments();
  }

  const grade = numberInput({
    min: -5,
    max: 5,
    value: review.recording.mark ?? "",
    onchange: () =>
      grade.reportValidity() &&
      status.attempt("Saving…", () => review.change({ mark: grade.value === "" ? null : grade.valueAsNumber })),
  });
  slider.oninput = step(0);
  signal.addEventListener("abort", () => frames.forEach((address) => URL.revokeObjectURL(address)));
  status.attempt("Opening the clip…", async () => {
    times = await get(`${review.path}/frames`);
    slider.max = times.length - 1;
    goTo(frameAt(marks.takeoff_s ?? review.recording.details?.answer.takeoff_s ?? 0));
  });

  const node = el(
    "section.card",
    el("h2", "Mark take-off and landing"),
    el("p.quiet", "Take-off is the last frame with the blade on the ice. Landing is the first with it back."),
    picture,
    slider,
    el(
      "div.row.apart.stepper",
      button("‹", step(-1), { ariaLabel: "Previous frame" }),
      position,
      button("›", step(1), { ariaLabel: "Next frame" }),
    ),
    moments,
    status.node,
    el("div.fields", field("Your own grade (−5 to +5)", grade, "With both marks, the lab can learn from it. It does not change the result.")),
  );
  return { node, refresh };
}
