// Marks releases on an EOG trace, and confirms or corrects each Quiet Eye.

import { tableFile } from "../api.js";
import { badge, button, download, el, field, fill, numberInput } from "../dom.js";
import { Status, trouble } from "../status.js";
import { Trace } from "./trace.js";

const SHORTEST_S = 0.1;
// In a longer view, drift flattens the eye's movements.
const FIRST_VIEW_S = 180;
const rounded = (time) => Math.round(time * 1000) / 1000;

export function arrowsEditor(review, signal) {
  const status = new Status();
  const [marking, panel] = [el("div.row.fill"), el("div.stack")];
  const onError = (error) => fill(status.node, trouble(error));
  const trace = new Trace(review.path, { onCursor, onDrag, onDrop: changed, onError }, signal);
  let unsaved = 0, reading;

  function onCursor(time) {
    trace.cursor = rounded(time);
    const holder = trace.arrows.find((arrow) => (arrow.onset_s ?? arrow.release_s) <= time && time <= arrow.release_s);
    trace.chosen = holder ?? trace.chosen;
    render();
  }

  function onDrag(arrow, name, time) {
    if (name === "onset_s") {
      const previous = trace.arrows[trace.arrows.indexOf(arrow) - 1]?.release_s ?? trace.first;
      time = Math.min(Math.max(time, previous), arrow.release_s - SHORTEST_S);
      arrow.confirmed = true;
    } else if (arrow.confirmed) {
      time = Math.max(time, arrow.onset_s + SHORTEST_S);
    }
    arrow[name] = rounded(time);
    trace.draw();
  }

  /** Saves at once. An onset goes along only where the coach has confirmed it. */
  async function changed() {
    trace.arrows.sort((one, other) => one.release_s - other.release_s);
    const rows = trace.arrows.map(({ release_s, onset_s, confirmed, score }) => (
      { release_s, qe_onset_s: confirmed ? onset_s : null, score }
    ));
    unsaved++;
    render();
    const error = await status.attempt("Saving…", () =>
      review.save({ releases: rows.length ? tableFile("marked.csv", rows) : "", marker: "" }),
    );
    if (--unsaved === 0) refresh();
    if (error) onError(new Error(`${error.message} That change was not kept.`));
  }

  function choose(arrow) {
    trace.chosen = arrow;
    trace.cursor = null;
    trace.show((arrow.onset_s ?? arrow.release_s - 2) - 2.5, arrow.release_s + 1.5);
    render();
  }

  function showFirst() {
    if (trace.chosen) choose(trace.chosen);
    else trace.show(trace.first, trace.first + FIRST_VIEW_S);
  }

  function addRelease() {
    trace.chosen = { release_s: trace.cursor, onset_s: null, confirmed: false, score: null };
    trace.arrows.push(trace.chosen);
    trace.cursor = null;
    changed();
  }

  function render() {
    const { arrows, chosen, cursor } = trace;
    const next = cursor !== null && arrows.find((arrow) => arrow.release_s > cursor);
    const startHere = () => {
      onDrag((trace.chosen = next), "onset_s", cursor);
      changed();
    };
    fill(
      marking,
      button("Mark a release here", addRelease, { disabled: cursor === null, className: arrows.length ? "" : "primary" }),
      button("Quiet Eye starts here", startHere, { disabled: !next }),
    );
    fill(panel, chosen ? arrowPanel(chosen, arrows) : el("p.quiet", "No release is marked yet."));
    trace.draw();
  }

  function arrowPanel(arrow, arrows) {
    const at = arrows.indexOf(arrow);
    const input = (name, set) =>
      numberInput({
        value: arrow[name] ?? "",
        onchange: ({ target }) => {
          set(target.value === "" ? null : target.valueAsNumber);
          changed();
        },
      });
    const move = (name) => input(name, (time) => time !== null && onDrag(arrow, name, time));
    const toggle = () => {
      arrow.confirmed = !arrow.confirmed;
      if (arrow.confirmed && arrows[at + 1]) choose(arrows[at + 1]);
      changed();
    };
    const remove = () => {
      arrows.splice(at, 1);
      trace.chosen = arrows[at] ?? arrows.at(-1);
      changed();
    };
    const duration = arrow.onset_s === null ? "no Quiet Eye" : `${Math.round(1000 * (arrow.release_s - arrow.onset_s))} ms`;
    return [
      el(
        "div.row.apart.stepper",
        button("‹", () => choose(arrows[at - 1]), { ariaLabel: "Previous arrow", disabled: at === 0 }),
        el(
          "span",
          el("strong", `Arrow ${at + 1} of ${arrows.length}: ${duration} `),
          arrow.confirmed ? badge("confirmed") : badge("open", "not confirmed"),
        ),
        button("›", () => choose(arrows[at + 1]), { ariaLabel: "Next arrow", disabled: !arrows[at + 1] }),
      ),
      el(
        "div.fields.short",
        field("Start (s)", move("onset_s")),
        field("Release (s)", move("release_s")),
        field("Score", input("score", (score) => (arrow.score = score))),
      ),
      el(
        "div.row.fill",
        arrow.confirmed
          ? button("Undo confirmation", toggle)
          : button("Confirm this arrow", toggle, { className: "primary", disabled: arrow.onset_s === null }),
        button("Remove this arrow", remove),
        review.recording.details?.answer.shots.some((shot) => shot.corrected) &&
          download("Download labels", `${review.path}/labels.csv`),
      ),
    ];
  }

  function refresh() {
    if (unsaved) return;
    const { details, options } = review.recording;
    const release = trace.chosen?.release_s;
    trace.arrows = (details?.answer.shots ?? []).map(({ release_s, onset_s, corrected, score = null }) => (
      { release_s, onset_s, confirmed: corrected, score }
    ));
    trace.chosen = trace.arrows.find((arrow) => Math.abs(arrow.release_s - release) < 0.006) ?? trace.arrows[0];
    render();
    if (reading !== (reading = `${options.channel} ${options.rate_hz}`)) {
      status.attempt("Opening the trace…", () => trace.open().then(showFirst));
    }
  }

  const node = el(
    "section.card",
    el(
      "div.row.apart",
      el("h2", "Check each arrow"),
      el(
        "div.row",
        button("−", () => trace.zoom(3), { ariaLabel: "Zoom out" }),
        button("+", () => trace.zoom(1 / 3), { ariaLabel: "Zoom in" }),
        button("All", () => trace.show(trace.first, trace.last), { ariaLabel: "Show all" }),
      ),
    ),
    el("p.quiet", "Tap the trace to point at a moment. Drag it to move along, or drag a thick line to correct it."),
    trace.node,
    marking,
    panel,
    status.node,
  );
  return { node, refresh };
}
