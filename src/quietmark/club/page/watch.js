// The page's line to the service's streams. It comes back by itself after a break.

import { openSocket } from "./api.js";

// The service lists the lanes twice a second.
const SILENT_MS = 2000;
const RETRY_MS = 1000;

/** Returns a function that sends. `onMessage` also gets { type: "open" } and { type: "lost" }. */
export function watch(onMessage, signal) {
  let socket, timer;

  function hangUp() {
    clearTimeout(timer);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function lose() {
    hangUp();
    onMessage({ type: "lost" });
    timer = setTimeout(connect, RETRY_MS);
  }

  function expect() {
    clearTimeout(timer);
    timer = setTimeout(lose, SILENT_MS);
  }

  function connect() {
    socket = openSocket("/api/watch");
    socket.onopen = () => onMessage({ type: "open" });
    socket.onclose = lose;
    socket.onmessage = ({ data }) => {
      expect();
      onMessage(JSON.parse(data));
    };
    expect();
  }

  connect();
  signal.addEventListener("abort", hangUp);
  return (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
}
