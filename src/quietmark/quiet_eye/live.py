"""The causal variant: fixations and shots from a stream, however it is cut into chunks.

The detector sees the trailing window every 50 ms of the stream's own clock.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import BaseModel

from quietmark.core.model import Model, Predictor
from quietmark.quiet_eye.measuring import detect
from quietmark.quiet_eye.measuring.detect import SHORTEST_QUIET_EYE_S
from quietmark.quiet_eye.measuring.quiet_periods import (
    BOUNCE_S,
    TASK,
    QuietEyeShot,
    finds_releases,
    follower,
    measure_shots,
)
from quietmark.quiet_eye.measuring.trace import TRACE_HZ, check_rate, stretches, to_trace
from quietmark.quiet_eye.measuring.velocities import WINDOW
from quietmark.readers.signals import EogRecording

HOP_S = 0.05
WINDOW_S = WINDOW / TRACE_HZ + 0.1
# A release may be marked this long after it happened.
LATE_MARK_S = 30.0
# The release network needs to see this much of what follows a release.
AFTERMATH_S = 1.5
WARM_UP_S = 1.0
SURE = 0.5


class FixationStart(BaseModel):
    kind: Literal["fixation"] = "fixation"
    time_s: float
    onset_s: float


class Timer(BaseModel):
    kind: Literal["timer"] = "timer"
    time_s: float
    # How long the eye has been still; None while that cannot be told.
    quiet_s: float | None


class ShotEvent(BaseModel):
    kind: Literal["shot"] = "shot"
    time_s: float
    shot: QuietEyeShot


Event = FixationStart | Timer | ShotEvent


class Tracker:
    """Follows evenly spaced samples, with NaN for missing ones. `time_s` is when it could tell."""

    def __init__(
        self,
        rate_hz: float,
        model: Predictor | None,
        channels: int = 1,
        start_s: float = 0.0,
        simulated: bool = False,
    ) -> None:
        check_rate(rate_hz)
        self.rate_hz, self.start_s, self.count = rate_hz, start_s, 0
        self._model, self._finds_releases = model, finds_releases(model, simulated)
        self._hop = round(HOP_S * rate_hz)
        self._keep = round((WINDOW_S + LATE_MARK_S) * rate_hz)
        self._buffer, self._filled = np.empty((2 * self._keep, channels)), 0
        self._onset_s = self._last_release_s = self._marked_s = -np.inf
        self._awaited_s: list[float] = []

    @property
    def now_s(self) -> float:
        return self.start_s + (self.count - 1) / self.rate_hz

    def push(self, samples: np.ndarray) -> list[Event]:
        """`samples` is (n,) or (n, channels)."""
        waiting = np.asarray(samples, dtype=float).reshape(-1, self._buffer.shape[1])
        events: list[Event] = []
        while len(waiting):
            due = self._hop - self.count % self._hop
            self._append(waiting[:due])
            waiting = waiting[due:]
            if self.count % self._hop == 0:
                events += self._look()
        return events

    def skip(self, count: int) -> list[Event]:
        """Pass over missing samples. However many they are, few of them are looked at."""
        events = self.push(
            np.full((first := min(count, 4 * self._hop), self._buffer.shape[1]), np.nan)
        )
        if count > first:
            events += self.close()
        unseen = min(count - first, self._keep)
        self._append(np.full((unseen, self._buffer.shape[1]), np.nan))
        self.count += count - first - unseen
        return events

    def release(self, time_s: float) -> list[Event]:
        """Mark a release. Its shot comes now, or as soon as the stream has reached it."""
        is_bounce, self._marked_s = abs(time_s - self._marked_s) <= BOUNCE_S, time_s
        if is_bounce:
            return []
        if time_s > self.now_s:
            self._awaited_s = sorted([*self._awaited_s, time_s])
            return []
        return [self._shot(time_s)]

    def close(self) -> list[Event]:
        """The shots of the releases that the stream has not reached."""
        awaited_s, self._awaited_s = self._awaited_s, []
        return [self._shot(time_s) for time_s in awaited_s]

    def _append(self, samples: np.ndarray) -> None:
        if self._filled + len(samples) > len(self._buffer):
            self._buffer[: self._keep] = self._buffer[self._filled - self._keep : self._filled]
            self._filled = self._keep
        self._buffer[self._filled : self._filled + len(samples)] = samples
        self._filled += len(samples)
        self.count += len(samples)

    def _recent(self, duration_s: float, skip_s: float = 0.0) -> EogRecording:
        """That much of the stream, up to `skip_s` ago."""
        first = max(0, self._filled - self._keep)
        last = max(first + 1, self._filled - int(skip_s * self.rate_hz))
        samples = self._buffer[max(first, last - round(duration_s * self.rate_hz)) : last]
        start_s = self.now_s - (self._filled - last + len(samples) - 1) / self.rate_hz
        return EogRecording(samples, self.rate_hz, start_s, (), ())

    def _look(self) -> list[Event]:
        events: list[Event] = []
        hops, quiet_s = self.count // self._hop, None
        if self.count >= WARM_UP_S * self.rate_hz:
            recent = self._recent(WINDOW_S)
            values = to_trace(recent.samples, self.rate_hz).values
            window = stretches(values, np.array([values.shape[1]]), WINDOW)
            onsets = detect.last_movement(follower(self._model), window, live=True)
            if np.isfinite(before_s := float(onsets.before_s[0])):
                onset_s = recent.start_s + (values.shape[1] - 1) / TRACE_HZ - before_s
                quiet_s = round(max(before_s, 0), 3)
                is_new = onset_s > self._onset_s + SHORTEST_QUIET_EYE_S
                if is_new and before_s >= SHORTEST_QUIET_EYE_S and onsets.confidence[0] > SURE:
                    self._onset_s = onset_s
                    events.append(
                        FixationStart(time_s=round(self.now_s, 3), onset_s=round(onset_s, 3))
                    )
            if self._model and self._finds_releases and hops % 10 == 0:
                for time_s in recent.start_s + detect.releases(self._model, values) / TRACE_HZ:
                    is_new = time_s > self._last_release_s + AFTERMATH_S
                    if is_new and 1 < (self.now_s - time_s) / AFTERMATH_S < 2:
                        events.append(self._shot(float(time_s)))
        while self._awaited_s and self._awaited_s[0] <= self.now_s:
            events.append(self._shot(self._awaited_s.pop(0)))
        if hops % 2 == 0:
            events.append(Timer(time_s=round(self.now_s, 3), quiet_s=quiet_s))
        return events

    def _shot(self, release_s: float) -> ShotEvent:
        self._last_release_s = max(self._last_release_s, release_s)
        shot = QuietEyeShot(
            release_s=release_s, reason="the stream holds no signal from before the release"
        )
        if self.count and 0 <= (ago_s := self.now_s - release_s) < LATE_MARK_S:
            recent = self._recent(WINDOW_S, ago_s)
            if recent.duration_s >= WARM_UP_S:
                trace = to_trace(recent.samples, self.rate_hz, recent.start_s)
                shot = measure_shots(self._model, recent, trace, np.array([release_s]))[0][0]
        return ShotEvent(time_s=release_s, shot=shot)


class TimedTracker:
    """A `Tracker` for samples that come with their times, which rise and may have gaps."""

    def __init__(
        self,
        rate_hz: float,
        models: Mapping[str, Model],
        channels: int = 1,
        simulated: bool = False,
    ) -> None:
        model = models.get(TASK)
        self._tracker = Tracker(rate_hz, model, channels, simulated=simulated)
        self.objection = (
            None
            if follower(model) is model
            else "No model for streams is at hand, so the timer uses a velocity threshold."
        )

    def push(self, time_s: np.ndarray, samples: np.ndarray) -> list[Event]:
        tracker, events = self._tracker, []
        if len(time_s) and not tracker.count:
            tracker.start_s = float(time_s[0])
        slots = np.rint((time_s - tracker.start_s) * tracker.rate_hz).astype(np.int64)
        # Each sample takes the nearest slot of an even grid, and of two the first keeps it.
        fresh = np.diff(np.maximum(slots, tracker.count - 1), prepend=tracker.count - 1) > 0
        slots, samples = slots[fresh], samples[fresh]
        for run in np.split(np.arange(len(slots)), np.flatnonzero(np.diff(slots) > 1) + 1):
            if len(run):
                events += tracker.skip(int(slots[run[0]]) - tracker.count)
                events += tracker.push(samples[run])
        return events

    def release(self, time_s: float) -> list[Event]:
        return self._tracker.release(time_s)

    def close(self) -> list[Event]:
        return self._tracker.close()
