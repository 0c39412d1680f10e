"""Whether a gyroscope can be believed. One that is dead would pass for a perfect hold."""

import numpy as np

from quietmark.core.intervals import runs
from quietmark.errors import Refusal
from quietmark.readers.motion.gravity import degrees_per_unit
from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.motion import Motion, spread

# Under the noise of any gyroscope, and under the steadiest rifle hold.
_STILLEST_DPS = 0.02
FROZEN_S = 0.25
FROZE = "The gyroscope froze before this shot."
# Shaking can pass for tilt, but never for this many times the turning.
_MOST_DISAGREEMENT = 15


def check_gyroscope(motion: Motion, has_shots: bool) -> None:
    if (has_shots or _varies(motion.acc_g)) and not _varies(motion.rate_dps):
        raise Refusal("The gyroscope never changes, so it is dead or was off. Record again.")
    ratio = degrees_per_unit(motion.time_s, motion.rate_dps, motion.acc_g) or 1
    if ratio > _MOST_DISAGREEMENT:
        raise Refusal(
            "Gravity shows the gun tilting, and the gyroscope hardly turns with it. It is dead, or "
            "in radians a second: if so, name its columns gyro_x_rad_s and so on, in the file or "
            "with --columns.",
            needs=["columns"],
        )
    if ratio < 1 / _MOST_DISAGREEMENT:
        raise Refusal(
            f"The gyroscope turns {1 / ratio:.0f} times as far as gravity shows, so it is not in "
            "the unit that its heading says. Correct that in the file, or with --columns.",
            needs=["columns"],
        )


def fault_in(hold: Motion, discipline: Discipline) -> str | None:
    """Why the motion just before a shot cannot be that of a held gun."""
    if len(hold) < 10:
        return None
    if hold.sensor != "IMU":
        return None if hold.rate_dps.any() else "The trace stands still before this shot."
    repeats = runs(np.abs(np.diff(hold.rate_dps, axis=0)).sum(axis=1) == 0)
    if np.diff(repeats).max(initial=0) * np.median(np.diff(hold.time_s)) > FROZEN_S:
        return FROZE
    if not _varies(hold.acc_g):  # so nothing shows that a hand held it
        return None
    if not np.ptp(hold.rate_dps[:, [0, 2]], axis=0).all():
        return "The gyroscope shows no pitch or no yaw at all before this shot."
    if spread(hold.rate_dps) < max(discipline.resting_dps, _STILLEST_DPS):
        return (
            "The gun moved less than a hand can hold it: it lay on a rest, or the gyroscope is "
            "dead or not in degrees a second."
        )
    return None


def has_thawed(release: Motion) -> bool:
    """Whether a gyroscope that froze earlier in the hold was back for the trigger's pull."""
    return len(release) > 1 and _varies(release.rate_dps)


def _varies(values: np.ndarray) -> bool:
    return bool((values != values[0]).any())
