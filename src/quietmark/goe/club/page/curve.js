// The flight curve: the body's rise in each frame, and the parabola that gravity gives it.

import { AXIS_PX, BLUE, GREY, INK, ORANGE, clear, label, stroke } from "../canvas.js";

const [LEFT_PX, TOP_PX] = [46, 22];
const STEPS = 30;

export function drawCurves(canvas, replays, nowS) {
  const known = replays.filter((each) => each.curve);
  if (!known.length) return;
  const { pen, width, height } = clear(canvas);
  const times = known.flatMap(({ curve, since }) => curve.time_s.map(since));
  const [startS, endS] = [Math.min(...times), Math.max(...times)];
  const topM = 1.3 * Math.max(...known.map(({ curve }) => curve.top_m));
  const lowM = Math.max(-topM, Math.min(0, ...known.flatMap(({ curve }) => curve.rise_m)));
  const xOf = (time) => LEFT_PX + ((time - startS) / (endS - startS)) * (width - LEFT_PX - 10);
  const yOf = (rise) => TOP_PX + ((topM - rise) / (topM - lowM)) * (height - TOP_PX - AXIS_PX);

  label(pen, "Flight curve: the body's rise", 8, 15, INK);
  const stepCm = topM - lowM > 0.5 ? 20 : 10;
  for (let cm = Math.ceil((100 * lowM) / stepCm) * stepCm; cm <= 100 * topM; cm += stepCm) {
    stroke(pen, [[LEFT_PX, yOf(cm / 100)], [width, yOf(cm / 100)]], cm ? "#eef1f4" : GREY, 1);
    label(pen, `${cm} cm`, LEFT_PX - 3, yOf(cm / 100) + 4, GREY, "right");
  }
  for (let fifth = Math.ceil(5 * startS); fifth <= 5 * endS - 0.2; fifth++) {
    label(pen, fifth ? `${fifth / 5} s` : "take-off", xOf(fifth / 5), height - 6, GREY, "center");
  }
  replays.forEach(({ curve, since, air_s }, at) => {
    if (!curve) return;
    const colour = (pen.fillStyle = [BLUE, ORANGE][at]);
    curve.rise_m.forEach((rise, row) => rise >= lowM && pen.fillRect(xOf(since(curve.time_s[row])) - 1.5, yOf(rise) - 1.5, 3, 3));
    const shares = Array.from({ length: STEPS + 1 }, (_, step) => step / STEPS);
    stroke(pen, shares.map((share) => [xOf(share * air_s), yOf(4 * curve.top_m * share * (1 - share))]), colour, 2);
  });
  if (startS <= nowS && nowS <= endS) stroke(pen, [[xOf(nowS), TOP_PX], [xOf(nowS), height - AXIS_PX]], INK, 1);
}
