// A jump's frames and skeleton, as the service cuts them out.

import { get } from "../api.js";
import { INK, clear, stroke } from "../canvas.js";
import { el } from "../dom.js";

const SKELETON = "#ffe14d";
const MOST_KEPT = 4;
const kept = new Map();

export async function loadReplay(key, { path, jump }) {
  if (!kept.has(key)) {
    const { takeoff_s, landing_s, slow_motion } = jump;
    const { pictures, ...replay } = await get(`${path}/replay?${new URLSearchParams({ takeoff_s, landing_s })}`);
    const images = pictures.map((each) => el("img", { src: `data:image/jpeg;base64,${each}` }));
    await Promise.all(images.map((image) => new Promise((done) => (image.onload = image.onerror = done))));
    const since = (time) => (time - takeoff_s) / slow_motion;
    if (kept.size >= MOST_KEPT) kept.delete(kept.keys().next().value);
    kept.set(key, { ...replay, images, since, since_s: replay.time_s.map(since), air_s: since(landing_s) });
  }
  return kept.get(key);
}

/** Of the frame that is nearest to that moment. */
export function placeAt({ since_s }, sinceS) {
  const apart = since_s.map((each) => Math.abs(each - sinceS));
  return apart.indexOf(Math.min(...apart));
}

export function drawFrame(canvas, { images, joints, limbs }, place, hasSkeleton) {
  const { pen, width } = clear(canvas);
  pen.drawImage(images[place], 0, 0, width, width);
  if (!hasSkeleton || joints[place][0][0] == null) return;
  const lines = limbs.map((limb) => limb.map((joint) => joints[place][joint].map((share) => share * width)));
  pen.lineCap = "round";
  const thickness = Math.max(1.2, width / 200);
  lines.forEach((line) => stroke(pen, line, INK, thickness + 1.5));
  lines.forEach((line) => stroke(pen, line, SKELETON, thickness));
}
