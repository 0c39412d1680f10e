// What shooting adds to the coach's page.

import { drawAim } from "./aim.js";
import { scoresEditor } from "./scores.js";

export const editor = { make: scoresEditor, sets: ["targets"] };

export function question({ options, facts }) {
  if (options.discipline || facts.simulated || facts.kind === "aim") return null;
  return {
    option: "discipline",
    title: "Which discipline is this?",
    why: "The sensor cannot tell, and an air gun's limits and rings are far tighter than a pistol's. Until you say, it is judged as a pistol.",
  };
}

export const live = {
  demo: { label: "Play a simulated pistol", settings: { warn: true } },
  follows: "aiming",
  legend: "The last 3 s of the aim. The circle is the size of a good shot, around the hold's centre.",

  signal(aiming) {
    if (!aiming) return ["", "Live", "The sensor is sending."];
    const chance = `${Math.round(100 * aiming.p_good)}% chance of a good shot`;
    return aiming.warning ? ["warning", "Lower the pistol", chance] : ["aiming", "Aiming", chance];
  },

  draw: (canvas, rows, stream) => drawAim(canvas, rows, stream.good_deg),
};
