"""A gun's motion in its own frame, whichever sensor measured it.

The frame is the paper's: x to the right, y along the barrel, z up.
"""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.signals import AimTrace, ImuRecording
from quietmark.shot.disciplines import Discipline

Sensor = Literal["IMU", "aim trace"]

DEFAULT_MOUNTING = "+y+z"
LOWEST_RATE_HZ = 60
HIGHEST_RATE_HZ = 10_000
# Closer times are the same time.
EPSILON_S = 1e-5
# A window reaches back over no longer gap than this.
LONGEST_GAP_S = 0.11
LEVEL_WITHIN_DEG = 35
# No sensor reads this much, in any of the units here.
_ABSURD = 1e6


@dataclass(frozen=True)
class Motion:
    time_s: np.ndarray  # (n,)
    rate_dps: np.ndarray  # (n, 3), each over the step that ends at its time
    acc_g: np.ndarray  # (n, 3), zero for an aim trace
    sensor: Sensor

    def between(self, start_s: float, end_s: float) -> "Motion":
        """The samples from `start_s` to `end_s`, both included."""
        first, last = self.time_s.searchsorted((start_s - EPSILON_S, end_s + EPSILON_S))
        return self[first:last]

    def __getitem__(self, rows: slice) -> "Motion":
        return Motion(self.time_s[rows], self.rate_dps[rows], self.acc_g[rows], self.sensor)

    def __len__(self) -> int:
        return len(self.time_s)


def spread(vectors: np.ndarray) -> float:
    """The root mean square distance of the rows from their mean."""
    centred = (vectors - _mean(vectors)).ravel()
    return math.sqrt(centred @ centred / len(vectors))


def _mean(vectors: np.ndarray) -> np.ndarray:
    """Several times faster than `mean` on rows of three."""
    return np.full(len(vectors), 1 / len(vectors)) @ vectors


def is_level(acc_g: np.ndarray) -> bool:
    """Whether the gun points at a target during these samples."""
    return bool(points_level(_mean(acc_g)))


def points_level(gravity_g: np.ndarray) -> np.ndarray:
    """For each row of mean accelerations. True where the sensor shows no gravity."""
    size_g = np.sqrt((gravity_g * gravity_g).sum(axis=-1))
    return (size_g < 0.5) | (gravity_g[..., 2] > size_g * math.cos(math.radians(LEVEL_WITHIN_DEG)))


@lru_cache(maxsize=32)
def mounting_matrix(mounting: str | None) -> np.ndarray:
    """Rows of the gun's axes in the sensor's."""
    text = DEFAULT_MOUNTING if mounting is None else mounting
    match = re.fullmatch(r"([+-]?)([xyz])[ ,]*([+-]?)([xyz])", text.strip().lower())
    if not match or match[2] == match[4]:
        raise Refusal(
            f"The mounting {text!r} is not two different axes. Give the axis that points at the "
            f"target, then the one that points up, as in {DEFAULT_MOUNTING}."
        )
    barrel, up = (
        np.eye(3)["xyz".index(axis)] * (-1 if sign == "-" else 1)
        for sign, axis in (match.group(1, 2), match.group(3, 4))
    )
    return np.array([np.cross(barrel, up), barrel, up])


def check_rate(rate_hz: float) -> None:
    # A nominal 60 Hz may be 59.94.
    if not LOWEST_RATE_HZ * 0.98 <= rate_hz <= HIGHEST_RATE_HZ:
        raise Refusal(
            f"The motion is sampled at {rate_hz:.4g} Hz. Record at {LOWEST_RATE_HZ} to "
            f"{HIGHEST_RATE_HZ:,} Hz: the trigger phase lasts a tenth of a second."
        )


def imu_motion(
    time_s: np.ndarray, gyro_dps: np.ndarray, acc_g: np.ndarray, mounting: np.ndarray
) -> Motion:
    """A sample with a missing or absurd value counts as a gap."""
    if not (abs(gyro_dps).max(initial=0) < _ABSURD and abs(acc_g).max(initial=0) < _ABSURD):
        whole = ((abs(gyro_dps) < _ABSURD) & (abs(acc_g) < _ABSURD)).all(axis=1)
        time_s, gyro_dps, acc_g = time_s[whole], gyro_dps[whole], acc_g[whole]
    return Motion(time_s, gyro_dps @ mounting.T, acc_g @ mounting.T, "IMU")


def to_motion(
    recording: ImuRecording | AimTrace, discipline: Discipline, mounting: str | None
) -> Motion:
    """An aim trace becomes the rates that a gyroscope would measure, and so loses its position."""
    check_rate(recording.rate_hz)
    if isinstance(recording, ImuRecording):
        axes = mounting_matrix(mounting)
        return imu_motion(recording.time_s, recording.gyro_dps, recording.acc_g, axes)
    whole = (abs(recording.xy_mm) < _ABSURD).all(axis=1)
    time_s = recording.time_s[whole]
    turns_deg = discipline.to_deg(np.diff(recording.xy_mm[whole], axis=0))
    rate_dps = np.zeros((len(time_s), 3))
    rate_dps[1:, [2, 0]] = turns_deg * [-1, 1] / np.diff(time_s)[:, None]
    return Motion(time_s, rate_dps, np.zeros_like(rate_dps), "aim trace")
