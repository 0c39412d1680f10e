"""Finds shots in an IMU's motion: a sudden shock out of a steady hold.

Recoil and the click of a dry fire differ in size, but both arrive within one sample. The test
reads only the second before the shock, so a stream and a file give the same shots.
"""

from dataclasses import dataclass

import numpy as np

from quietmark.shot.bias import spread_dps
from quietmark.shot.disciplines import Discipline
from quietmark.shot.motion import LONGEST_GAP_S, Motion, is_level

LOOKBACK_S = 1.0
# The hold is judged without its end, where a snatched trigger moves the gun.
SNATCH_S = 0.2
SMALLEST_JUMP_G = 0.12
JUMP_OVER_NOISE = 6.0
HOLD_RATE_DPS = 12.0
HOLD_SPREAD_G = 0.06


@dataclass(frozen=True)
class Shock:
    fired_s: float  # the last undisturbed sample
    level: bool  # one that is not is a knock on a lowered gun, or a wrong mounting


def find_shocks(motion: Motion, discipline: Discipline, first: int = 1) -> list[Shock]:
    """The shocks that arrive with the samples from position `first` on."""
    first = max(first, 1)
    befores = np.flatnonzero(_jumps_g(motion.acc_g[first - 1 :]) >= SMALLEST_JUMP_G) + first - 1
    if not len(befores):
        return []
    # This only saves time: a jump soon after another fails the test below.
    alone = np.diff(motion.time_s[befores], prepend=-np.inf) > LOOKBACK_S / 2
    shocks = (_shock(motion, before, discipline) for before in befores[alone])
    return [shock for shock in shocks if shock]


def _shock(motion: Motion, before: int, discipline: Discipline) -> Shock | None:
    fired_s = float(motion.time_s[before])
    lead_up = motion.between(fired_s - LOOKBACK_S, fired_s)
    hold = lead_up.between(-np.inf, fired_s - SNATCH_S)
    if len(hold) < 10 or hold.time_s[-1] - hold.time_s[0] < LOOKBACK_S / 2:
        return None
    jump_g = _jumps_g(motion.acc_g[before : before + 2])[0]
    noise_g = np.sqrt(np.mean(_jumps_g(hold.acc_g) ** 2))
    is_sudden = (
        motion.time_s[before + 1] - fired_s <= LONGEST_GAP_S
        and jump_g >= JUMP_OVER_NOISE * noise_g
        and _jumps_g(lead_up.acc_g).max() < SMALLEST_JUMP_G
    )
    is_held = (
        spread_dps(hold.rate_dps) >= discipline.resting_dps
        and np.sqrt((hold.rate_dps**2).sum(axis=1).mean()) < HOLD_RATE_DPS
        and np.sqrt(hold.acc_g.var(axis=0).sum()) < HOLD_SPREAD_G
    )
    return Shock(fired_s, is_level(hold.acc_g)) if is_sudden and is_held else None


def _jumps_g(acc_g: np.ndarray) -> np.ndarray:
    steps_g = acc_g[1:] - acc_g[:-1]
    return np.sqrt((steps_g * steps_g).sum(axis=1))
