// Where a recording is dropped in, or a sample tried.

import { call, get } from "./api.js";
import { button, el, fill } from "./dom.js";
import { driftNotices } from "./drift.js";
import { foundNotice } from "./found.js";
import { recordingList } from "./lists.js";
import { Status } from "./status.js";

const LARGE_BYTES = 20e6;

export async function startView({ about, signal }) {
  const paths = ["/api/recordings?most=5", "/api/drift", "/api/found"];
  const [recent, drift, found] = await Promise.all(paths.map((path) => get(path)));
  const open = (recording) => signal.aborted || (location.hash = `#/recording/${recording.id}`);
  return [
    el("h1", "Analyse a recording"),
    foundNotice(found),
    driftNotices(drift, about),
    dropPlace(about, open, signal),
    el("div.tiles", about.tasks.map((task) => taskTile(task, open))),
    recent.length > 0 && el("section.card", el("h2", "Latest"), recordingList(recent, about)),
  ];
}

function dropPlace(about, open, signal) {
  const status = new Status();
  const choices = el("div.row");
  const picker = el("input", { type: "file", multiple: true, hidden: true });
  const place = el(
    "section.card.drop",
    el("h2", "Drop a recording here"),
    el("p.quiet", "The file as the device wrote it. If it wrote two, or you have the target's scores, give them together."),
    button("Choose files", () => picker.click(), { className: "primary" }),
    picker,
    status.node,
    choices,
  );

  async function send(files, task) {
    if (!files.length) return;
    fill(choices);
    const error = await status.attempt("Sending…", async () => {
      open(await upload(files, task, about.upload_bytes, status));
    }, place);
    if (error?.needs?.includes("one_session")) return sendEach(files, task);
    if (error?.status === 422 && !task) {
      const choice = ({ name, title }) => button(title, () => send(files, name));
      fill(choices, "If it is a recording, it is for:", about.tasks.map(choice));
    }
  }

  /** Those that are refused are named, and the others are kept. */
  function sendEach(files, task) {
    return status.attempt("Sending…", async () => {
      const refusals = [];
      for (const file of files) {
        await upload([file], task, about.upload_bytes, status).catch((error) => refusals.push(`${file.name}: ${error.message}`));
      }
      if (refusals.length) throw new Error(`Kept ${files.length - refusals.length} of ${files.length}. ${refusals.join(" ")}`);
      if (!signal.aborted) location.hash = "#/history";
    }, place);
  }

  picker.onchange = () => {
    send([...picker.files]);
    picker.value = "";
  };
  const listen = (type, handle) => addEventListener(type, handle, { signal });
  listen("dragover", () => place.classList.add("over"));
  listen("dragleave", () => place.classList.remove("over"));
  listen("drop", (event) => {
    place.classList.remove("over");
    send([...event.dataTransfer.files]);
  });
  return place;
}

async function upload(files, task, mostBytes, status) {
  await requireRoom(files.reduce((sum, file) => sum + file.size, 0), mostBytes);
  const form = new FormData();
  files.forEach((file) => form.append("file", file));
  if (task) form.set("task", task);
  form.set("one_session", true);
  // The coach's day, which a container's clock may not share.
  const now = new Date();
  form.set("today", new Date(now - now.getTimezoneOffset() * 6e4).toISOString().slice(0, 10));
  const onProgress = (share) =>
    status.say(share < 1 ? `Sending… ${Math.round(100 * share)}%` : "Analysing…");
  // The recording's own page then shows the progress, and the coach may leave it.
  const mayTakeLong = files.some((file) => file.type.startsWith("video/") || file.size > LARGE_BYTES);
  const headers = mayTakeLong ? { Prefer: "respond-async" } : {};
  return call("POST", "/api/recordings", form, { onProgress, headers });
}

/** Asked first, as a browser does not show a refusal that comes while it is still sending. */
async function requireRoom(bytes, mostBytes) {
  const inMB = (count) => `${Math.round(count / 1e6).toLocaleString("en")} MB`;
  if (bytes > mostBytes) throw new Error(`That is over ${inMB(mostBytes)}. Trim the recording, and try again.`);
  const { room_bytes } = await get("/api/about");
  if (bytes > room_bytes) {
    throw new Error(`The disk has room for ${inMB(room_bytes)}, and this is ${inMB(bytes)}. Delete some recordings or free other space.`);
  }
}

function taskTile(task, open) {
  const status = new Status();
  const trySample = () =>
    status.attempt("Analysing…", async () => open(await call("POST", `/api/samples/${task.name}`)), tile);
  const tile = el(
    "section.card",
    { ariaLabel: task.title },
    el("h2", task.title),
    el("p.quiet", task.introduction),
    task.has_sample && button("Try a simulated one", trySample),
    status.node,
  );
  return tile;
}
