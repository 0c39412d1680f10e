"""IMU recordings and aim traces from any supported file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quietmark.readers.clock import sample_table
from quietmark.readers.signals import AimTrace, ImuRecording
from quietmark.readers.table import read_table


def read_motion(
    paths: Sequence[Path], rate_hz: float | None = None
) -> list[ImuRecording | AimTrace]:
    found: list[ImuRecording | AimTrace] = []
    for table in map(read_table, paths):
        names = ["x_mm", "y_mm"]
        if "x_mm" not in table:
            names = [f"gyro_{a}_dps" for a in "xyz"] + [f"acc_{a}_g" for a in "xyz"]
        s = sample_table(table, np.column_stack([table.numbers(n) for n in names]), rate_hz)
        found.append(
            AimTrace(s.time_s, s.values, s.rate_hz, table.simulated)
            if len(names) == 2
            else ImuRecording(
                s.time_s, s.values[:, :3], s.values[:, 3:], s.rate_hz, table.simulated
            )
        )
    return found
