// The ISU's positive points and reductions for the chosen jump. The service does the arithmetic.

import { badge, button, el, fill } from "../dom.js";

function tagFor(sight, isSeen) {
  if (isSeen == null) return badge("plain", "not checked");
  return isSeen ? badge("stalled", `measured: ${sight}`) : badge("confirmed", `measured: no ${sight}`);
}

export function sheetCard(change, goOn) {
  const [title, points, reductions] = [el("h2"), el("div.ticks"), el("div.ticks")];
  const [grade, state] = [el("strong.grade"), el("span.small")];
  const confirm = button("Confirm", () => change({ confirmed: true }), { className: "primary" });
  const withdraw = button("Withdraw", () => change({ confirmed: false }));
  const next = button("Next", goOn, { className: "primary", ariaLabel: "Grade the next jump" });
  // Made once, so that nothing moves under the coach's finger. Each shows its part of a sheet.
  const showers = [];

  function tick(name, value) {
    change({ ticks: { [name]: value } });
    fill(grade, "…");
    showState({ is_draft: true });
  }

  function point([name, label]) {
    const box = el("input", { type: "checkbox", onchange: () => tick(name, Number(box.checked)) });
    showers.push((sheet) => (box.checked = sheet.points.includes(name)));
    return el("label", el("span", label), box);
  }

  function reduction([name, { label, least, most }], sight) {
    const tag = el("span");
    const amounts = Array.from({ length: most - least + 1 }, (_, at) => least + at);
    const press = (off) => buttons.forEach((each, at) => (each.ariaPressed = String(amounts[at] === off)));
    const toggle = (off, { target }) => {
      const value = target.ariaPressed === "true" ? 0 : off;
      press(value);
      tick(name, value);
    };
    const buttons = amounts.map((off) => button(`−${off}`, (event) => toggle(off, event), { ariaLabel: `${label}: minus ${off}` }));
    showers.push((sheet) => {
      press(sheet.reductions[name]);
      fill(tag, sight && tagFor(sight, sheet.seen[name]));
    });
    return el("div", el("span", label, " ", tag), el("span.amounts", buttons));
  }

  function showState({ is_confirmed, is_draft }) {
    fill(state, is_confirmed ? "Confirmed" : is_draft ? "Not confirmed" : "Not graded");
    [confirm.hidden, withdraw.hidden] = [Boolean(is_confirmed), !is_confirmed];
    next.hidden ||= !is_confirmed;
  }

  function show({ number, sheet }, worksheet, hasNext) {
    if (!showers.length) {
      fill(points, Object.entries(worksheet.points).map(point));
      fill(reductions, Object.entries(worksheet.reductions).map((each) => reduction(each, worksheet.sights[each[0]])));
    }
    fill(title, `Your grade for jump ${number}`);
    showers.forEach((each) => each(sheet));
    fill(grade, sheet.grade);
    next.hidden = !hasNext;
    showState(sheet);
  }

  const node = el(
    "section.card.sheet",
    title,
    el("p.quiet.small", "Only the lines tagged “measured” were checked, and a tap overrules them. The rest is yours to judge. Each tick is saved, but the grade counts only once you confirm it."),
    el(
      "div.beside",
      el("div", el("h3", "Positive points"), points, el("p.quiet.small", "+4 and +5 need all of the first three.")),
      el("div", el("h3", "Reductions"), reductions),
    ),
    el("div.row.apart.total", el("div.row", grade, state), el("div.row", withdraw, confirm, next)),
  );
  return { node, show };
}
