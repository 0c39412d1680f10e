"""EOG from any supported file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quietmark.readers.clock import sample_table, time_column
from quietmark.readers.signals import EogRecording
from quietmark.readers.table import read_table


def read_eog(
    path: Path, rate_hz: float | None = None, channels: Sequence[str] | None = None
) -> EogRecording:
    table = read_table(path)
    time = (time_column(table) or ("",))[0]
    others = [name for name in table.headings if name.lower() != time]
    names = channels or [name for name in others if "eog" in name.lower()] or others
    sampled = sample_table(table, np.column_stack([table.numbers(n) for n in names]), rate_hz)
    return EogRecording(
        sampled.on_grid(table.name),
        sampled.rate_hz,
        float(sampled.time_s[0]),
        tuple(names),
        (None,) * len(names),
        simulated=table.simulated,
    )
