// Sends a coach's changes in their order, and holds each until the service has saved it.

import { call, get } from "../api.js";

const RETRY_MS = 3000;

export class Outbox {
  #waiting; // in the tab's own storage too, so that a reload loses none
  #isSending = false;
  #count = 0;

  /** `onSheet` gets each worksheet that holds every change so far. `onState` gets a text or an error. */
  constructor(path, { onSheet, onState, onSaved }) {
    Object.assign(this, { path, onSheet, onState, onSaved });
    this.#waiting = JSON.parse(sessionStorage.getItem(path) ?? "[]");
  }

  get isEmpty() {
    return !this.#waiting.length;
  }

  async refresh() {
    if (!this.isEmpty) return this.#sendAll();
    const count = ++this.#count;
    const sheet = await get(this.path);
    if (count === this.#count) this.onSheet(sheet);
  }

  send(change) {
    this.#count++;
    this.#waiting.push(change);
    this.#store();
    return this.#sendAll();
  }

  async #sendAll() {
    if (this.#isSending) return;
    this.#isSending = true;
    let sheet, refusal;
    this.onState("Saving…");
    while (!this.isEmpty) {
      try {
        sheet = await call("POST", this.path, this.#waiting[0]);
      } catch (error) {
        if (!error.status || [401, 429, 507].includes(error.status)) {
          this.onState(new Error(`Not saved yet, so keep this page open. ${error.message}`));
          await new Promise((done) => setTimeout(done, RETRY_MS));
          continue;
        }
        [sheet, refusal] = [null, error];
      }
      this.#waiting.shift();
      this.#store();
    }
    this.#isSending = false;
    this.onState(refusal);
    this.onSaved();
    if (sheet) this.onSheet(sheet);
    else await this.refresh().catch(() => {});
  }

  #store() {
    if (this.isEmpty) sessionStorage.removeItem(this.path);
    else sessionStorage.setItem(this.path, JSON.stringify(this.#waiting));
  }
}
