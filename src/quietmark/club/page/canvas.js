// What the marking view and the live view draw alike. The colours are the reports' own.

export const [BLUE, ORANGE, GREEN, RED] = ["#0072b2", "#e69f00", "#009e73", "#d55e00"];
export const [INK, GREY] = ["#1c2733", "#8b97a3"];
export const AXIS_PX = 22;

/** A cleared context in CSS pixels, sharp on any screen. */
export function clear(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", lineJoin: "round" });
  return { pen, width, height };
}

/** A point that is null breaks the line. */
export function stroke(pen, points, colour, lineWidth = 1.2) {
  Object.assign(pen, { strokeStyle: colour, lineWidth });
  pen.beginPath();
  points.forEach((point, at) => point && (points[at - 1] ? pen.lineTo(...point) : pen.moveTo(...point)));
  pen.stroke();
}

export function label(pen, text, x, y, colour, textAlign = "left") {
  Object.assign(pen, { fillStyle: colour, textAlign }).fillText(text, x, y);
}

/** Channels one above another, each to its own scale. `rows` are [time, ...values]. */
export function drawChannels({ pen, height }, rows, xOf, names) {
  const bandPx = (height - AXIS_PX) / names.length;
  names.forEach((name, channel) => {
    const values = rows.map((row) => row[channel + 1]).filter((value) => value != null);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const yOf = (value) => bandPx * (channel + 0.92 - (0.76 * (value - low)) / (high - low || 1));
    const pointOf = (row) => (row[channel + 1] == null ? null : [xOf(row[0]), yOf(row[channel + 1])]);
    stroke(pen, rows.map(pointOf), INK);
    label(pen, name, 6, bandPx * (channel + 1) - 4, GREY);
  });
}

export function drawTimeAxis({ pen, width, height }, start, end) {
  const least = ((end - start) * 70) / width;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((each) => each * decade).find((each) => each >= least);
  for (let tick = Math.ceil((start + least / 4) / step); tick * step < end - least / 4; tick++) {
    const x = ((tick * step - start) / (end - start)) * width;
    stroke(pen, [[x, 0], [x, height - AXIS_PX]], "#eef1f4", 1);
    label(pen, `${Number((tick * step).toFixed(2))} s`, x, height - 6, GREY, "center");
  }
}
