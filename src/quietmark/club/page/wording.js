// A coach's words for what the command line says with options.

const LABELS = {
  channel: "EOG channel",
  check_releases: "Check the releases",
  columns: "Columns",
  discipline: "Discipline",
  distance_m: "Distance (m)",
  element: "Jump",
  fired: "Firing times",
  height_m: "Height (m)",
  landing_s: "Landing (s)",
  landing_speed_ms: "Landing speed (m/s)",
  marker: "Release marker",
  mounting: "Sensor mounting",
  rate_hz: "Sampling rate (Hz)",
  releases: "Releases",
  shooter: "Start number",
  slow_motion: "Slow motion",
  takeoff_s: "Take-off (s)",
  targets: "Scores",
  warn: "Warning",
};
const OPTION = /(?<![\w-])--(?:no-)?([a-z]+(?:-[a-z]+)*)(?: NAME\S*[^\s.])?/g;
// What only someone at a terminal can follow.
const COMMAND_SENTENCE = /(^|(?<=\.) )[^.`]*(`[^`]*`[^.`]*)+\./g;

export function labelOf(option) {
  return LABELS[option] ?? option.replaceAll("_", " ");
}

export function plain(text) {
  return text
    .replace(/Give --releases in seconds(.*?); if these are right, --no-/, "Give them in seconds$1; if these are right, turn off --")
    .replace(/give --releases/g, "mark the releases on the trace")
    .replace(/a qe_onset_s column in the --releases table/, "dragging the line on the trace")
    .replace(COMMAND_SENTENCE, "")
    .replace(OPTION, (_, name) => `“${labelOf(name.replaceAll("-", "_"))}”`);
}

/** The options that some messages ask for. */
export function optionsNamedIn(texts) {
  const names = [...texts.join(" ").matchAll(OPTION)].map(([, name]) => name.replaceAll("-", "_"));
  return [...new Set(names)];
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
