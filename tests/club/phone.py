"""A stand-in for phyphox's remote interface, which plays a recording as it is asked for it."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np

STEP_S = 1.0


class Phone:
    """Its accelerometer lags its gyroscope, and its fifth answer is an error."""

    def __init__(self, rows, sensors=("gyroscope", "accelerometer")):
        time_s = rows[:, 0] + 0.5
        self.sensors, self.now_s, self.is_measuring, self.polls = sensors, 0.0, False, 0
        self.buffers = {"gyroscope_t": time_s, "accelerometer_t": time_s}
        for place, axis in enumerate("xyz"):
            self.buffers[f"gyroscope_{axis}"] = np.radians(rows[:, 1 + place])
            self.buffers[f"accelerometer_{axis}"] = rows[:, 4 + place] * 9.80665

    def answer(self, path, query):
        if path == "/config":
            inputs = [
                {"source": sensor, "outputs": [{axis: f"{sensor}_{axis}"} for axis in "xyzt"]}
                for sensor in self.sensors
            ]
            return {"inputs": inputs}
        if path == "/control":
            self.is_measuring = query["cmd"] == "start"
            return {"result": True}
        self.polls += 1
        self.now_s += STEP_S * self.is_measuring
        is_over = self.now_s > self.buffers["gyroscope_t"][-1] + 3 * STEP_S
        buffers = {name: {"buffer": self.read(name, asked)} for name, asked in query.items()}
        status = {"session": "b" if is_over else "a", "measuring": self.is_measuring}
        return None if self.polls == 5 else {"buffer": buffers, "status": status}

    def read(self, name, asked):
        sensor = name.split("_")[0]
        is_measured = self.buffers[f"{sensor}_t"] < self.now_s - 0.03 * (sensor != "gyroscope")
        if not asked:
            return self.buffers[name][is_measured][-1:].tolist() or [None]
        threshold, _, reference = asked.partition("|")
        is_new = self.buffers[reference or name] > float(threshold)
        return [float(f"{value:.7e}") for value in self.buffers[name][is_measured & is_new]]

    @contextlib.contextmanager
    def served(self):
        phone = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                answer = phone.answer(url.path, dict(parse_qsl(url.query, keep_blank_values=True)))
                self.send_response(200 if answer else 500)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            def log_message(self, *arguments):
                pass

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            yield f"127.0.0.1:{server.server_port}"
            server.shutdown()
