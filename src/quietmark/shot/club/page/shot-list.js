// Removes a shock that was no shot, and adds a shot that was missed.

import { tableFile } from "../api.js";
import { button, el, field, fill, numberInput } from "../dom.js";
import { Status } from "../status.js";
import { nameOf } from "./names.js";

export function shotListEditor(review) {
  const status = new Status();
  const node = el("details.card");
  const time = numberInput({ required: true });
  const form = el("form.row", field("A missed shot's time (s)", time), el("button", "Add this shot"));
  let firedS = [];

  function save(times) {
    const fired = times ? tableFile("shots.csv", times.map((fired_s) => ({ fired_s }))) : "";
    return status.attempt("Analysing…", () => review.save({ fired }), node);
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!(await save([...firedS, time.valueAsNumber]))) time.value = "";
  };

  function refresh() {
    const { shots = [], series = [] } = review.recording.details?.answer ?? {};
    node.hidden = series.length !== 1 || series[0].sensor === "target";
    if (node.hidden) return;
    node.open ||= !shots.length;
    firedS = shots.map((shot) => shot.fired_s);
    const removals = shots.map((shot, at) =>
      button(`✕ ${nameOf(shot, at)} at ${shot.fired_s.toFixed(1)} s`, () => save(firedS.filter((each) => each !== shot.fired_s)), {
        disabled: shots.length === 1,
        title: "Remove",
      }),
    );
    const additions = (series[0].other_shocks_s ?? []).map((each) => button(`+ ${each.toFixed(1)} s`, () => save([...firedS, each])));
    fill(
      node,
      el("summary", "Remove or add a shot"),
      el(
        "div.stack",
        removals.length > 0 && el("div", el("p.quiet.small", "Tap one that was no shot."), el("div.row", removals)),
        additions.length > 0 && el("div", el("p.quiet.small", "These were not counted. Tap one that was a shot."), el("div.row", additions)),
        form,
        review.recording.attachments.fired === "shots.csv" && el("div.row", button("Go back to the shots that were found", () => save(null))),
        status.node,
      ),
    );
  }

  return { node, refresh };
}
