"""Tells a living sensor from a silent, frozen or delayed one."""

import math
from typing import Literal

import numpy as np

from quietmark.core.streams import ROW_VALUES
from quietmark.errors import Refusal

State = Literal["waiting", "live", "delayed", "stalled"]

SILENT_S = 0.5
# A warning that is older than this would come after the shot that it is about.
LATE_S = 0.2
# A delay that lasts is the sensor's clock having paused, not a backlog.
_SETTLES_S = 2.0
# A cheap sensor's rate may be this far under its nominal one.
_CLOCK_DRIFT = 0.03
_STEPS_TO_CHECK = 50
_MOST_BEHIND = 50
_LARGEST = 1e10


class SensorHealth:
    def __init__(
        self,
        rate_hz: float,
        frozen_s: float,
        has_separate_channels: bool = False,
        watched_values: int = ROW_VALUES,
    ) -> None:
        self.latest_s = -math.inf  # on the sensor's clock
        self._rate_hz, self._frozen_s = rate_hz, frozen_s
        self._has_separate_channels = has_separate_channels
        self._watched = slice(1, 1 + watched_values)
        self._first_times_s: list[float] = []
        self._last_values: np.ndarray | None = None
        self._changed_s = -math.inf
        self._is_frozen = False
        self._packets_behind = 0
        self._heard_s: float | None = None
        self._least_lag_s = math.inf
        self._on_time_s = 0.0

    def state(self, now_s: float) -> State:
        if self._heard_s is None:
            return "waiting"
        if self._is_frozen or now_s - self._heard_s > SILENT_S:
            return "stalled"
        return "live" if self._on_time_s == self._heard_s else "delayed"

    def fresh(self, rows: np.ndarray, now_s: float) -> np.ndarray:
        """The rows that are news: whole, later than all before, and not a frozen value's echo."""
        known = np.abs(rows) < _LARGEST
        if self._has_separate_channels:
            rows = np.where(known, rows, np.nan)[known[:, 0] & known[:, 1:].any(axis=1)]
        else:
            rows = rows[known.all(axis=1)]
        if not len(rows):
            return rows
        rows = rows[rows[:, 0] > np.maximum.accumulate(_after(self.latest_s, rows[:, 0]))]
        self._packets_behind = 0 if len(rows) else self._packets_behind + 1
        if self._packets_behind > _MOST_BEHIND:
            raise Refusal("The sensor's clock went back, or stands still. Start a new stream.")
        if not len(rows):
            return rows
        if len(self._first_times_s) <= _STEPS_TO_CHECK:
            self._check_rate(rows[:, 0])
        self.latest_s = float(rows[-1, 0])
        self._note_arrival(now_s)
        return self._moving(rows)

    def _check_rate(self, time_s: np.ndarray) -> None:
        """Times in milliseconds would look like a stream of gaps, and bring no feedback at all."""
        self._first_times_s += time_s.tolist()
        if len(self._first_times_s) > _STEPS_TO_CHECK:
            found_hz = 1 / np.median(np.diff(self._first_times_s))
            if not 1 / 1.5 < found_hz / self._rate_hz < 1.5:
                raise Refusal(
                    f"The samples' times give {found_hz:.4g} Hz, not {self._rate_hz:.4g} Hz. "
                    "Send times in seconds, and the sensor's true rate."
                )

    def _moving(self, rows: np.ndarray) -> np.ndarray:
        time_s, values = rows[:, 0], np.nan_to_num(rows[:, self._watched])
        before = values[:1] + 1 if self._last_values is None else self._last_values
        changed = (values != np.concatenate([before, values[:-1]])).any(axis=1)
        changed_s = np.maximum.accumulate(np.where(changed, time_s, self._changed_s))
        self._last_values, self._changed_s = values[-1:], changed_s[-1]
        is_moving = time_s - changed_s <= self._frozen_s
        self._is_frozen = not is_moving[-1]
        return rows[is_moving]

    def _note_arrival(self, now_s: float) -> None:
        """The two clocks share no zero, so the quickest delivery so far stands for no delay."""
        lag_s, quiet_s = now_s - self.latest_s, now_s - (self._heard_s or now_s)
        if quiet_s > SILENT_S:
            self._on_time_s = now_s - 1e-6
        self._least_lag_s = min(self._least_lag_s + _CLOCK_DRIFT * min(quiet_s, SILENT_S), lag_s)
        if now_s - self._on_time_s > _SETTLES_S:
            self._least_lag_s = lag_s
        if lag_s - self._least_lag_s <= LATE_S:
            self._on_time_s = now_s
        self._heard_s = now_s


def _after(first: float, values: np.ndarray) -> np.ndarray:
    """Each value's predecessor."""
    return np.concatenate([[first], values[:-1]])
