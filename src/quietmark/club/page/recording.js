// One recording: whose it is, what it does not say, the coach's marks, and the result.

import { call, get } from "./api.js";
import { columnsForm } from "./columns.js";
import { badge, button, download, el, field, fill } from "./dom.js";
import { driftNotices } from "./drift.js";
import { titleOf } from "./lists.js";
import { optionsForm } from "./options.js";
import { progressCard } from "./progress.js";
import { loadReport } from "./report.js";
import { Status, busy } from "./status.js";
import { day, plain } from "./wording.js";

/** The recording as the service has it, and the ways to change it. */
class Review {
  onResult = () => {};
  // To be called when an analysis has been set going.
  follow = () => {};
  #latest = Promise.resolve();
  #shown;

  constructor(recording, about) {
    this.recording = recording;
    this.path = `/api/recordings/${recording.id}`;
    this.task = about.tasks.find((task) => task.name === recording.task);
  }

  async save(options) {
    const form = new FormData();
    Object.entries(options).forEach(([name, value]) => form.set(name, value));
    this.follow();
    await this.#send("POST", `${this.path}/analysis`, form);
    this.show();
  }

  async reload() {
    await this.#send("GET", this.path);
    if (this.#outcome() !== this.#shown) this.show();
  }

  show() {
    this.#shown = this.#outcome();
    this.onResult();
  }

  #outcome() {
    return JSON.stringify([this.recording.details, this.recording.problem]);
  }

  change(changes) {
    return this.#send("PATCH", this.path, changes);
  }

  /** One at a time, so that an older answer never replaces a newer one. */
  #send(...request) {
    const next = async () => (this.recording = await call(...request));
    return (this.#latest = this.#latest.then(next, next));
  }
}

export async function recordingView({ about, id, signal }) {
  // First, or an analysis could end between the two, unseen by both.
  const underWay = await get(`/api/recordings/${id}/progress`);
  const paths = [`/api/recordings/${id}`, "/api/athletes", "/api/drift"];
  const [recording, athletes, drift] = await Promise.all(paths.map((path) => get(path)));
  const review = new Review(recording, about);
  const isWaiting = underWay.is_working || underWay.error;
  if (review.task && !isWaiting && !recording.details && !(recording.problem && recording.needs)) {
    // On a full disk this fails, and the page must still offer to delete.
    await review.save({}).catch((error) => (recording.problem = error.message));
  }

  const { make: makeEditor, sets: edited = [] } = review.task?.view.editor ?? {};
  const [actions, questions, marking] = [el("div.row.no-print"), el("div.no-print"), el("div.no-print")];
  const report = el("section.card.report.result", !review.task?.view.showsResult && busy("Drawing…"));
  const settings = el("details.card.no-print");
  const progress = progressCard(review, signal);
  const hasOwnResult = review.task?.view.showsResult;
  let editor;
  review.follow = progress.watch;
  progress.show(underWay);
  if (underWay.is_working) progress.watch();

  review.onResult = () => {
    const { details, problem } = review.recording;
    const known = Object.keys(review.task?.options ?? {});
    const needs = review.recording.needs ?? [];
    if (details || needs.some((name) => edited.includes(name))) editor ??= makeEditor?.(review, signal);
    editor?.refresh();
    if (editor && !marking.firstChild) fill(marking, editor.node);
    const asked = needs.filter((name) => known.includes(name) && !edited.includes(name));
    fill(questions, problem ? problemCard(problem, asked, review) : openQuestion(review));
    const whole = hasOwnResult ? reportLinks(review) : button("Print", () => print());
    fill(actions, details && [whole, download("Download CSV", `${review.path}/table.csv`)]);
    report.hidden = !details || hasOwnResult;
    if (!report.hidden) loadReport(report, `${review.path}/report`, review.task?.view.onReport);
    settings.hidden = !known.length || !(details || problem);
    const hint = details && asked.length ? ": the result names what would add to it" : "";
    fill(settings, el("summary", `Details of the recording${hint}`), optionsForm(known, review));
  };
  review.show();

  return [
    el("div.row.apart", heading(recording, about), actions),
    driftNotices(drift, about, recording.task),
    owner(review, athletes),
    progress.node,
    questions,
    marking,
    report,
    settings,
    deletion(review),
  ];
}

function reportLinks({ path, recording }) {
  const href = `${path}/report`;
  return [
    el("a.button", { href, target: "_blank" }, "Open report"),
    el("a.button", { href, download: `${recording.task}-${recording.date}.html` }, "Download report"),
  ];
}

function heading({ task, files, facts }, about) {
  const parts = [
    files.map((file) => file.split("/").pop()).join(", "),
    facts.duration_s && `${Math.round(facts.duration_s)} s`,
    facts.rate_hz && `${Math.round(facts.rate_hz)} ${facts.frames ? "frames a second" : "Hz"}`,
  ];
  return el(
    "div",
    el("h1", titleOf(task, about)),
    el("p.quiet.small", `${parts.filter(Boolean).join(" · ")} `, facts.simulated && badge("simulated")),
  );
}

function problemCard(problem, asked, review) {
  const others = asked.filter((name) => name !== "columns");
  return el(
    "section.card.asking",
    el("h2", review.recording.needs?.length ? "The file does not say everything" : "There is no result"),
    el("p", { role: "alert" }, plain(problem)),
    asked.includes("columns") && columnsForm(review),
    others.length > 0 && optionsForm(others, review),
  );
}

/** What the file cannot say, and the result would otherwise rest on a default for. */
function openQuestion(review) {
  const asked = review.recording.details && review.task?.view.question(review.recording);
  return asked && el("section.card.asking", el("h2", asked.title), el("p", asked.why), optionsForm([asked.option], review));
}

function owner(review, athletes) {
  const status = new Status();
  const [link, printed] = [el("p.small"), el("h2.print-only")];
  const show = () => {
    const { athlete, athlete_id, date } = review.recording;
    fill(printed, [athlete, day(date)].filter(Boolean).join(" · "));
    fill(link, athlete && ["Saved. ", el("a", { href: `#/athlete/${athlete_id}` }, "See this athlete's history")]);
  };
  const change = (changes) => status.attempt("Saving…", () => review.change(changes).then(show));
  const name = el("input", {
    value: review.recording.athlete ?? "",
    maxLength: 100,
    placeholder: "Whose recording is this?",
    onchange: () => change({ athlete: name.value.trim() || null }),
  });
  name.setAttribute("list", "athletes");
  const date = el("input", {
    type: "date",
    value: review.recording.date,
    onchange: () => date.value && change({ date: date.value }),
  });
  const names = el("datalist", { id: "athletes" }, athletes.map((each) => el("option", { value: each.name })));
  show();
  return [
    printed,
    el("section.card.no-print", el("div.fields", field("Athlete", name), field("Date", date), names), link, status.node),
  ];
}

function deletion(review) {
  const status = new Status();
  const remove = () =>
    confirm("Delete this recording, its marks and its result? This cannot be undone.") &&
    status.attempt("Deleting…", async () => {
      await call("DELETE", review.path);
      location.hash = "#/history";
    });
  return el("div.row.no-print", button("Delete this recording", remove, { className: "danger" }), status.node);
}
