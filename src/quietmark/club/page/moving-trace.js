// Draws the last seconds of a stream. A row is [time, ...values].

import { GREY, clear, drawChannels, label } from "./canvas.js";

export const KEPT_S = 6;
const GAP_S = 0.15;

/** Each channel over time. Returns the sheet, for drawing more on it. */
export function drawMovingChannels(canvas, rows) {
  const sheet = clear(canvas);
  const { pen, width, height } = sheet;
  label(pen, `${KEPT_S} s ago`, 8, height - 6, GREY);
  label(pen, "now", width - 8, height - 6, GREY, "right");
  if (rows.length) {
    const xOf = (time) => width * (1 + (time - rows.at(-1)[0]) / KEPT_S);
    drawChannels(sheet, withGaps(rows), xOf, rows[0].slice(1).map(() => ""));
  }
  return sheet;
}

/** With a row of no values in each gap, which breaks the line. */
export function withGaps(rows) {
  return rows.flatMap((row, at) => (row[0] - rows[at - 1]?.[0] > GAP_S ? [[row[0]], row] : [row]));
}
