"""Counts the shoulders' turns, although left and right are swapped in some frames."""

import numpy as np

from quietmark.goe.measuring.jumps.body import Body
from quietmark.goe.measuring.jumps.marks import Marks
from quietmark.goe.measuring.jumps.readings import Estimate

FASTEST_RPS = 7.0
_FEWEST_FRAMES = 6
_LEAST_STEADINESS = 0.6
_SPIN_WINDOW_S, _SPIN_RPS = 1.0, 1.6
_UNCLEAR = "The shoulders were not seen clearly enough in the air to count their turns."


def count_revolutions(body: Body, marks: Marks) -> Estimate | str:
    """First the steady rate that fits the whole flight, then what the ends add to it.

    Adding up each frame's step instead would gain or lose a turn at every swap.
    """
    flight = body.between(marks.takeoff_s, marks.landing_s)
    ends_s = np.array([marks.takeoff_s, marks.landing_s])
    gaps_s = np.diff(np.r_[ends_s[0], flight.time_s, ends_s[1]])
    if len(flight) < _FEWEST_FRAMES or gaps_s.max() > 0.4 * marks.duration_s:
        return _UNCLEAR
    # No jump has five turns, and faster than half a turn a frame cannot be told from slower.
    fastest_hz = min(5 / marks.duration_s, 0.5 / float(np.median(gaps_s)))
    rate_hz, steadiness = _steady_rate(flight, fastest_hz)
    # A few frames of noise fit some rate by chance.
    if steadiness < max(_LEAST_STEADINESS, min(np.sqrt(5 / len(flight)), 0.85)):
        return _UNCLEAR
    # A blurred skater may be drawn facing the camera throughout, which reads as no turn at all.
    if abs(rate_hz) * marks.duration_s < 0.5 and steadiness < 0.9:
        return _UNCLEAR
    margin_s = 0.1 * marks.duration_s
    around = body.between(marks.takeoff_s - margin_s, marks.landing_s + margin_s)
    ahead = around.heading * np.exp(-2j * np.pi * rate_hz * (around.time_s - marks.takeoff_s))
    moments_s = np.linspace(marks.takeoff_s, marks.landing_s, 9)
    nearness = np.exp(-0.5 * ((moments_s[:, None] - around.time_s) / margin_s) ** 2)
    turns_ahead = np.unwrap(np.angle(nearness @ ahead)) / (2 * np.pi)
    revolutions = abs(rate_hz * marks.duration_s + turns_ahead[-1] - turns_ahead[0])
    from_marks = 0.8 * abs(rate_hz) * marks.duration_error_s
    return Estimate(revolutions, float(np.hypot(from_marks, 0.2 + 0.6 * (1 - steadiness))))


def hardly_turns(revolutions: float | None) -> bool:
    """As in a waltz jump or a hop."""
    return revolutions is not None and revolutions < 0.45


def is_part_of_a_spin(body: Body, takeoff_s: float, landing_s: float, slow_motion: float) -> bool:
    """Whether the skater turns fast for a whole second on the ice, just before or just after."""
    window_s = _SPIN_WINDOW_S * slow_motion
    before = body.between(takeoff_s - 1.2 * window_s, takeoff_s - 0.2 * window_s)
    after = body.between(landing_s + 0.2 * window_s, landing_s + 1.2 * window_s)
    for side in (before, after):
        if len(side) >= 2 * _FEWEST_FRAMES and np.ptp(side.time_s) > 0.8 * window_s:
            rate_hz, steadiness = _steady_rate(side, FASTEST_RPS / slow_motion)
            if steadiness > _LEAST_STEADINESS and abs(rate_hz) * slow_motion > _SPIN_RPS:
                return True
    return False


def _steady_rate(body: Body, fastest_hz: float) -> tuple[float, float]:
    """Turns for each second of the clip, signed, and from 0 to 1 how well that rate fits."""
    rates_hz = np.linspace(-fastest_hz, fastest_hz, 281)
    unwound = np.exp(-2j * np.pi * np.outer(rates_hz, body.time_s - body.time_s[0]))
    fits = np.abs(unwound @ body.heading) / len(body)
    return float(rates_hz[fits.argmax()]), float(fits.max())
