// What figure skating adds to the coach's page.

import { jumpEditor } from "./jump.js";

export const editor = { make: jumpEditor, sets: ["takeoff_s", "landing_s"] };

export function question({ options, facts }) {
  if (options.element || facts.simulated) return null;
  return { option: "element", title: "Which jump is this?", why: "A grade and the lab's training both depend on it." };
}
