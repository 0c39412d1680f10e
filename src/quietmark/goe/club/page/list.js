// The list of a clip's jumps, and of the coach's notes that have none.

import { badge, button, el, fill } from "../dom.js";

const SHOWN = ["air_time_s", "height_m", "revolutions"];

/** Gives each jump the number that the report and the table give it. */
export function numbered(worksheet) {
  worksheet.jumps.filter((each) => each.state === "jump").forEach((each, at) => (each.number = at + 1));
  return worksheet;
}

export function nameOf({ number, element }) {
  return [`Jump ${number}`, element].filter(Boolean).join(" · ");
}

export function jumpList({ choose, change, mark }) {
  const [jumps, others] = [el("div.jump-list"), el("div.stack.others")];

  function item(jump, chosen) {
    const { measures, sheet } = jump;
    const figures = SHOWN.filter((name) => measures[name]?.value).map(
      (name) => measures[name].value + (name === "revolutions" ? " rev" : ""),
    );
    const tags = [
      jump.in_combination && badge("plain", "combination"),
      sheet.seen.fall && badge("stalled", "fall"),
      sheet.is_confirmed ? badge("confirmed", sheet.grade) : sheet.is_draft && badge("open", "not confirmed"),
    ];
    const content = [
      el("span.row.apart", el("strong", nameOf(jump)), el("span.row", tags)),
      el("span.quiet.small", [jump.clock, ...figures].join(" · ")),
    ];
    return button(content, () => choose(jump.at_s), { ariaPressed: String(jump === chosen) });
  }

  function other(note) {
    if (note.state === "struck_out") {
      const back = button("Bring it back", () => change({ not_a_jump: false }, note));
      return el("div.row.apart", el("span.quiet", `Struck out at ${note.clock}`), back);
    }
    const said = [note.element, note.sheet.is_confirmed && `graded ${note.sheet.grade}`].filter(Boolean).join(", ");
    const forget = () => confirm("Delete your notes on this jump?") && change({ forget: true }, note);
    return el(
      "div.row.apart.notice.warn",
      `No jump is found at ${note.clock} now. Your notes on it are kept${said && ` (${said})`}.`,
      el("div.row", button("Mark it", () => mark(note)), button("Delete the notes", forget)),
    );
  }

  function show(all, chosen) {
    const { scrollTop } = jumps;
    fill(jumps, all.filter((each) => each.state === "jump").map((each) => item(each, chosen)));
    jumps.scrollTop = scrollTop;
    fill(others, all.filter((each) => each.state !== "jump").map(other));
  }

  return { node: [jumps, others], show };
}
