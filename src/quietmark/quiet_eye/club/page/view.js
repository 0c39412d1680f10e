// What Quiet Eye adds to the coach's page.

import { GREEN } from "../canvas.js";
import { KEPT_S, drawMovingChannels } from "../moving-trace.js";
import { arrowsEditor } from "./arrows.js";

export const editor = { make: arrowsEditor, sets: ["releases"] };

export const suggestions = { channel: "channels", marker: "marker_labels" };

// On the page, releases are marked on the trace.
export const rewordings = {
  "Give --releases in seconds": "Give them in seconds",
  "if these are right, --no-check-releases": "if these are right, turn off --check-releases",
  "give --releases": "mark the releases on the trace",
  "a qe_onset_s column in the --releases table": "dragging the line on the trace",
};

export const live = {
  demo: { label: "Play a simulated archer" },
  follows: "timer",
  takesReleases: true,

  signal(timer) {
    if (timer?.quiet_s == null) return ["", "–", "The eye's stillness cannot be told just now."];
    return [timer.quiet_s >= 0.1 ? "good" : "", `${timer.quiet_s.toFixed(1)} s`, "Quiet Eye"];
  },

  draw(canvas, rows, stream, timer) {
    const { pen, width, height } = drawMovingChannels(canvas, rows);
    pen.fillStyle = `${GREEN}26`;
    pen.fillRect(width, 0, (-width * (timer?.quiet_s ?? 0)) / KEPT_S, height);
  },
};
