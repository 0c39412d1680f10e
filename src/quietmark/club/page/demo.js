// Plays a bundled simulated recording as a sensor would. The shortest client of the protocol.

import { get, openSocket } from "./api.js";

const PACKET_MS = 40;

/** Resolves to the stream's id once the service has taken it. */
export async function playSample(task, signal) {
  const { start, rows, releases } = await get(`/api/samples/${task.name}/stream`);
  signal.throwIfAborted();
  const stream = `demo-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  const socket = openSocket("/api/live");
  const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
  let timer, seq = 0;

  function play() {
    const offset = rows[0][0] - performance.now() / 1000;
    timer = setInterval(() => {
      const now = offset + performance.now() / 1000;
      const due = rows.findIndex(([time], at) => time > now || at === 1000);
      const packet = rows.splice(0, due < 0 ? rows.length : due);
      const released = releases[0] <= packet.at(-1)?.[0] ? [releases.shift()] : [];
      send({ type: "samples", seq: seq++, rows: packet, releases: released });
      if (!rows.length) end();
    }, PACKET_MS);
  }

  function end() {
    clearInterval(timer);
    send({ type: "end" });
  }

  signal.addEventListener("abort", end);
  socket.onopen = () => send({ ...start, ...task.view.live.demo?.settings, type: "start", stream, lane: "Demo" });
  return new Promise((resolve, reject) => {
    socket.onclose = () => {
      clearInterval(timer);
      reject(new Error("The demo could not connect. Check that Quietmark is running."));
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "error") reject(new Error(message.error));
      if (message.type === "ready") resolve(stream, play());
    };
  });
}
