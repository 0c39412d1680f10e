// Lets the coach say, with a tap, which of several people is the skater.

import { button, el } from "../dom.js";
import { Status } from "../status.js";
import { Frames } from "./frames.js";

export function pointingCard(review, startS, close) {
  const status = new Status();
  const frames = new Frames(review.path, startS);
  const ring = el("div.ring", { hidden: true });
  let skaterAt;

  const search = (skater_at) => status.attempt("Searching the clip again…", () => review.save({ skater_at }).then(close), card);
  const follow = button("Follow this skater", () => search(skaterAt), { className: "primary", disabled: true });

  frames.picture.classList.add("points");
  frames.picture.after(ring);
  frames.picture.addEventListener("load", () => (ring.hidden = follow.disabled = true));
  frames.picture.onclick = (event) => {
    if (!frames.isReady) return;
    const [x, y] = frames.placeOf(event);
    skaterAt = [frames.times[frames.number], x, y].map((each) => each.toFixed(3)).join(",");
    Object.assign(ring.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    ring.hidden = follow.disabled = false;
  };
  const card = el(
    "section.card.asking",
    el("h2", "Point at the skater"),
    el("p.quiet.small", "Go to a frame that shows the skater clearly, and tap their hips. Your marks and grades are kept."),
    frames.node,
    el("div.row", follow, review.recording.options.skater_at && button("Forget my pointing", () => search("")), button("Cancel", close)),
    status.node,
  );
  return card;
}
