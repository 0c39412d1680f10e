"""An EOG's stream: the Quiet Eye timer, and words on each arrow and series."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from quietmark.core.model import Model
from quietmark.core.streams import Event, FileReading, RecordedStream, StreamAdapter, StreamKind
from quietmark.quiet_eye.live import TimedTracker
from quietmark.quiet_eye.measuring.trace import FLAT_S, open_recording
from quietmark.quiet_eye.options import ReadingOptions, StreamOptions


class EogAdapter(StreamAdapter):
    fleeting = ("timer", "fixation")
    frozen_s = FLAT_S
    has_separate_channels = True

    def __init__(
        self, rate_hz: float, simulated: bool, settings: StreamOptions, models: Mapping[str, Model]
    ) -> None:
        self._tracker = TimedTracker(rate_hz, models, settings.channels, simulated)
        self.columns = ("time_s", "eog_1", "eog_2")[: 1 + settings.channels]
        model, objection = models.get("quiet-eye"), self._tracker.objection
        self.about = {
            "model": model.info.model_dump() if model and not objection else None,
            "notes": [objection] if objection else [],
        }

    def push(self, rows: np.ndarray) -> list[Event]:
        return _worded(self._tracker.push(rows[:, 0], rows[:, 1:]))

    def release(self, time_s: float) -> list[Event]:
        return _worded(self._tracker.release(time_s))

    def close(self) -> list[Event]:
        return _worded(self._tracker.close())

    def sum_up(self, shots: Sequence[Mapping[str, Any]]) -> str:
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


def _read_file(files: Sequence[Path], reading: FileReading) -> RecordedStream:
    channel = ",".join(reading.channels) if reading.channels else None
    options = ReadingOptions(channel=channel, rate_hz=reading.rate_hz, columns=reading.columns)
    eog = open_recording(files, options)
    rows = np.column_stack([eog.time_s, eog.samples])
    return RecordedStream(rows, eog.rate_hz, eog.simulated, {"channels": len(eog.channels)})


STREAM = StreamKind("eog", StreamOptions, EogAdapter, _read_file)
