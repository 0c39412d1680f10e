// What darts adds to the coach's page.

export function question({ options }) {
  if ("offset_mm" in options) return null;
  return { option: "offset_mm", title: "Does the board hang straight?", why: "If not, every dart misses by more." };
}

export const live = { demo: { label: "Throw some simulated darts" } };
