// Says when recent recordings are unlike a model's training data.

import { el } from "./dom.js";
import { titleOf } from "./lists.js";
import { figure } from "./wording.js";

export function driftNotices(drift, about, onlyTask) {
  const drifted = drift.filter((each) => each.drifted && each.task === (onlyTask ?? each.task));
  return [...new Set(drifted.map((each) => each.task))].map((task) =>
    el(
      "p.notice.warn",
      el("strong", `${titleOf(task, about)}: recent recordings are unlike the model's training data. `),
      "Trust its predictions less, check the sensor, and tell your lab. ",
      el("a", { href: "#/models" }, "See what differs"),
    ),
  );
}

export function driftTable(drift) {
  if (!drift.length) {
    return el("p.quiet", "It has judged too few recordings here to compare them with its training data.");
  }
  const headings = ["Measure", "In training", "Recently", "Outside that range"];
  const row = ({ measure, usual, recent_median, outside, values, drifted }) =>
    el(
      "tr",
      el("td", measure),
      el("td", usual.map(figure).join(" to ")),
      el("td", figure(recent_median)),
      el("td", `${outside} of ${values} `, drifted && el("span.badge.open", "drifted")),
    );
  return el("div.table", el("table", el("tr", headings.map((text) => el("th", text))), drift.map(row)));
}
