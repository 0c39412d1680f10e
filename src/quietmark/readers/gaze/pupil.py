"""Pupil Labs exports: Pupil Cloud's (Invisible, Neon) and Pupil Player's (Core)."""

from pathlib import Path

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.gaze.recording import GazeRecording, gaze_recording
from quietmark.readers.signals import Marker
from quietmark.readers.tables.table import Table, read_table

MIN_CONFIDENCE = 0.6  # Pupil Player's own default
_ON_SURFACE = [f"gaze position on surface {axis} [normalized]" for axis in "xy"]
# Gaze that is already mapped to a surface comes first.
_FILES = (
    "surfaces/gaze_positions_on_surface*.csv",
    "gaze_positions_on_surface*.csv",
    "gaze_on_surface*.csv",
    "gaze.csv",
    "gaze_positions.csv",
)


def gaze_file(folder: Path) -> Path | None:
    for pattern in _FILES:
        files = list(folder.glob(pattern))
        if len(files) > 1:
            raise Refusal(f"{folder.name} has gaze on several surfaces. Give the screen's file.")
        if files:
            return files[0]
    return None


def is_pupil(table: Table) -> bool:
    return bool(table.find("gaze x [px]", _ON_SURFACE[0], "gaze_timestamp", "start timestamp [ns]"))


def read_pupil(table: Table, folder: Path | None, rate_hz: float | None) -> GazeRecording:
    """`folder` holds the export's other files, of which the events are read."""
    if "start timestamp [ns]" in table:
        raise Refusal(
            f"{table.name} is a Pupil export's list of fixations or blinks, not its gaze samples. "
            "Give gaze.csv, which marks both, or the folder."
        )
    if "gaze_timestamp" in table:
        return _core(table, rate_hz)
    if "recording id" in table and len(set(table.texts("recording id"))) > 1:
        raise Refusal(f"{table.name} holds several recordings. Export a file for each recording.")
    stamps_ns = table.numbers("timestamp [ns]")
    on_surface = _ON_SURFACE[0] in table
    xy = table.number_columns(*(_ON_SURFACE if on_surface else ["gaze x [px]", "gaze y [px]"]))
    if "blink id" in table:
        xy[np.isfinite(table.numbers("blink id"))] = np.nan
    if "worn" in table:
        xy[table.numbers("worn") == 0] = np.nan
    origin_ns = np.nanmin(stamps_ns, initial=np.inf)
    markers: tuple[Marker, ...] = ()
    if folder and (folder / "events.csv").is_file():
        events = read_table(folder / "events.csv", ["timestamp [ns]", "name"])
        times_s = ((events.numbers("timestamp [ns]") - origin_ns) / 1e9).tolist()
        markers = tuple(map(Marker, times_s, events.texts("name")))
    return gaze_recording(
        table,
        "Pupil Cloud",
        np.round((stamps_ns - origin_ns) / 1e9, 6),
        xy,
        rate_hz,
        fixation=table.numbers("fixation id") if "fixation id" in table else None,
        space="surface" if on_surface else "scene camera",
        markers=markers,
    )


def _core(table: Table, rate_hz: float | None) -> GazeRecording:
    if "on_surf" not in table:
        raise Refusal(
            f"{table.name} has gaze in the moving scene camera only. Mark the screen with Pupil "
            "Player's Surface Tracker, and give its gaze_positions_on_surface file."
        )
    xy = table.number_columns("x_norm", "y_norm")
    xy[:, 1] = 1 - xy[:, 1]  # Pupil Core counts from the bottom
    xy[table.numbers("confidence") < MIN_CONFIDENCE] = np.nan
    stamps_s = table.numbers("gaze_timestamp")
    return gaze_recording(table, "Pupil Player", stamps_s, xy, rate_hz, space="surface")
