// The chosen jump: its name, its replay beside another's, and its measures.

import { button, el, field, fill } from "../dom.js";
import { plain } from "../wording.js";
import { comparison } from "./comparison.js";
import { nameOf } from "./list.js";
import { player } from "./player.js";

const ELEMENTS = [1, 2, 3, 4].flatMap((turns) => ["T", "S", "Lo", "F", "Lz", "A"].map((kind) => turns + kind));

export function jumpCard(review, signal, { change, mark, step }) {
  const [title, marks, measures, missing] = [el("h2"), el("p.quiet.small"), el("div"), el("details.small")];
  const replay = player(signal);
  const other = comparison(review, () => showReplay());
  const previous = button("‹", () => step(-1), { ariaLabel: "Previous jump" });
  const next = button("›", () => step(1), { ariaLabel: "Next jump" });
  const element = el("input", { placeholder: "Such as 2A", maxLength: 40, autocomplete: "off" });
  const nameOthers = button("", () => change({ element: jump.element, names_others: true }));
  const forget = button("Take back my notes", () => {
    if (confirm("Take back your marks, name and ticks for this jump?")) change({ forget: true });
  });
  let jump, aboutErrors;

  element.setAttribute("list", "elements");
  element.onchange = () => (change({ element: element.value.trim() }), element.blur());

  function showReplay() {
    const shown = [{ path: review.path, name: nameOf(jump), jump }, other.chosen()].filter(Boolean);
    replay.show(shown);
    node.classList.toggle("paired", shown.length > 1);
    fill(measures, measureTable(shown), el("p.quiet.small", aboutErrors));
  }

  function show(chosen, jumps, worksheet) {
    if (document.activeElement !== element) element.value = chosen.element ?? "";
    [jump, aboutErrors] = [chosen, worksheet.about_errors];
    fill(title, `Jump ${jump.number} at ${jump.clock}`);
    [previous.disabled, next.disabled] = [jump === jumps[0], jump === jumps.at(-1)];
    const who = jump.marked_by === "hand" ? "Marked by hand" : "Found";
    fill(marks, `${who}: take-off at ${jump.takeoff_s.toFixed(3)} s, landing at ${jump.landing_s.toFixed(3)} s.`);
    const unnamed = jumps.filter((each) => !each.element).length;
    nameOthers.hidden = !jump.element || !unnamed;
    fill(nameOthers, unnamed > 1 ? `Name all ${unnamed} unnamed jumps ${jump.element}` : `Name the unnamed jump ${jump.element} too`);
    forget.hidden = !jump.has_notes;
    missing.hidden = !jump.missing.length;
    if (jump.measures.air_time_s) missing.open ||= !jump.measures.air_time_s.value;
    fill(missing, el("summary", "Why some measures are missing"), jump.missing.map((each) => el("p.quiet", plain(each))));
    other.offer(jumps, jump);
    showReplay();
  }

  const suggestions = el("datalist", { id: "elements" }, ELEMENTS.map((value) => el("option", { value })));
  const node = el(
    "section.card.jump",
    el("div.row.apart.stepper", previous, title, next),
    el("div.beside", replay.node, el("div.stack", el("div.fields.short", field("Element", [element, suggestions]), other.fields), nameOthers, measures, missing)),
    replay.keyFrames,
    marks,
    el("div.row", button("Correct the marks", mark), button("Not a jump", () => change({ not_a_jump: true })), forget),
  );
  return { node, show };
}

function measureTable(shown) {
  const columns = shown.map(({ jump }) => ({ ...jump.measures, model_grade: jump.model_grade }));
  if (!Object.keys(shown[0].jump.measures).length) return el("p.busy", "Measuring…");
  const names = Object.keys(columns[0]).filter((name) => columns.some((each) => each[name]?.value));
  const cell = (measure) => el("td", measure?.value ? [el("strong", measure.value), " ", el("span.quiet", measure.error)] : "–");
  const row = (name) => {
    const own = columns.map((each) => each[name]);
    return el("tr", el("th", { scope: "row" }, own.find(Boolean).label), own.map(cell));
  };
  const heading = shown.length > 1 && el("tr", el("td"), shown.map(({ name }, at) => el(`th.side-${at}`, name)));
  return el("table.measures", heading, names.map(row));
}
