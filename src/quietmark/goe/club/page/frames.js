// Steps through a clip's whole frames.

import { get } from "../api.js";
import { button, el, fill } from "../dom.js";
import { Status, trouble } from "../status.js";

const MOST_KEPT = 60;

export class Frames {
  picture = el("img.frame", { alt: "The clip's current frame", draggable: false });
  times = [];
  #slider = el("input", { type: "range", min: 0, max: 0, value: 0, ariaLabel: "Frame" });
  #position = el("span.quiet.small");
  #status = new Status();
  #kept = new Map();
  #isLoading = false;

  constructor(path, startS) {
    this.path = path;
    const byFrames = (count) => () => this.goTo(this.number + count);
    const bySeconds = (seconds) => () => this.goToTime(this.times[this.number] + seconds);
    this.#slider.oninput = byFrames(0);
    this.node = el(
      "div.frames",
      el("div.window", this.picture),
      this.#slider,
      el(
        "div.row.steps",
        button("−1 s", bySeconds(-1), { ariaLabel: "A second back" }),
        button("−5", byFrames(-5), { ariaLabel: "Five frames back" }),
        button("‹", byFrames(-1), { ariaLabel: "Previous frame" }),
        button("›", byFrames(1), { ariaLabel: "Next frame" }),
        button("+5", byFrames(5), { ariaLabel: "Five frames on" }),
        button("+1 s", bySeconds(1), { ariaLabel: "A second on" }),
      ),
      this.#position,
      this.#status.node,
    );
    this.#status.attempt("Opening the clip…", async () => {
      this.times = await get(`${path}/frames`);
      this.#slider.max = this.times.length - 1;
      this.goToTime(startS);
    });
  }

  get number() {
    return this.#slider.valueAsNumber;
  }

  /** Whether the picture is that of the current frame. */
  get isReady() {
    return this.picture.src !== "" && !this.picture.classList.contains("stale");
  }

  /** To the first frame at or after that moment. */
  goToTime(time) {
    const found = this.times.findIndex((each) => each >= time - 1e-4);
    this.goTo(found < 0 ? this.times.length : found);
  }

  goTo(number) {
    if (!this.times.length) return;
    this.#slider.value = number;
    fill(this.#position, `Frame ${this.number + 1} of ${this.times.length} · ${this.times[this.number].toFixed(3)} s`);
    this.picture.classList.add("stale");
    this.#load();
  }

  /** Where a tap fell, in shares of the picture. */
  placeOf({ clientX, clientY }) {
    const { left, top, width, height } = this.picture.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
  }

  async #load() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      // Only the frame that is wanted by now, however many the slider has passed.
      for (let at; !this.#kept.has((at = this.number)); ) {
        this.#kept.set(at, await get(`${this.path}/frames/${at}?longest_px=1280`, "blob"));
        if (this.#kept.size > MOST_KEPT) this.#kept.delete(this.#kept.keys().next().value);
      }
      URL.revokeObjectURL(this.picture.src);
      this.picture.src = URL.createObjectURL(this.#kept.get(this.number));
      this.picture.classList.remove("stale");
      fill(this.#status.node);
    } catch (error) {
      fill(this.#status.node, trouble(error));
    }
    this.#isLoading = false;
  }
}
