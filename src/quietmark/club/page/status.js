// A place that says "working", or what went wrong.

import { el, fill } from "./dom.js";
import { plain } from "./wording.js";

export function busy(text) {
  return el("p.busy", { role: "status" }, text);
}

export function trouble(error) {
  return el("p.notice.bad", { role: "alert" }, plain(error.message));
}

export class Status {
  node = el("div");

  /** Does the work with the buttons in `area` off. Resolves to its error, or to null. */
  async attempt(text, work, area) {
    const buttons = [...(area?.querySelectorAll("button:enabled") ?? [])];
    buttons.forEach((each) => (each.disabled = true));
    this.say(text);
    try {
      await work();
      fill(this.node);
      return null;
    } catch (error) {
      fill(this.node, trouble(error)).scrollIntoView({ block: "nearest" });
      return error;
    } finally {
      buttons.forEach((each) => (each.disabled = false));
    }
  }

  say(text) {
    fill(this.node, busy(text));
  }
}
