"""What the gaze readers return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.clock import nearest_sample, sample
from quietmark.readers.signals import Marker
from quietmark.readers.tables.table import Table

SLOWEST_HZ, FASTEST_HZ = 10, 5_000


@dataclass(frozen=True)
class Showing:
    """A stimulus on the screen, and where it sat if the export says so."""

    name: str
    start_s: float
    box_px: tuple[float, float, float, float] | None  # left, top, width, height


@dataclass(frozen=True)
class GazeRecording:
    """Times rise strictly. A blink or a lost eye is NaN."""

    time_s: np.ndarray  # (n,)
    xy_px: np.ndarray  # (n, 2), from the top left; on a surface, fractions of its sides
    rate_hz: float
    simulated: bool = False
    format: str = "table"
    # A scene camera moves with the head; a surface is a marked screen, followed in that camera.
    space: Literal["screen", "surface", "scene camera"] = "screen"
    # The rest is there only where the file has it.
    fixation: np.ndarray | None = None  # (n,): the tracker's number for it, NaN between fixations
    areas: Mapping[str, np.ndarray] = field(default_factory=dict)  # (n,) hits, by area's name
    showings: tuple[Showing, ...] = ()
    markers: tuple[Marker, ...] = ()

    def sample_near(self, time_s: np.ndarray, within_s: float) -> np.ndarray:
        """The position of the nearest sample to each time, or -1 where none is that close."""
        if not len(self.time_s):
            return np.full(len(time_s), -1)
        nearest = nearest_sample(self.time_s, time_s)
        return np.where(abs(self.time_s[nearest] - time_s) <= within_s, nearest, -1)

    def between(self, start_s: float, end_s: float) -> "GazeRecording":
        rows = slice(*np.searchsorted(self.time_s, [start_s, end_s]))
        return replace(
            self,
            time_s=self.time_s[rows],
            xy_px=self.xy_px[rows],
            fixation=None if self.fixation is None else self.fixation[rows],
            areas={name: hits[rows] for name, hits in self.areas.items()},
        )


def gaze_recording(
    table: Table,
    format: str,
    stamps_s: np.ndarray,
    xy_px: np.ndarray,
    rate_hz: float | None,
    fixation: np.ndarray | None = None,
    areas: Mapping[str, np.ndarray] | None = None,
    **details: Any,
) -> GazeRecording:
    """From a value for each of a table's rows. A row whose time is NaN is not a sample."""
    # Many trackers write (0, 0) for a lost eye.
    xy_px[(xy_px == 0).all(axis=1) | np.isnan(xy_px).any(axis=1)] = np.nan
    areas = areas or {}
    numbers = np.full(len(xy_px), np.nan) if fixation is None else fixation
    timed = sample(
        table.name, stamps_s, np.column_stack([xy_px, numbers, *areas.values()]), rate_hz
    )
    if not SLOWEST_HZ <= timed.rate_hz <= FASTEST_HZ:
        raise Refusal(
            f"The times in {table.name} give {timed.rate_hz:.4g} Hz, and gaze must have "
            f"{SLOWEST_HZ} to {FASTEST_HZ:,}. Check their unit."
        )
    return GazeRecording(
        time_s=timed.time_s,
        xy_px=timed.values[:, :2],
        rate_hz=timed.rate_hz,
        simulated=table.simulated,
        format=format,
        fixation=timed.values[:, 2] if np.isfinite(numbers).any() else None,
        areas={name: timed.values[:, 3 + at] == 1 for at, name in enumerate(areas)},
        **details,
    )
