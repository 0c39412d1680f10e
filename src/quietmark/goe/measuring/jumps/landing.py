"""What follows the landing: a fall, a hand on the ice, and how long the free leg stays up."""

import numpy as np

from quietmark.goe.measuring.jumps.body import Body
from quietmark.goe.measuring.jumps.marks import Marks
from quietmark.goe.measuring.jumps.readings import Estimate, Readings
from quietmark.goe.measuring.skeletons import ANKLES, HEELS, HIPS, TOES, WRISTS

FIELDS = ("fall", "hand_down", "landing_held_s")
WATCHED_S = 1.2
# A free foot that swings past the ice is low for less than this.
FOOT_DOWN_S = 0.3
_LEAST_SEEN_S = 0.6
# Shares of the body's length: below the first it is so, and above the second it is not.
_HIPS_DOWN, _HAND_DOWN = (0.2, 0.3), (0.1, 0.22)
_FOOT_DOWN, _FOOT_CLEARLY_UP = 0.08, 0.15
_HOLD_ERROR_S = 0.4


def measure_landing(body: Body, marks: Marks, slow_motion: float, is_followed: bool) -> Readings:
    """`is_followed` says that another jump takes off from this landing."""
    if is_followed:
        goes_on = "The next jump of the combination takes off from this landing."
        return {**dict.fromkeys(FIELDS, goes_on), "fall": False}
    flight = body.between(marks.takeoff_s, marks.landing_s)
    last_s = marks.landing_s + (WATCHED_S + FOOT_DOWN_S) * slow_motion
    after = body.between(marks.landing_s, last_s)
    after = after.rows(after.feet_are_shown)
    since_s = (after.time_s - marks.landing_s) / slow_motion
    # Only until the skater is first lost: who is lost while falling must not count as standing.
    unbroken = np.cumsum(np.diff(since_s, prepend=0) > FOOT_DOWN_S) == 0
    after, since_s = after.rows(unbroken), since_s[unbroken]
    if len(flight) < 3 or len(after) < 5 or since_s[-1] < _LEAST_SEEN_S:
        return dict.fromkeys(FIELDS, "Too little of the skater was seen after the landing.")

    length_px = float(np.median(flight.length_px))
    ice_px = after.points_px[:, ANKLES + TOES, 1].max(axis=1)

    def lowest(down_px: np.ndarray) -> float:
        heights = _running((ice_px - down_px) / length_px, since_s, -0.1, 0.1, 0.5)
        return float(heights[since_s <= WATCHED_S].min())

    hips = lowest(after.middle_px(HIPS)[:, 1])
    hand = lowest(after.pair_px(WRISTS)[..., 1].max(axis=1))
    fall = _is_below(hips, _HIPS_DOWN, "The hips come low, but not clearly to the ice.")
    feet_px = np.mean([after.pair_px(pair)[..., 1] for pair in (ANKLES, HEELS, TOES)], axis=0)
    lift = np.ptp(feet_px, axis=1) / length_px
    return {
        "fall": fall,
        "hand_down": _is_below(hand, _HAND_DOWN, "A hand comes low, but may not touch the ice."),
        "landing_held_s": "The skater fell." if fall is True else _held(lift, since_s),
    }


def _held(lift: np.ndarray, since_s: np.ndarray) -> Estimate | str:
    """Until the free foot, once clearly up, is down again."""
    # BlazePose draws a lifted foot on the ice in some frames, so the higher ones count.
    coming = _running(lift, since_s, 0, FOOT_DOWN_S, 0.8)
    up_s = since_s[(coming > _FOOT_CLEARLY_UP) & (since_s > 0.2) & (since_s < 0.7)]
    if not len(up_s):
        return "The free leg was not seen to lift: the landing was not held, or the view hides it."
    is_judged = (since_s > up_s[0]) & (since_s <= since_s[-1] - 0.7 * FOOT_DOWN_S)
    down_s = since_s[is_judged & (coming < _FOOT_DOWN)]
    if not len(down_s) and since_s[-1] < WATCHED_S:
        return "The landing was still held when the skater was last seen."
    return Estimate(float(down_s.min(initial=WATCHED_S)), _HOLD_ERROR_S)


def _running(
    values: np.ndarray, time_s: np.ndarray, from_s: float, to_s: float, quantile: float
) -> np.ndarray:
    """That quantile of the values around each moment, so that a stray frame decides nothing."""
    offsets_s = time_s - time_s[:, None]
    is_near = (offsets_s >= from_s) & (offsets_s <= to_s)
    ranked = np.sort(np.where(is_near, values, np.inf), axis=1)
    ranks = np.round(quantile * (is_near.sum(axis=1) - 1)).astype(int)
    return ranked[np.arange(len(values)), ranks]


def _is_below(height: float, limits: tuple[float, float], doubt: str) -> bool | str:
    if limits[0] <= height <= limits[1]:
        return doubt
    return height < limits[0]
