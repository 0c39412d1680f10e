// One stream as the athlete and the coach see it.

import { badge, button, el, fill } from "./dom.js";
import { KEPT_S } from "./moving-trace.js";
import { plain } from "./wording.js";

// An event that is older than this says nothing about now.
const FRESH_MS = 350;
// Every state but "live": its look, its headline and what to do.
const STATES = {
  waiting: ["", "Waiting", "The sensor has sent nothing yet."],
  delayed: ["trouble", "Delayed", "The samples come too late for feedback. Check the network."],
  stalled: ["trouble", "Sensor stalled", "It sends nothing new. Check its battery and its link."],
  lost: ["trouble", "No connection", "Trying again…"],
  ended: ["", "Ended", "The stream is over."],
};

export class Lane {
  #rows = [];
  #latest = null;
  #drawn = null;
  #signal = el("div.signal");
  #canvas = el("canvas", { role: "img", ariaLabel: "The moving trace" });
  #results = el("ul.list", { ariaLive: "polite" });
  #kept = el("p");

  /** `stream` is the service's message of that type, and `view` its sport's `live`. */
  constructor(stream, view, tone, onRelease) {
    Object.assign(this, { stream, view, tone, state: stream.state });
    this.release = view.takesReleases && button("Release now", onRelease, { className: "primary" });
    stream.results.forEach((event) => this.#note(event));
    const { lane, athlete, simulated, model, notes } = stream;
    this.node = el(
      "div.lane",
      el("section.card", this.#signal, this.#canvas, this.release, view.legend && el("p.quiet.small", view.legend)),
      el(
        "section.card",
        el("h2", [`Lane ${lane}`, athlete].filter(Boolean).join(" · "), " ", simulated && badge("simulated")),
        model && el("p.quiet.small", `The model was trained on ${model.data} data.`),
        notes.map((note) => el("p.notice.small", plain(note))),
        this.#kept,
        this.#results,
        el("p.quiet.placeholder", "Feedback on each shot comes here."),
      ),
    );
  }

  take({ events, trace }) {
    this.#rows = [...this.#rows, ...trace].filter(([time], _, all) => time >= all.at(-1)[0] - KEPT_S);
    for (const event of events) {
      if (event.kind === "state") this.state = event.state;
      if (event.kind === "ended") this.#end(event);
      if (event.kind === this.view.follows) this.#latest = { ...event, at: performance.now() };
      if (event.warning) this.tone.sound();
      if (event.text) this.#note(event);
    }
  }

  draw() {
    const isLive = this.state === "live";
    const latest = isLive && performance.now() - this.#latest?.at < FRESH_MS ? this.#latest : null;
    const [look, headline, detail] = STATES[this.state] ?? this.view.signal(latest);
    if (this.#signal.textContent !== headline + detail) {
      fill(this.#signal, el("strong", headline), el("span", detail)).className = `signal ${look}`;
    }
    if (this.release) this.release.disabled = !isLive;
    if (this.#drawn === (this.#drawn = [isLive, this.#rows.at(-1), this.#canvas.clientWidth].join())) return;
    // A trace that stood still would look like a perfectly still athlete.
    const rows = isLive ? this.#rows : [];
    this.view.draw(this.#canvas, rows, this.stream, latest);
  }

  #note({ kind, number, text }) {
    const name = number && el("strong", `${kind === "series" ? "Series" : "Shot"} ${number}: `);
    this.#results.prepend(el(`li.${kind}`, name, plain(text)));
    this.#results.children[100]?.remove();
  }

  #end({ recording }) {
    this.state = "ended";
    fill(this.#kept, recording && el("a.button.primary", { href: `#/recording/${recording}` }, "Open the full result"));
  }
}
