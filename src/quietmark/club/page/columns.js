// Asks which column of a table is what.

import { get } from "./api.js";
import { el, field, fill } from "./dom.js";
import { Status } from "./status.js";

export function columnsForm(review) {
  const status = new Status();
  const fields = el("div.fields");
  const form = el("form.stack", { hidden: true }, fields, el("div.row", el("button.primary", "Use these columns"), status.node));
  const said = String(review.recording.options.columns ?? "").split(",");

  function columnField({ heading, cells }, at) {
    const option = ([name, text]) => el("option", { value: `${name}=${at + 1}`, selected: said.includes(`${name}=${at + 1}`) }, text);
    const select = el("select", el("option", { value: "" }, "–"), Object.entries(review.task.columns).map(option));
    return field(heading || `Column ${at + 1}`, select, cells.join("  ·  "));
  }

  // A file that is no table has no columns to ask about.
  get(`${review.path}/columns`).then((columns) => {
    fill(fields, columns.map(columnField));
    form.hidden = false;
  }, () => {});
  form.onsubmit = (event) => {
    event.preventDefault();
    const chosen = [...form.querySelectorAll("select")].map((select) => select.value).filter(Boolean);
    status.attempt("Analysing…", () => review.save({ columns: chosen.join(",") }), form);
  };
  return form;
}
