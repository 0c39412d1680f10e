"""An IMU recording's firing times, and whether its mounting fits them."""

from typing import NamedTuple

import numpy as np

from quietmark.errors import Refusal, Remark
from quietmark.readers.files import listed
from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.cutting import RECOIL_GUARD_S
from quietmark.shot.measuring.gyro_checks import check_gyroscope
from quietmark.shot.measuring.impact_matching import clock_offset_s
from quietmark.shot.measuring.motion import (
    DEFAULT_MOUNTING,
    EPSILON_S,
    Motion,
    is_level,
    mounting_matrix,
    points_level,
)
from quietmark.shot.measuring.shocks import (
    RISE_S,
    begins_a_shock,
    find_shocks,
    shock_near,
    shock_onsets_s,
)

# A muzzle flip is at least this fast, and this many times faster than the gun twists.
_FLIP_DPS, _FLIP_OVER_TWIST = 100.0, 3.0
# How far a given time may be from its shock: less than an impact's may be from its shot's.
_REACH_S = 0.45
_FEWEST_TO_DOUBT = 4
_MOUNTING_HELP = "Give --mounting: the axis that points at the target, then the one that points up"


class FiringTimes(NamedTuple):
    fired_s: np.ndarray
    remarks: list[str]
    shocks_s: np.ndarray  # all that a coach might take for a shot, counted or not


def imu_firing_times(
    motion: Motion, discipline: Discipline, mounting: str | None, given_s: np.ndarray | None
) -> FiringTimes:
    """The given or the detected times, with remarks, once the sensor and mounting are believed."""
    check_gyroscope(motion, has_shots=given_s is not None)
    shocks = find_shocks(motion, discipline)
    times_s = np.array([shock.fired_s for shock in shocks])
    level = np.array([shock.level for shock in shocks], dtype=bool)
    remarks: list[str] = []
    if given_s is not None:
        times_s, remarks = _on_their_shocks(motion, given_s, times_s[level])
        holds = (motion.between(time_s - 1, time_s - 0.2) for time_s in times_s)
        level = np.array([not len(hold) or is_level(hold.acc_g) for hold in holds])
    # A few tilted shocks are knocks, if the gun was level for a good part of the time.
    may_be_knocks = given_s is None and len(level) < _FEWEST_TO_DOUBT and _is_ever_level(motion)
    if len(level) > 4 * level.sum() and not may_be_knocks:
        raise _wrong_way_up(motion, times_s[~level][0], mounting)
    if mounting is None:
        _check_muzzle_flip(motion, times_s[level])
    if given_s is not None or level.all():
        return FiringTimes(times_s, remarks, shock_onsets_s(motion))
    knocks = listed([f"{time_s:.2f}" for time_s in times_s[~level]])
    remark = f"Not counted, as the gun was not level: shocks at {knocks} s."
    if not level.any():
        remark = Remark(f"{remark} If those were shots, give --mounting.", ["mounting"])
    return FiringTimes(times_s[level], [remark], shock_onsets_s(motion))


def _on_their_shocks(
    motion: Motion, given_s: np.ndarray, detected_s: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """A time that is a little late would have the recoil count as a snatched trigger."""
    halfway_s = np.r_[-np.inf, (given_s[1:] + given_s[:-1]) / 2, np.inf]
    times_s, felt = given_s.copy(), 0
    for at, time_s in enumerate(given_s):
        start_s, end_s = np.clip(time_s + np.array([-_REACH_S, _REACH_S]), *halfway_s[at : at + 2])
        if begins_a_shock(motion, time_s - RECOIL_GUARD_S):
            felt += 1
        elif shock := shock_near(motion, start_s, end_s):
            calm_s, shaken_s = shock
            felt += 1
            if not calm_s - RISE_S <= time_s < shaken_s + RECOIL_GUARD_S - 2 * EPSILON_S:
                times_s[at] = calm_s
    if 2 * felt < len(given_s) and len(detected_s):
        _check_clock(given_s, detected_s, felt)
    if not (moved := times_s != given_s).any():
        return times_s, []
    late_ms = 1000 * np.median((given_s - times_s)[moved])
    return times_s, [
        f"{moved.sum()} of the {len(given_s)} firing times were moved onto the shock that the "
        f"sensor felt. They were typically {abs(late_ms):.0f} ms "
        f"{'late' if late_ms > 0 else 'early'}."
    ]


def _check_clock(given_s: np.ndarray, detected_s: np.ndarray, felt: int) -> None:
    """For firing times of which few have a shock, in a recording that shows shots elsewhere."""
    offset_s = clock_offset_s(detected_s, given_s)
    if offset_s is not None and abs(offset_s) > _REACH_S:
        raise Refusal(
            f"The firing times are {abs(offset_s):.1f} s {'after' if offset_s > 0 else 'before'} "
            "the shots that the sensor felt. Give seconds on the recording's own clock, or leave "
            "out --fired.",
            needs=["fired"],
        )
    if not felt and len(detected_s) >= len(given_s):
        raise Refusal(
            "The sensor felt no shock at any firing time, but felt shots at "
            f"{listed([f'{time_s:.2f}' for time_s in detected_s], 5)} s. Give seconds on the "
            "recording's own clock, or leave out --fired.",
            needs=["fired"],
        )


def _is_ever_level(motion: Motion) -> bool:
    return bool(points_level(motion.acc_g).mean() > 0.2)


def _wrong_way_up(motion: Motion, time_s: float, mounting: str | None) -> Refusal:
    gravity_g = motion.between(time_s - 1, time_s - 0.2).acc_g.mean(axis=0)
    on_sensor_g = gravity_g @ mounting_matrix(mounting)
    axis = int(np.abs(on_sensor_g).argmax())
    up = f"{'+' if on_sensor_g[axis] > 0 else '-'}{'xyz'[axis]}"
    return Refusal(
        f"At {time_s:.2f} s the sensor's {up} axis points up, which does not fit the mounting "
        f"{mounting or DEFAULT_MOUNTING} if that was a shot. {_MOUNTING_HELP}.",
        needs=["mounting"],
    )


def _check_muzzle_flip(motion: Motion, fired_s: np.ndarray) -> None:
    """Gravity cannot tell which level axis is the barrel, but recoil lifts the muzzle."""
    kicks = [motion.between(time_s, time_s + 0.04).rate_dps for time_s in fired_s]
    if means := [kick.mean(axis=0) for kick in kicks if len(kick)]:
        pitch_dps, roll_dps, _ = np.median(means, axis=0)
        if pitch_dps < -_FLIP_DPS or abs(roll_dps) > max(_FLIP_DPS, _FLIP_OVER_TWIST * pitch_dps):
            barrel = "-y" if -pitch_dps > abs(roll_dps) else "-x" if roll_dps > 0 else "+x"
            raise Refusal(
                f"With the mounting {DEFAULT_MOUNTING}, recoil would not lift the muzzle. "
                f"{_MOUNTING_HELP}; {barrel}+z fits.",
                needs=["mounting"],
            )
