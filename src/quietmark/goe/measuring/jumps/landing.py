"""What follows the landing: a fall, a hand on the ice, and how long the free leg stays up."""

import numpy as np

from quietmark.goe.measuring.jumps.body import Body, span
from quietmark.goe.measuring.jumps.marks import Marks
from quietmark.goe.measuring.jumps.readings import Estimate, Readings
from quietmark.goe.measuring.skeletons import ANKLES, HIPS, TOES, WRISTS

FIELDS = ("fall", "hand_down", "landing_held_s")
WATCHED_S, LONGEST_HOLD_S = 1.2, 1.4
_LEAST_SEEN_S = 0.6
# Shares of the body's length.
_FALLEN_HIPS, _UPRIGHT_HIPS = 0.2, 0.3
_HAND_DOWN, _HAND_UP = 0.1, 0.22
_FEET_APART = 0.25
_HOLD_ERROR_S = 0.4


def measure_landing(body: Body, marks: Marks, slow_motion: float, is_followed: bool) -> Readings:
    """`is_followed` says that another jump takes off from this landing."""
    if is_followed:
        held = "The next jump of the combination takes off from this landing."
        return {"fall": False, "hand_down": held, "landing_held_s": held}
    flight = body.between(marks.takeoff_s, marks.landing_s)
    after = body.between(marks.landing_s, marks.landing_s + LONGEST_HOLD_S * slow_motion)
    since_s = (after.time_s - marks.landing_s) / slow_motion
    gaps_s = np.diff(since_s, prepend=0)
    if len(flight) < 3 or len(after) < 5 or gaps_s[gaps_s < 0.2].sum() < _LEAST_SEEN_S:
        return dict.fromkeys(FIELDS, "The skater was seen too briefly after the landing.")
    length_px = float(np.median(flight.length_px))
    ice_px = after.points_px[:, ANKLES + TOES, 1].max(axis=1)
    watched = since_s <= WATCHED_S
    hips = _lowest_held((ice_px - after.middle_px(HIPS)[:, 1]) / length_px, since_s, watched)
    wrist_px = after.pair_px(WRISTS)[..., 1].max(axis=1)
    hand = _lowest_held((ice_px - wrist_px) / length_px, since_s, watched)
    fall = _below(hips, _FALLEN_HIPS, _UPRIGHT_HIPS, "The hips come low, but not clearly down.")
    ankles = after.pair_px(ANKLES)
    apart = span(ankles[:, 0] - ankles[:, 1]) / length_px
    return {
        "fall": fall,
        "hand_down": _below(hand, _HAND_DOWN, _HAND_UP, "A hand comes low, but may not touch."),
        "landing_held_s": "The skater fell." if fall is True else _held(apart, since_s),
    }


def _running_median(values: np.ndarray, time_s: np.ndarray) -> np.ndarray:
    """Over a fifth of a second, so that a stray frame decides nothing."""
    starts, ends = np.searchsorted(time_s, [time_s - 0.1, time_s + 0.1])
    return np.array([np.median(values[start:end]) for start, end in zip(starts, ends, strict=True)])


def _lowest_held(heights: np.ndarray, time_s: np.ndarray, watched: np.ndarray) -> float:
    return float(_running_median(heights, time_s)[watched].min())


def _below(height: float, surely_below: float, surely_above: float, doubt: str) -> bool | str:
    if surely_below <= height <= surely_above:
        return doubt
    return height < surely_below


def _held(apart: np.ndarray, since_s: np.ndarray) -> Estimate | str:
    """Until the feet, once apart, come together again."""
    is_apart = _running_median(apart, since_s) > _FEET_APART
    if not is_apart.any():
        return "The free leg was not seen to stretch: it may be hidden behind the other."
    together = np.flatnonzero(~is_apart & np.maximum.accumulate(is_apart))
    if len(together):
        return Estimate(float(since_s[together[0]]), _HOLD_ERROR_S)
    if since_s[-1] < LONGEST_HOLD_S - 0.1:
        return "The landing was still held when the skater was last seen."
    return Estimate(LONGEST_HOLD_S, _HOLD_ERROR_S)
