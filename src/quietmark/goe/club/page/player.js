// Plays one jump in slow motion with its skeleton, or two that take off together.

import { button, el, fill } from "../dom.js";
import { Status } from "../status.js";
import { drawCurves } from "./curve.js";
import { drawFrame, loadReplay, placeAt } from "./replay.js";

const SPEEDS = { 0.125: "⅛×", 0.25: "¼×", 0.5: "½×", 1: "1×" };

export function player(signal) {
  const status = new Status();
  const [screens, keyFrames, clock] = [el("div.screens"), el("div.key-frames"), el("span.quiet.small.clock")];
  const curve = el("canvas.curve", { role: "img", ariaLabel: "The flight curve", hidden: true });
  const slider = el("input", { type: "range", step: "any", ariaLabel: "Moment in the jump" });
  const speed = el("select", { ariaLabel: "Speed" }, Object.keys(SPEEDS).toSorted().map((value) => el("option", { value }, SPEEDS[value])));
  const play = button("", () => setPlaying(!isPlaying), { className: "primary play" });
  const skeleton = button("Skeleton", () => ((skeleton.ariaPressed = String(!hasSkeleton())), draw()), { ariaPressed: "true" });
  const hasSkeleton = () => skeleton.ariaPressed === "true";
  let replays = [], wanted, isPlaying, lastMs;
  let nowS = 0; // real seconds from take-off
  speed.value = 0.25;

  function draw() {
    if (!replays.length) return;
    replays.forEach((replay, at) => drawFrame(screens.children[at].firstChild, replay, placeAt(replay, nowS), hasSkeleton()));
    drawCurves(curve, replays, nowS);
    slider.value = nowS;
    fill(clock, `${nowS < 0 ? "−" : "+"}${Math.abs(nowS).toFixed(2)} s from take-off`);
  }

  function setPlaying(plays) {
    fill(play, (isPlaying = plays) ? "Pause" : "Play");
  }

  function tick(ms) {
    if (signal.aborted) return;
    if (isPlaying && replays.length && screens.offsetParent) {
      nowS += (Math.min(ms - lastMs, 100) / 1000) * speed.value;
      if (nowS > slider.max) nowS = Number(slider.min);
      draw();
    }
    lastMs = ms;
    requestAnimationFrame(tick);
  }

  function goTo(sinceS) {
    setPlaying(false);
    nowS = sinceS ?? nowS;
    draw();
  }

  const step = (by) => () => replays.length && goTo(replays[0].since_s[placeAt(replays[0], nowS) + by]);

  function keyFrame(replay, [name, place]) {
    const picture = el("img", { src: replay.images[place].src, alt: "" });
    return button([picture, el("small", name)], () => (goTo(replay.since_s[place]), screens.scrollIntoView({ block: "nearest" })));
  }

  /** Each of `shown` is { path, name, jump }. */
  function show(shown) {
    const name = () => [...screens.children].forEach((screen, at) => fill(screen.lastChild, shown.length > 1 && shown[at].name));
    // A jump that is measured anew may have another skeleton.
    const keys = shown.map(({ path, jump }) => JSON.stringify([path, jump.takeoff_s, jump.landing_s, jump.slow_motion, jump.measures]));
    if (keys.join() === wanted) return name();
    const own = (wanted = keys.join());
    replays = [];
    fill(screens, shown.map((_, at) => el("figure", el("canvas", { role: "img", ariaLabel: "The jump in slow motion" }), el(`figcaption.side-${at}`))));
    fill(keyFrames);
    name();
    status.attempt("Loading the jump…", async () => {
      const loaded = await Promise.all(shown.map((each, at) => loadReplay(keys[at], each))).catch((error) => {
        wanted = null;
        throw error;
      });
      if (own !== wanted) return;
      replays = loaded;
      slider.min = nowS = Math.min(...replays.map((each) => each.since_s[0]));
      slider.max = Math.max(...replays.map((each) => each.since_s.at(-1)));
      curve.hidden = !replays.some((each) => each.curve);
      skeleton.disabled = !replays.some((each) => each.joints.some((joints) => joints[0][0] != null));
      fill(keyFrames, replays.map((replay) => Object.entries(replay.keys).map((key) => keyFrame(replay, key))));
      draw();
    });
  }

  slider.oninput = () => goTo(slider.valueAsNumber);
  screens.onclick = play.onclick;
  addEventListener("resize", draw, { signal });
  setPlaying(!matchMedia("(prefers-reduced-motion)").matches);
  requestAnimationFrame((ms) => tick((lastMs = ms)));
  const [back, on] = [button("‹", step(-1), { ariaLabel: "A frame back" }), button("›", step(1), { ariaLabel: "A frame on" })];
  const node = el("div.player", el("div.stage", screens, status.node), slider, el("div.row.controls", play, back, on, speed, skeleton), clock, curve);
  return { node, keyFrames, show };
}
