// The barrel's distance from the hold's centre, and its speed, before the shot.

import { between, shape, tagged } from "./replay-drawing.js";

const BEFORE_S = 2;
const SPEED_OVER_ROWS = 6;
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [340, 130, 36, 8, 20];

function distances({ rows, trace }) {
  return between(rows, -BEFORE_S, 0).map(([time, x, y]) => [time, Math.hypot(x - trace.centre[0], y - trace.centre[1])]);
}

function speeds({ rows }) {
  const steps = rows.map(([, x, y], at) => (at ? Math.hypot(x - rows[at - 1][1], y - rows[at - 1][2]) : 0));
  const curve = rows.slice(SPEED_OVER_ROWS).map(([time], at) => {
    const length = steps.slice(at + 1, at + 1 + SPEED_OVER_ROWS).reduce((sum, step) => sum + step);
    return [time, length / (time - rows[at][0])];
  });
  return between(curve, -BEFORE_S, 0);
}

/** The median at each moment, as one shot's approach from far off would bend a mean. */
function usualOf(curves) {
  const longest = curves.reduce((one, other) => (other.length > one.length ? other : one), []);
  return longest.map(([time], at) => {
    const values = curves.map((curve) => curve[at - longest.length + curve.length]?.[1]).filter((value) => value != null);
    return [time, values.sort((one, other) => one - other)[values.length >> 1]];
  });
}

export class Curves {
  /** `usual` are the shots that make the shooter's own standard. */
  constructor(node, usual, unit) {
    this.node = node;
    this.kinds = [[`Distance from the hold's centre (${unit})`, distances], [`Speed (${unit}/s)`, speeds]].map(
      ([title, curveOf]) => ({ title, curveOf, usual: usualOf(usual.map(curveOf)) }),
    );
  }

  show(shot, other) {
    const charts = this.kinds.map(({ title, curveOf, usual }) => {
      const curves = [["usual", usual], ["other", other?.rows && curveOf(other)], ["own", shot.rows && curveOf(shot)]];
      return tagged("div", "", tagged("h3", "", title), chart(curves.filter(([, curve]) => curve), title));
    });
    const keys = [tagged("span", "own", "this shot"), " ", tagged("span", "usual", "usual in this session")];
    this.node.replaceChildren(...charts, tagged("p", "keys", ...keys));
  }

  moveTo(time) {
    const x = xOf(Math.min(Math.max(time, -BEFORE_S), 0));
    this.node.querySelectorAll(".now").forEach((cursor) => cursor.setAttribute("d", `M${x} ${TOP}V${HEIGHT - BOTTOM}`));
  }
}

function xOf(time) {
  return LEFT + (WIDTH - LEFT - 14) * (1 + time / BEFORE_S);
}

function chart(curves, title) {
  const highest = Math.max(1e-6, ...curves.flatMap(([, curve]) => curve.map(([, value]) => value)));
  const decade = 10 ** Math.floor(Math.log10(highest));
  const top = [1, 2, 3, 4, 6, 8, 10].map((each) => each * decade).find((each) => each >= highest);
  const yOf = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * value) / top;
  const svg = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title });
  for (const value of [0, top / 2, top]) {
    svg.append(
      shape("path", { class: "path grid", d: `M${LEFT} ${yOf(value)}H${xOf(0)}` }),
      shape("text", { x: LEFT - 4, y: yOf(value) + 4 }, Number(value.toPrecision(2))),
    );
  }
  for (const time of [-2, -1.5, -1, -0.5, 0]) {
    svg.append(shape("text", { x: xOf(time) + 12, y: HEIGHT - 4 }, time ? `${time} s` : "shot"));
  }
  for (const [look, curve] of curves) {
    svg.append(shape("polyline", { class: `path ${look}`, points: curve.map(([time, value]) => `${xOf(time)},${yOf(value)}`).join(" ") }));
  }
  svg.append(shape("path", { class: "path now" }));
  return svg;
}
