// A coach's words for what the command line says with options.

// By an option's flag, and by a phrase that a sport rewords. The sports fill both.
const labels = new Map();
const rewordings = new Map();
const FLAG = /(?<![\w-])--(?:no-)?([a-z]+(?:-[a-z]+)*)(?: NAME\S*[^\s.])?/g;
// What only someone at a terminal can follow.
const COMMAND_SENTENCE = /(^|(?<=\.) )[^.`]*(`[^`]*`[^.`]*)+\./g;

export function learnWords({ options, view }) {
  Object.entries(options).forEach(([name, { label }]) => labels.set(name.replaceAll("_", "-"), label));
  Object.entries(view.rewordings).forEach((pair) => rewordings.set(...pair));
}

/** For reading only. Which options a message asks for is in its `needs`. */
export function plain(text) {
  for (const [phrase, instead] of rewordings) text = text.replaceAll(phrase, instead);
  return text
    .replace(COMMAND_SENTENCE, "")
    .replace(FLAG, (_, flag) => `“${labels.get(flag) ?? flag.replaceAll("-", " ")}”`);
}

export function day(isoDate) {
  return new Date(`${isoDate}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function figure(value) {
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** "Steady (%)" and 55.64 as "Steady 55.6 %". */
export function measured(name, value) {
  const [, what, unit = ""] = name.match(/^(.*?)(?: \((.*)\))?$/);
  return `${what} ${figure(value)} ${unit}`.trim();
}

export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
