"""One sensor's stream, from packets to events. It outlasts a lost connection."""

import math
from collections import deque
from typing import Any

import numpy as np

from quietmark.club import limits
from quietmark.club.live.packet_order import PacketOrder
from quietmark.club.live.protocol import Samples, Start
from quietmark.club.live.sensor_health import LATE_S, SensorHealth, State
from quietmark.club.live.spool import Spool
from quietmark.core.streams import Event, StreamAdapter, to_array
from quietmark.errors import Refusal

_RESULTS_KEPT = 100
_TRACE_HZ = 100
_SEEN_AGAIN_S = 12
_NO_ROWS = np.empty((0, 0))
_NO_ROOM = (
    "The disk is full. Feedback goes on, and some minutes of samples can wait in memory. "
    "Delete some recordings or free other space now."
)
_ROOM = "There is room on the disk again, and the samples are being kept."


class Stream:
    def __init__(
        self, start: Start, adapter: StreamAdapter, spool: Spool | None, now_s: float
    ) -> None:
        self.start, self.adapter, self.spool = start, adapter, spool
        self.order: PacketOrder[tuple[np.ndarray, list[float]]] = PacketOrder(start.seq)
        self.health = SensorHealth(
            start.rate_hz, adapter.frozen_s, adapter.has_separate_channels, adapter.watched_values
        )
        self.active_s = now_s
        self.connection: object | None = None
        self.rows = self.shots = self._releases = 0
        # The latest shots and series, for whoever joins or comes back.
        self.results: deque[Event] = deque(maxlen=_RESULTS_KEPT)
        # Events that arose between packets, for the sensor's next reply.
        self.unsent: deque[Event] = deque(maxlen=_RESULTS_KEPT)
        self._series: list[Event] = []
        self._state: State = "waiting"
        self._undrawn: list[np.ndarray] = []
        self._was_behind = False
        if spool and spool.journal.rows:
            self._go_on_from(spool)

    def describe(self) -> dict[str, Any]:
        return self.start.model_dump(include={"stream", "kind", "lane", "athlete", "simulated"}) | {
            "state": self._state,
            "shots": self.shots,
            "missing_packets": self.order.missing,
            "ignored_packets": self.order.ignored,
        }

    def take(self, packet: Samples, now_s: float) -> list[Event]:
        rows = to_array(packet.rows, self.adapter.columns)
        self.order.add(packet.seq, (rows, packet.releases), now_s)
        return self.advance(now_s)

    def advance(self, now_s: float) -> list[Event]:
        """What the passing of time completes: packets given up on, and a change of state."""
        self._undrawn = []
        events = self._digest(self.order.due(now_s), now_s)
        state = self.health.state(now_s)
        timely_s = self.health.latest_s - LATE_S if state == "live" else math.inf
        events = [
            event
            for event in events
            if event["kind"] not in self.adapter.fleeting or event["time_s"] >= timely_s
        ]
        if state != self._state:
            self._state = state
            events.insert(0, {"kind": "state", "state": state})
        if self.spool and self.spool.is_behind != self._was_behind:
            self._was_behind = not self._was_behind
            events.append({"kind": "storage", "text": _NO_ROOM if self._was_behind else _ROOM})
        return events

    def release(self, time_s: float) -> list[Event]:
        events = self._numbered(self.adapter.release(time_s))
        self._releases += 1
        self._write(_NO_ROWS, [time_s], events)
        return events

    def pause(self, now_s: float) -> None:
        """Take in what has come, and leave the open shots and series for the sensor's return."""
        self._digest(self.order.due(math.inf), now_s)

    def finish(self, now_s: float) -> list[Event]:
        events = self._digest(self.order.due(math.inf), now_s) + self._numbered(
            self.adapter.close()
        )
        results = [event for event in events if event["kind"] not in self.adapter.fleeting]
        return results + self._close_series()

    def trace(self) -> list[list[float]]:
        """What the last `advance` took in, thinned for drawing."""
        if not self._undrawn:
            return []
        rows, self._undrawn = self.adapter.trace(np.concatenate(self._undrawn)), []
        step = max(1, int(self.start.rate_hz // _TRACE_HZ))
        return rows[(len(rows) - 1) % step :: step].tolist()

    def _digest(self, packets: list[tuple[np.ndarray, list[float]]], now_s: float) -> list[Event]:
        events = []
        for rows, releases_s in packets:
            if self.rows + self._releases >= limits.STREAM_ROWS:
                raise Refusal(f"A stream holds {limits.STREAM_ROWS:,} samples. Start a new one.")
            own: list[Event] = []
            if len(rows := self.health.fresh(rows, now_s)):
                self.active_s = now_s
                self.rows += len(rows)
                self._undrawn.append(rows)
                own = self._numbered(self.adapter.push(rows))
            self._write(rows, [], own)
            events += own
            for time_s in releases_s:
                events += self.release(time_s)
        return events

    def _write(self, rows: np.ndarray, releases_s: list[float], events: list[Event]) -> None:
        if self.spool:
            results = [event for event in events if "number" in event]
            self.spool.add(self.order.next_seq, rows, releases_s, results)

    def _go_on_from(self, spool: Spool) -> None:
        """As a stopped service left it. The last seconds are seen again, for a hold in progress."""
        journal, count = spool.journal, round(_SEEN_AGAIN_S * self.start.rate_hz)
        rows = spool.last_rows(count, len(self.adapter.columns))
        self.order.next_seq = max(self.start.seq, journal.next_seq)
        self.rows, self._releases = journal.rows, len(journal.releases_s)
        for event in journal.results:
            self.results.append(event)
            self.shots += event["kind"] == "shot"
            self._series = [*self._series, event["shot"]] if event["kind"] == "shot" else []
        if rows.size:
            self.adapter.push(rows)
            self.health.latest_s = float(rows[-1, 0])
            for time_s in journal.releases_s[-1:]:  # or the model would find it once more
                self.adapter.release(time_s)

    def _numbered(self, events: list[Event]) -> list[Event]:
        """Count the shots, and follow each full series with its summary."""
        numbered = []
        for event in events:
            numbered.append(event)
            if event["kind"] == "shot":
                event["number"] = self.shots = self.shots + 1
                self.results.append(event)
                self._series.append(event["shot"])
                if len(self._series) == self.start.series_shots:
                    numbered += self._close_series()
        return numbered

    def _close_series(self) -> list[Event]:
        if not self._series:
            return []
        number = math.ceil(self.shots / self.start.series_shots)
        event = {"kind": "series", "number": number, "text": self.adapter.sum_up(self._series)}
        self._series = []
        self.results.append(event)
        return [event]
