"""Areas of interest on a skater: from a tracker's own hits, or from a box in each frame."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.clock import Sampled
from quietmark.readers.tables.layout import key
from quietmark.readers.tables.table import read_table

AREAS = ("face", "upper body", "lower body", "boots")
ELSEWHERE, MISSING = len(AREAS), -1
# Where one area ends and the next begins, in shares of the box's height from its top.
BORDERS = (0.15, 0.45, 0.85)
MARGIN = 0.1  # of the box's height, all round: a tracker is off by about half a degree
_LONGEST_STEP_S = 1.1  # boxes further apart say nothing of the frames between them
_SIDES = ("left_px", "top_px", "right_px", "bottom_px")
_WORDS = ("face|head", "upper(_?body)?|torso|trunk", "lower(_?body)?|legs?", "boots?|feet|skates")


@dataclass(frozen=True)
class Boxes:
    time_s: np.ndarray
    sides_px: np.ndarray  # (n, 4): left, top, right, bottom

    def at(self, time_s: np.ndarray) -> np.ndarray:
        """NaN where the skater has no box. The first and last hold for a frame or so."""
        inside = time_s.clip(self.time_s[0], self.time_s[-1])
        time_s = np.where(abs(inside - time_s) < 0.05, inside, time_s)
        return Sampled(self.time_s, self.sides_px, 30.0, _LONGEST_STEP_S).at(time_s)


def read_boxes(path: Path, frame_times_s: np.ndarray) -> Boxes:
    """Rows give `time_s` on the clip's clock, or `frame`, counted from 0."""
    table = read_table(path, _SIDES)
    sides_px = table.number_columns(*_SIDES)
    if "time_s" in table or "frame" not in table:
        time_s = table.numbers("time_s")
    else:
        numbers = np.arange(len(frame_times_s))
        time_s = np.interp(table.numbers("frame"), numbers, frame_times_s, np.nan, np.nan)
    if (backwards := (sides_px[:, 2:] <= sides_px[:, :2]).any(axis=1)).any():
        raise Refusal(
            f"{table.where(int(backwards.argmax()))} has a box with no width or height. "
            "Pixels count from the top left, and right_px and bottom_px are edges, not sizes."
        )
    timed = np.flatnonzero(np.isfinite(time_s))
    time_s, first = np.unique(time_s[timed], return_index=True)
    if len(time_s) < 2 or len(time_s) < len(timed):
        raise Refusal(f"{table.name} needs one box for each of at least two different frames.")
    return Boxes(time_s, sides_px[timed[first]])


def on_body(xy_px: np.ndarray, sides_px: np.ndarray) -> np.ndarray:
    """Gaze in the box's heights: across from its middle, and down from its top."""
    left, top, right, bottom = sides_px.T
    return (xy_px - np.column_stack([(left + right) / 2, top])) / (bottom - top)[:, None]


def areas_from_boxes(xy_px: np.ndarray, sides_px: np.ndarray) -> np.ndarray:
    """Each sample's position in `AREAS`, or `ELSEWHERE`, or `MISSING`."""
    across, down = on_body(xy_px, sides_px).T
    half_width = (sides_px[:, 2] - sides_px[:, 0]) / (sides_px[:, 3] - sides_px[:, 1]) / 2
    on_skater = (abs(across) <= half_width + MARGIN) & (abs(down - 0.5) <= 0.5 + MARGIN)
    areas = np.where(on_skater, np.digitize(down, BORDERS), ELSEWHERE)
    return np.where(np.isnan(down), MISSING, areas)


def areas_from_hits(hits: Mapping[str, np.ndarray]) -> np.ndarray | None:
    """The same from an export's areas; None if none of them is named for a part of the body."""
    named = [(area, hit) for name, hit in hits.items() if (area := _area_named(name)) is not None]
    if not named:
        return None
    areas = np.full(len(named[0][1]), ELSEWHERE)
    # Where drawn areas overlap, the small ones at the body's ends win.
    for area, hit in sorted(named, key=lambda pair: pair[0] in (0, len(AREAS) - 1)):
        areas[hit] = area
    return areas


def _area_named(name: str) -> int | None:
    own = key(name.rpartition(" - ")[2])  # Tobii writes "stimulus - area"
    fitting = (at for at, words in enumerate(_WORDS) if re.search(f"(^|_)({words})(_|\\d|$)", own))
    return next(fitting, None)
