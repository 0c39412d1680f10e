// A series' scores, typed in or imported from the target.

import { tableFile } from "../api.js";
import { button, el, field, fill, numberInput } from "../dom.js";
import { optionField } from "../options.js";
import { Status } from "../status.js";
import { nameOf } from "./names.js";

export function scoresEditor(review) {
  const status = new Status();
  const node = el("details.card");
  const picker = el("input", { type: "file", hidden: true, ariaLabel: "The target's file" });
  const asked = el("div.fields");
  // What is typed and not yet saved outlasts a new result, such as one for another discipline.
  const typed = new Map();
  let form, refused;

  function ask(names) {
    const isNew = (name) => name in review.task.options && name !== "targets" && !form.elements[name];
    asked.append(...names.filter(isNew).map((name) => optionField(name, review)));
  }

  async function save(targets) {
    const answers = [...new FormData(form)].filter(([, value]) => value && value.name !== "");
    const options = { ...Object.fromEntries(answers), targets };
    const unsaved = [...typed];
    typed.clear();
    const error = await status.attempt("Analysing…", () => review.save(options), form);
    if (error) unsaved.forEach((score) => typed.set(...score));
    // An imported file is sent again once the question that it raised is answered.
    refused = error && targets.name !== "typed-scores.csv" ? targets : null;
    if (error) ask(error.needs ?? []);
  }

  function refresh() {
    const { shots = [], series = [] } = review.recording.details?.answer ?? {};
    node.hidden = !shots.length || series.length > 1 || series[0].sensor === "target" || series[0].discipline === "unknown";
    const scored = shots.filter((shot) => shot.impact).length;
    node.open ||= !scored && shots.length <= 10;
    const inputs = shots.map((shot) => numberInput({ min: 0, max: 11, value: typed.get(shot.fired_s) ?? shot.impact?.score ?? "" }));
    form = el(
      "form.stack",
      el("div.fields.tiny", inputs.map((input, at) => field(nameOf(shots[at], at), input))),
      fill(asked),
      el("div.row.fill", el("button.primary", "Save scores"), button("Import from the target", () => picker.click())),
      el("p.quiet.small", "A SIUS or TargetScan export, or a table with x_mm and y_mm, also gives the group and the sight correction."),
      status.node,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      save(refused ?? typedTable(shots, inputs));
    };
    inputs.forEach((input, at) => input.addEventListener("input", () => {
      refused = null;
      typed.set(shots[at].fired_s, input.value);
    }));
    // Scores mean nothing without the target that they were shot on.
    if (series[0]?.sensor === "IMU" && series[0].data === "real" && !review.recording.options.discipline) {
      ask(["discipline"]);
      form.elements.discipline.required = true;
    }
    if (series[0]?.distance_m === null) ask(["distance_m"]);
    fill(node, el("summary", `Scores: ${scored} of ${shots.length}`), form, picker);
  }

  picker.onchange = () => {
    if (picker.files.length) form.reportValidity() ? save(picker.files[0]) : (refused = picker.files[0]);
    picker.value = "";
  };
  return { node, refresh };
}

function typedTable(shots, inputs) {
  const rows = shots.flatMap(({ fired_s, impact, sighter }, at) => {
    const score = inputs[at].valueAsNumber;
    // A place on the target holds only as long as its score does.
    const { x_mm = null, y_mm = null, inner_ten = null } = impact?.score === score ? impact : {};
    const marks = { sighter: Number(sighter), inner_ten: inner_ten === null ? null : Number(inner_ten) };
    return Number.isNaN(score) ? [] : [{ fired_s, score, x_mm, y_mm, ...marks }];
  });
  return rows.length ? tableFile("typed-scores.csv", rows) : "";
}
