"""An EOG's stream: the Quiet Eye timer, and words on each arrow and series."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from quietmark.club.live.protocol import Event, Start
from quietmark.core.model import Model
from quietmark.quiet_eye.live import TimedTracker
from quietmark.quiet_eye.measuring.trace import FLAT_S


class EyeSense:
    task = "quiet-eye"
    frozen_s = FLAT_S
    has_separate_channels = True

    def __init__(self, start: Start, models: Mapping[str, Model]) -> None:
        self._lane = TimedTracker(start.rate_hz, models, start.channels, start.simulated)
        self.columns: Sequence[str] = ("time_s", "eog_1", "eog_2")[: 1 + start.channels]
        self.options: dict[str, Any] = {}
        model, objection = models.get("quiet-eye"), self._lane.objection
        self.about: dict[str, Any] = {
            "model": model.info.model_dump() if model and not objection else None,
            "notes": [objection] if objection else [],
        }

    def push(self, rows: np.ndarray) -> list[Event]:
        return _worded(self._lane.push(rows[:, 0], rows[:, 1:]))

    def release(self, time_s: float) -> list[Event]:
        return _worded(self._lane.release(time_s))

    def close(self) -> list[Event]:
        return _worded(self._lane.close())

    def trace(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def sum_up(self, shots: Sequence[Event]) -> str:
        durations_ms = [shot["duration_ms"] for shot in shots if shot["duration_ms"] is not None]
        if not durations_ms:
            return f"{len(shots)} shot(s), none with a Quiet Eye."
        return (
            f"{len(shots)} shot(s), {len(durations_ms)} with a Quiet Eye: "
            f"median {np.median(durations_ms):.0f} ms, from {min(durations_ms):.0f} to "
            f"{max(durations_ms):.0f} ms."
        )


def _worded(events: Sequence[BaseModel]) -> list[Event]:
    worded = [event.model_dump() for event in events]
    for event in worded:
        if shot := event.get("shot"):
            duration_ms = shot["duration_ms"]
            event["text"] = (
                f"No Quiet Eye. {shot['reason']}"
                if duration_ms is None
                else f"Quiet Eye {duration_ms:.0f} ms."
            )
    return worded
