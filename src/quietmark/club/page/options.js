// Forms for a task's options.

import { button, el, field, numberInput } from "./dom.js";
import { Status } from "./status.js";
import { plain } from "./wording.js";

const YES_OR_NO = { true: "On", false: "Off" };

/** `review` is from recording.js. */
export function optionsForm(names, review) {
  const status = new Status();
  const fields = names.map((name) => optionField(name, review));
  const form = el(
    "form.stack",
    el("div.fields", fields),
    el("div.row", el("button.primary", "Analyse"), status.node),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = [...new FormData(form)].filter(([, value]) => value.name !== "");
    status.attempt("Analysing…", () => review.save(Object.fromEntries(given)), form);
  };
  for (const name of names.filter((each) => review.recording.attachments[each])) {
    const what = `Remove ${review.task.options[name].label.toLowerCase()}`;
    const remove = () =>
      confirm(`${what}? This cannot be undone.`) && status.attempt("Analysing…", () => review.save({ [name]: "" }), form);
    form.lastChild.prepend(button(what, remove));
  }
  return form;
}

export function optionField(name, { task, recording }) {
  const { kind, label, help } = task.options[name];
  const value = String(recording.options[name] ?? "");
  const choices = kind === "boolean" ? YES_OR_NO : task.options[name].choices;
  if (choices) {
    const option = ([each, text]) => el("option", { value: each, selected: each === value }, text);
    const select = el("select", { name }, [["", "Not given"], ...Object.entries(choices)].map(option));
    return field(label, select, kind === "boolean" && plain(help ?? ""));
  }
  const input =
    kind === "file" ? el("input", { name, type: "file" })
    : kind === "string" ? el("input", { name, value, autocapitalize: "none" })
    : numberInput({ name, value });
  const inUse = recording.attachments[name] ? `In use: ${recording.attachments[name]}. ` : "";
  const suggestions = recording.facts[task.view.suggestions[name]] ?? [];
  input.setAttribute("list", `${name}-suggestions`);
  const list = el("datalist", { id: `${name}-suggestions` }, suggestions.map((value) => el("option", { value })));
  return field(label, [input, list], inUse + plain(help ?? ""));
}
