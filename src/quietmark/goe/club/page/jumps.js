// A clip's jumps: their list, the chosen one, and the coach's ways to put them right.

import { badge, button, el, fill } from "../dom.js";
import { Status, busy, trouble } from "../status.js";
import { counted, plain } from "../wording.js";
import { jumpCard } from "./jump.js";
import { jumpList, numbered } from "./list.js";
import { markingCard } from "./marking.js";
import { Outbox } from "./outbox.js";
import { pointingCard } from "./pointing.js";
import { sheetCard } from "./sheet.js";

export function jumpsEditor(review, signal) {
  const path = `${review.path}/jumps`;
  const [title, about, tool, saving] = [el("h2", "Jumps"), el("div"), el("div"), el("div.saving")];
  let worksheet, chosen, chosenAt = Number(sessionStorage.getItem(`${path}#chosen`));

  const outbox = new Outbox(path, {
    onSheet: (latest) => ((worksheet = numbered(latest)), show()),
    onState: (state) => fill(saving, state && (state instanceof Error ? trouble(state) : busy(state))),
    onSaved: () => review.follow(),
  });
  const change = (changes, { at_s } = chosen) => outbox.send({ at_s, ...changes });
  const list = jumpList({ choose, change, mark: (jump) => mark(jump) });
  const card = jumpCard(review, signal, { change, mark: () => mark(chosen), step });
  const sheet = sheetCard(change, () => step(1));
  const chosenPart = el("div.stack", { hidden: true }, card.node, sheet.node);

  function show() {
    const jumps = worksheet.jumps.filter((each) => each.state === "jump");
    const apart = (each) => Math.abs(each.at_s - chosenAt);
    chosen = jumps.toSorted((one, other) => apart(one) - apart(other))[0];
    fill(title, jumps.length ? counted(jumps.length, "jump") : "No jump");
    list.show(worksheet.jumps, chosen);
    chosenPart.hidden = !chosen || tool.hasChildNodes();
    if (!chosen) return;
    card.show(chosen, jumps, worksheet);
    sheet.show(chosen, worksheet, chosen !== jumps.at(-1));
  }

  function choose(at_s, scrolls = true) {
    sessionStorage.setItem(`${path}#chosen`, (chosenAt = at_s));
    fill(tool);
    show();
    if (scrolls) card.node.scrollIntoView({ block: "start" });
  }

  function step(by) {
    const next = worksheet.jumps.find((each) => each.number === chosen.number + by);
    if (next) choose(next.at_s);
  }

  /** One tool at a time, in the place of the chosen jump. */
  function open(node) {
    fill(tool, node);
    show();
    (node ?? (chosen ? card.node : title)).scrollIntoView({ block: "start" });
  }

  function mark(jump) {
    const save = (marks) => {
      const middle = (marks.takeoff_s + marks.landing_s) / 2;
      change(marks, jump ?? { at_s: middle });
      choose(middle);
    };
    const startS = jump?.takeoff_s ?? jump?.at_s ?? chosen?.landing_s ?? review.recording.details?.answer.takeoff_s ?? 0;
    open(markingCard(review, { jump, startS, rule: worksheet.marking_rule, save, close: () => open(null) }));
  }

  function refresh() {
    fill(about, aboutClip(review));
    outbox.refresh().catch((error) => fill(saving, trouble(error)));
  }

  saving.onclick = () => fill(saving);
  // Another tab or another coach may have changed them meanwhile.
  addEventListener("focus", () => (refresh(), review.follow()), { signal });
  addEventListener("beforeunload", (event) => outbox.isEmpty || event.preventDefault(), { signal });
  const tools = el(
    "div.row",
    button("Add a missed jump", () => worksheet && mark(null)),
    button("Point at the skater", () => worksheet && open(pointingCard(review, chosen?.takeoff_s ?? 0, () => open(null)))),
  );
  const node = el("div.stack.jumps", el("section.card", title, list.node, tools, about), tool, chosenPart, saving);
  return { node, refresh };
}

/** What the result says of the whole clip. Each jump's card says what is missing of that jump. */
function aboutClip(review) {
  if (!review.recording.details) return null;
  const { answer, remarks } = review.recording.details;
  const status = new Status();
  const search = () => status.attempt("Analysing…", () => review.save({}));
  const said = answer.jumps?.length ? answer.notes : remarks;
  return [
    said.map((each) => el("p.quiet.small", plain(each))),
    answer.model && el("p", badge(answer.model.data, `Model trained on ${answer.model.data} data`)),
    !answer.jumps && el("p.notice", "An earlier version made this result. ", button("Find its jumps", search)),
    status.node,
  ];
}
