"""An EOG recording for the lab, with nothing of its file but the samples."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from quietmark.quiet_eye.measuring.trace import open_recording
from quietmark.quiet_eye.options import Options
from quietmark.readers.tables.table import write_table

_UNITS = {"V": "_volts", "mV": "_mv", "uV": "_uv", "deg": "_deg"}


def plain_copy(files: Sequence[Path], options: Options, folder: Path) -> list[dict[str, Any]]:
    eog = open_recording(files, options)
    names = [f"eog_{at}{_UNITS.get(unit or '', '')}" for at, unit in enumerate(eog.units, 1)]
    table = pd.DataFrame(eog.samples, columns=names)
    table.insert(0, "time_s", eog.time_s.round(6))
    write_table(folder / "eog.csv", table, eog.simulated, decimals=None)
    return [{"file": "eog.csv"} | options.model_dump(include={"check_releases"}, exclude_none=True)]
