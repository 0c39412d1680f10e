// The live view: the open lanes, and one of them in full.

import { playSample } from "./demo.js";
import { badge, button, el, empty, fill } from "./dom.js";
import { Lane } from "./lane.js";
import { Status } from "./status.js";
import { Tone } from "./tone.js";
import { watch } from "./watch.js";

export function liveView({ about, signal }) {
  const tone = new Tone();
  const [lost, tabs, stage] = [el("div"), el("div.row.lanes"), el("div")];
  let lane, chosen, listed, demo;

  const send = watch((message) => handlers[message.type]?.(message), signal);
  const choose = (stream) => send({ type: "watch", stream: (chosen = stream) });
  const handlers = {
    open() {
      if (chosen) choose(chosen);
    },
    lost() {
      if (!lost.firstChild) handlers.error({ error: "Quietmark does not answer. Trying again…" });
      if (lane && lane.state !== "ended") lane.state = "lost";
    },
    error({ error }) {
      fill(lost, el("p.notice.bad", { role: "alert" }, error));
    },
    lanes({ lanes }) {
      fill(lost);
      if (!lanes.some((each) => each.stream === chosen)) {
        chosen = null;
        if (lane) lane.state = "ended";
        // The same lane's next stream, but never a neighbour's, whose tone would mislead.
        const next = lanes.find((each) => !lane || each.lane === lane.stream.lane);
        if (next) choose(next.stream);
      }
      showTabs(lanes);
    },
    stream(stream) {
      const { view } = about.tasks.find((task) => task.stream === stream.kind);
      lane = new Lane(stream, view.live, tone, () => send({ type: "release", stream: stream.stream }));
      fill(stage, lane.node);
    },
    feedback: (message) => lane.take(message),
  };

  function showTabs(lanes) {
    const shown = lanes.map(({ stream, lane, athlete, state }) => ({ stream, lane, athlete, state }));
    if (listed === (listed = JSON.stringify([chosen, shown]))) return;
    fill(tabs, shown.map(({ stream, lane, athlete, state }) =>
      button([[lane, athlete].filter(Boolean).join(" · "), badge(state)], () => choose(stream), {
        ariaPressed: stream === chosen,
      }),
    ));
  }

  const sound = button("Turn the tone on", () => {
    tone.isOn ? tone.turnOff() : tone.turnOn();
    fill(sound, `Turn the tone ${tone.isOn ? "off" : "on"}`).ariaPressed = tone.isOn;
  });
  const status = new Status();
  const play = (task) => () => {
    demo?.abort();
    demo = new AbortController();
    status.attempt("Starting…", async () => choose(await playSample(task, demo.signal)));
  };
  signal.addEventListener("abort", () => {
    tone.turnOff();
    demo?.abort();
  });
  requestAnimationFrame(function animate() {
    if (signal.aborted) return;
    lane?.draw();
    requestAnimationFrame(animate);
  });

  const demos = about.tasks.filter((task) => task.has_sample && task.stream);
  fill(stage, empty(
    "No sensor is streaming",
    el("p.quiet", "On the computer that the sensor talks to, run one of these. Its lane appears here."),
    ["--phyphox PHONE-ADDRESS", "--lsl OUTLET-NAME"].map((source) =>
      el("code", `quietmark stream ${source} --athlete NAME --url ${location.origin}`),
    ),
  ));
  return [
    el("div.row.apart", el("h1", "Live"), sound),
    lost,
    tabs,
    stage,
    el("div.row.fill", demos.map((task) => button(task.view.live.demo?.label ?? `Play a simulated stream: ${task.title}`, play(task)))),
    status.node,
  ];
}
