// Draws a target and a shot's trace as SVG. A report's file holds these modules too, so they
// import nothing of the club's page.

// Each phase's class, and its start and end in seconds from firing.
const PHASES = [["following", 0, Infinity], ["aiming", -Infinity, -1], ["settling", -1, -0.25], ["releasing", -0.25, 0]];

export function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.textContent = text;
  return node;
}

export function tagged(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** A trace's stored steps as rows of [seconds from firing, right, up]. */
export function rowsOf({ right, up, fired }, { rateHz, stepsPerUnit }) {
  let [x, y] = [0, 0];
  return right.map((step, at) => [(at - fired) / rateHz, (x += step) / stepsPerUnit, (y += up[at]) / stepsPerUnit]);
}

export function between(rows, start, end) {
  return rows.filter(([time]) => time >= start - 1e-6 && time <= end + 1e-6);
}

/** A square that holds the target's centre and all of these [right, up] places. */
export function frameFor(places, least) {
  const [xs, ys] = [0, 1].map((axis) => [-least, least, ...places.map((place) => place[axis])]);
  const [[left, right], [bottom, top]] = [xs, ys].map((all) => [Math.min(...all), Math.max(...all)]);
  const size = 1.12 * Math.max(right - left, top - bottom);
  return { size, box: `${(left + right - size) / 2} ${-(bottom + top + size) / 2} ${size} ${size}` };
}

export function targetShapes({ rings, black }, size, hasLabels) {
  const circles = rings.map(({ radius }) => shape("circle", { class: "ring", r: radius }));
  if (!hasLabels) return circles;
  const labels = rings
    .filter(({ radius }) => radius > size / 14)
    .map(({ radius, label }) => shape("text", { transform: `translate(${radius - size / 130} ${size / 100}) scale(${size / 420})` }, label));
  return [shape("circle", { class: "black", r: black }), ...circles, ...labels];
}

export function line(rows, look) {
  return shape("polyline", { class: `path ${look}`, points: rows.map(([, x, y]) => `${x},${-y}`).join(" ") });
}

export function phaseLines(rows) {
  return PHASES.map(([look, start, end]) => line(between(rows, start, end), look));
}

export function spot([x, y], radius, look) {
  return shape("circle", { class: look, cx: x, cy: -y, r: radius });
}

export function cross([x, y], arm) {
  return shape("path", { class: "path centre", d: `M${x - arm} ${-y}h${2 * arm}M${x} ${-y - arm}v${2 * arm}` });
}
