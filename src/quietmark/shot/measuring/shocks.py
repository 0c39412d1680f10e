"""Finds shots in an IMU's motion: a sudden shock out of a steady hold.

Recoil and the click of a dry fire differ in size, but both arrive at once. The test
reads only the second before the shock, so a stream and a file give the same shots.
"""

from dataclasses import dataclass

import numpy as np

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.motion import EPSILON_S, LONGEST_GAP_S, Motion, is_level, spread

LOOKBACK_S = 1.0
# The hold is judged without its end, where a snatched trigger moves the gun.
SNATCH_S = 0.2
# A blow makes the acceleration jump from one sample to the next, and grows within its rise.
SMALLEST_JUMP_G = 0.12
SMALLEST_BLOW_G = 0.3
RISE_S = 0.02
BLOW_OVER_NOISE = 12.0
HOLD_RATE_DPS = 16.0
HOLD_SPREAD_G = 0.1
FASTEST_SNATCH_DPS = 100.0


@dataclass(frozen=True)
class Shock:
    fired_s: float  # the last undisturbed sample
    seen_s: float  # the sample that showed it
    level: bool  # one that is not is a knock on a lowered gun, or a wrong mounting


def find_shocks(motion: Motion, discipline: Discipline, first: int = 1) -> list[Shock]:
    """The shocks that the samples from position `first` on show."""
    blows = _blows(motion, max(first, 1))
    if not len(blows):
        return []
    # This only saves time: a blow soon after another fails the test below.
    alone = np.diff(motion.time_s[blows], prepend=-np.inf) > LOOKBACK_S / 2
    shocks = (_shock(motion[: blow + 1], discipline) for blow in blows[alone])
    return [shock for shock in shocks if shock]


def begins_a_shock(motion: Motion, time_s: float) -> bool:
    """Whether one comes at once after this time, out of a calm tenth of a second."""
    before, after = (
        motion.between(time_s - 0.1, time_s),
        motion.between(time_s, time_s + 2 * RISE_S),
    )
    if len(before) < 2 or len(after) < 2:
        return False
    calm_g = _jumps_g(before.acc_g).max()
    rise_g = _jumps_g(np.vstack([before.acc_g[-1:], after.acc_g])).max()
    return bool(calm_g < SMALLEST_JUMP_G and rise_g >= SMALLEST_BLOW_G)


def shock_near(motion: Motion, start_s: float, end_s: float) -> tuple[float, float] | None:
    """The last calm and the first shaken sample of a span's main shock, however it was held."""
    span = motion.between(start_s, end_s)
    if len(span) < 10 or not len(_blows(span)):
        return None
    jumps_g = _jumps_g(span.acc_g)
    # A slide that slams shut may hit harder than the shot did.
    main = int((jumps_g >= jumps_g.max() / 4).argmax())
    lead_up = motion.between(span.time_s[main] - LOOKBACK_S / 2, span.time_s[main] - RISE_S)
    noise_g = np.median(_jumps_g(lead_up.acc_g)) if len(lead_up) > 1 else np.inf
    if jumps_g.max() < BLOW_OVER_NOISE * noise_g:
        return None
    is_rising = span.time_s[:-1] >= span.time_s[main] - RISE_S
    least_g = min(max(SMALLEST_JUMP_G, 6 * noise_g), jumps_g[main])
    first = int((is_rising & (jumps_g >= least_g)).argmax())
    return float(span.time_s[first]), float(span.time_s[first + 1])


def _blows(motion: Motion, first: int = 1) -> np.ndarray:
    jumps = np.flatnonzero(_jumps_g(motion.acc_g[first - 1 :]) >= SMALLEST_JUMP_G) + first
    if not len(jumps):
        return jumps
    starts = motion.time_s.searchsorted(motion.time_s[jumps] - RISE_S - EPSILON_S)
    rises_g = motion.acc_g[jumps] - motion.acc_g[np.minimum(starts, jumps - 1)]
    return jumps[np.linalg.norm(rises_g, axis=1) >= SMALLEST_BLOW_G]


def _shock(motion: Motion, discipline: Discipline) -> Shock | None:
    """The shock that the motion's last sample shows, if that blow came out of a hold."""
    seen_s = float(motion.time_s[-1])
    lead_up = motion.between(seen_s - LOOKBACK_S, seen_s)
    hold = lead_up.between(-np.inf, seen_s - SNATCH_S)
    if len(hold) < 10 or hold.time_s[-1] - hold.time_s[0] < LOOKBACK_S / 2:
        return None
    rise = lead_up.between(min(seen_s - RISE_S, lead_up.time_s[-2]), seen_s)
    before = int((_jumps_g(rise.acc_g) >= SMALLEST_JUMP_G).argmax())
    blow_g = np.linalg.norm(rise.acc_g[-1] - rise.acc_g[0])
    is_sudden = (
        seen_s - rise.time_s[0] <= LONGEST_GAP_S
        and blow_g >= BLOW_OVER_NOISE * np.median(_jumps_g(hold.acc_g))
        and not len(_blows(lead_up[:-1]))
    )
    is_held = (
        spread(hold.rate_dps) >= discipline.resting_dps
        and np.sqrt((hold.rate_dps**2).sum(axis=1).mean()) < HOLD_RATE_DPS
        and spread(hold.acc_g) < HOLD_SPREAD_G
        and np.abs(lead_up.rate_dps[: -len(rise)]).max() < FASTEST_SNATCH_DPS
    )
    if not (is_sudden and is_held):
        return None
    return Shock(float(rise.time_s[before]), seen_s, is_level(hold.acc_g))


def _jumps_g(acc_g: np.ndarray) -> np.ndarray:
    steps_g = acc_g[1:] - acc_g[:-1]
    return np.sqrt((steps_g * steps_g).sum(axis=1))
