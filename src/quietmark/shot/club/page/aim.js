// Draws where the barrel has pointed in the last seconds of a stream.

import { BLUE, GREEN, GREY, ORANGE, clear, stroke } from "../canvas.js";
import { withGaps } from "../moving-trace.js";

// As in the report: each phase's start before now, its colour and its line's width.
const PHASES = [[3, GREEN, 1], [1, ORANGE, 1.8], [0.25, BLUE, 2.6]];

export function drawAim(canvas, rows, goodDeg) {
  const { pen, width, height } = clear(canvas);
  const perDeg = Math.min(width, height) / (6 * goodDeg);
  pen.strokeStyle = GREY;
  pen.arc(width / 2, height / 2, goodDeg * perDeg, 0, 2 * Math.PI);
  pen.stroke();
  if (!rows.length) return;
  const since = (seconds) => rows.filter(([time]) => time >= rows.at(-1)[0] - seconds);
  const hold = since(1);
  const [right, up] = [1, 2].map((axis) => hold.reduce((sum, row) => sum + row[axis], 0) / hold.length);
  const place = ([, x, y]) => (x == null ? null : [width / 2 + (x - right) * perDeg, height / 2 - (y - up) * perDeg]);
  for (const [seconds, colour, lineWidth] of PHASES) {
    stroke(pen, withGaps(since(seconds)).map(place), colour, lineWidth);
  }
}
