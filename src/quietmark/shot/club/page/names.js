// A shot's name on the page.

/** An older result's shots have no number, and count from the first sighter. */
export function nameOf(shot, at) {
  return `${shot.sighter ? "Sighter" : "Shot"} ${shot.number ?? at + 1}`;
}
