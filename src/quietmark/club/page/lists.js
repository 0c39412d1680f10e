// Recordings as a list of links.

import { badge, el } from "./dom.js";
import { day, measured } from "./wording.js";

export function titleOf(taskName, about) {
  return about.tasks.find((task) => task.name === taskName)?.title ?? taskName;
}

export function recordingList(entries, about, { withNames = true } = {}) {
  return el("ul.list", entries.map((entry) => el("li", link(entry, about, withNames))));
}

function link(entry, about, withNames) {
  const measures = Object.entries(entry.summary?.measures ?? {}).slice(0, 2);
  return el(
    "a",
    { href: `#/recording/${entry.id}` },
    el(
      "span",
      el("strong", titleOf(entry.task, about)),
      ` · ${withNames && entry.athlete ? `${entry.athlete} · ` : ""}${day(entry.date)} `,
      entry.facts.simulated && badge("simulated"),
    ),
    entry.summary
      ? el("span.quiet.small", measures.map((each) => measured(...each)).join(" · "))
      : badge("open", "No result yet"),
  );
}
