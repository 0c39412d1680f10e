"""An IMU recording's firing times, and whether its mounting fits them."""

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.files import listed
from quietmark.shot.detect import find_shocks
from quietmark.shot.disciplines import Discipline
from quietmark.shot.motion import DEFAULT_MOUNTING, Motion, is_level, mounting_matrix

# A muzzle flip is at least this fast, and this many times faster than the gun twists.
_FLIP_DPS, _FLIP_OVER_TWIST = 100.0, 3.0
_MOUNTING_HELP = "Give --mounting: the axis that points at the target, then the one that points up"


def imu_firing_times(
    motion: Motion, discipline: Discipline, mounting: str | None, given_s: np.ndarray | None
) -> tuple[np.ndarray, list[str]]:
    """The given or the detected times, with remarks, once the mounting is seen to fit."""
    if given_s is None:
        shocks = find_shocks(motion, discipline)
        times_s = np.array([shock.fired_s for shock in shocks])
        level = np.array([shock.level for shock in shocks], dtype=bool)
    else:
        holds = (motion.between(time_s - 1, time_s - 0.2) for time_s in given_s)
        times_s = given_s
        level = np.array([not len(hold) or is_level(hold.acc_g) for hold in holds])
    if len(level) > 4 * level.sum():
        raise _wrong_way_up(motion, times_s[~level][0], mounting)
    if mounting is None:
        _check_muzzle_flip(motion, times_s[level])
    if given_s is not None or level.all():
        return times_s, []
    knocks = listed([f"{time_s:.2f}" for time_s in times_s[~level]])
    return times_s[level], [f"Not counted, as the gun was not level: shocks at {knocks} s."]


def _wrong_way_up(motion: Motion, time_s: float, mounting: str | None) -> Refusal:
    gravity_g = motion.between(time_s - 1, time_s - 0.2).acc_g.mean(axis=0)
    on_sensor_g = gravity_g @ mounting_matrix(mounting)
    axis = int(np.abs(on_sensor_g).argmax())
    up = f"{'+' if on_sensor_g[axis] > 0 else '-'}{'xyz'[axis]}"
    return Refusal(
        f"At {time_s:.2f} s the sensor's {up} axis points up, which does not fit the mounting "
        f"{mounting or DEFAULT_MOUNTING} if that was a shot. {_MOUNTING_HELP}."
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
                f"{_MOUNTING_HELP}; {barrel}+z fits."
            )
