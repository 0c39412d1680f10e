// Draws the last seconds of a stream: where the barrel points, or the EOG.

import { BLUE, GREEN, GREY, ORANGE, clear, drawChannels, label, stroke } from "./canvas.js";

export const KEPT_S = 6;
const GAP_S = 0.15;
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

export function drawEog(canvas, rows, quietS) {
  const sheet = clear(canvas);
  const { pen, width, height } = sheet;
  label(pen, `${KEPT_S} s ago`, 8, height - 6, GREY);
  label(pen, "now", width - 8, height - 6, GREY, "right");
  if (!rows.length) return;
  const xOf = (time) => width * (1 + (time - rows.at(-1)[0]) / KEPT_S);
  pen.fillStyle = `${GREEN}26`;
  pen.fillRect(width, 0, (-width * (quietS ?? 0)) / KEPT_S, height);
  drawChannels(sheet, withGaps(rows), xOf, rows[0].slice(1).map(() => ""));
}

function withGaps(rows) {
  return rows.flatMap((row, at) => (row[0] - rows[at - 1]?.[0] > GAP_S ? [[row[0]], row] : [row]));
}
