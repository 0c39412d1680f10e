"""Gaze from a Tobii Pro Lab export, a Pupil export or a table."""

from pathlib import Path

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.files import listed
from quietmark.readers.gaze import pupil, tobii
from quietmark.readers.gaze.recording import GazeRecording, gaze_recording
from quietmark.readers.tables.kinds import require_kind
from quietmark.readers.tables.spelling import MISSING
from quietmark.readers.tables.table import Table, read_table
from quietmark.readers.tables.time_columns import row_times

__all__ = ["GazeRecording", "read_gaze", "table_gaze"]


def read_gaze(path: Path | str, rate_hz: float | None = None) -> GazeRecording:
    """Gaze on the file's own clock and pixels. `path` may be a Pupil export's folder."""
    path = Path(path)
    if not path.is_dir():
        return table_gaze(read_table(path), rate_hz)
    file = pupil.gaze_file(path)
    if file is None:
        raise Refusal(f"{path.name} holds no gaze.csv or gaze_positions table. Give the gaze file.")
    return pupil.read_pupil(read_table(file), file.parent, rate_hz)


def table_gaze(table: Table, rate_hz: float | None = None) -> GazeRecording:
    require_kind(table, "gaze", "labels")
    if tobii.is_tobii(table):
        return tobii.read_tobii(table, rate_hz)
    if pupil.is_pupil(table):
        return pupil.read_pupil(table, None, rate_hz)
    if "x_px" not in table:
        raise Refusal(
            f"{table.name} holds no gaze samples; its columns are {listed(table.headings)}. "
            "It needs time_s, x_px and y_px."
        )
    areas = np.array(table.texts("aoi") if "aoi" in table else [])
    return gaze_recording(
        table,
        "table",
        row_times(table, rate_hz),
        table.number_columns("x_px", "y_px"),
        rate_hz,
        fixation=table.numbers("fixation_id") if "fixation_id" in table else None,
        areas={str(name): areas == name for name in np.unique(areas)[:100] if name not in MISSING},
    )
