"""A wrist sensor's stream, in which each row is a throw."""

import numpy as np
from pydantic import Field

from quietmark.core.settings import Strict
from quietmark.core.streams import RecordedStream, StreamAdapter, StreamKind
from quietmark.readers.tables.table import read_table
from quietmark_darts.measuring import predict_miss_mm

RATE_HZ = 10


class Settings(Strict):
    offset_mm: float = Field(0, description="Added to each dart's miss.")


class ThrowsAdapter(StreamAdapter):
    columns = ("time_s", "wobble")

    def __init__(self, rate_hz, simulated, settings, models):
        self._model, self._offset_mm = models["darts"], settings.offset_mm
        self.options = settings.model_dump()
        self.about = {"model": self._model.info.model_dump(), "notes": []}

    def push(self, rows):
        misses_mm = predict_miss_mm(self._model, rows[:, 1]) + self._offset_mm
        return [
            {"kind": "shot", "time_s": time_s, "shot": {"miss_mm": mm}, "text": f"{mm:.0f} mm off."}
            for time_s, mm in zip(rows[:, 0].tolist(), misses_mm.tolist(), strict=True)
        ]

    def sum_up(self, shots):
        return f"On average {np.mean([shot['miss_mm'] for shot in shots]):.0f} mm off."


def read_file(files, reading):
    table = read_table(files[0], ["wobble"])
    rows = np.column_stack([np.arange(len(table)) / RATE_HZ, table.numbers("wobble")])
    return RecordedStream(rows, RATE_HZ, table.simulated)


STREAM = StreamKind("throws", Settings, ThrowsAdapter, read_file)
