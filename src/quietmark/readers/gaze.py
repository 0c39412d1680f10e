"""Gaze from any supported file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quietmark.readers.clock import sample_table
from quietmark.readers.table import read_table


@dataclass(frozen=True)
class GazeRecording:
    time_s: np.ndarray
    xy_px: np.ndarray
    rate_hz: float
    simulated: bool = False


def read_gaze(path: Path, rate_hz: float | None = None) -> GazeRecording:
    table = read_table(path, ["x_px", "y_px"])
    xy_px = np.column_stack([table.numbers("x_px"), table.numbers("y_px")])
    sampled = sample_table(table, xy_px, rate_hz)
    return GazeRecording(sampled.time_s, sampled.values, sampled.rate_hz, table.simulated)
