"""The parabola of a flight. Its curvature is gravity, which gives the picture's scale."""

from dataclasses import dataclass

import numpy as np

from quietmark.goe.measuring.flight import GRAVITY_MS2
from quietmark.goe.measuring.jumps.body import TYPICAL_LENGTH_M, Body, body_of
from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.measuring.skeletons import Skeletons

_FEWEST_FRAMES = 5
_CURVE_MARGIN = 0.6  # of the flight's duration, on either side


@dataclass(frozen=True)
class Parabola:
    """The body's centre, upwards in the picture, against the clip's seconds from `middle_s`."""

    middle_s: float
    coefficients: np.ndarray  # highest power first
    relative_error: float  # of the curvature: one standard deviation
    length_px: float  # the body's, in the air
    camera_is_known: bool

    @property
    def gravity_px_s2(self) -> float:
        return -2 * float(self.coefficients[0])

    @property
    def apparent_slow_motion(self) -> float:
        """That at which a body of typical size would fall like this."""
        expected_px_s2 = GRAVITY_MS2 * self.length_px / TYPICAL_LENGTH_M
        return float(np.sqrt(expected_px_s2 / self.gravity_px_s2))

    def metres_per_px(self, slow_motion: float) -> float:
        return GRAVITY_MS2 / (self.gravity_px_s2 * slow_motion**2)

    def up_px(self, time_s: np.ndarray) -> np.ndarray:
        return np.polyval(self.coefficients, time_s - self.middle_s)


@dataclass(frozen=True)
class FlightCurve:
    """For a plot. The rise is above the line from take-off to landing."""

    time_s: np.ndarray  # on the clip's clock, from a little before the flight to a little after
    rise_m: np.ndarray
    parabola_m: np.ndarray  # NaN outside the flight


def shows_a_curve(body: Body, takeoff_s: float, landing_s: float) -> bool:
    """Whether enough of the flight was seen to fit one."""
    time_s = body.between(takeoff_s, landing_s).time_s
    return len(time_s) >= _FEWEST_FRAMES and np.ptp(time_s) >= 0.55 * (landing_s - takeoff_s)


def fit_parabola(body: Body, takeoff_s: float, landing_s: float) -> Parabola | None:
    """None where too little of the flight was seen, or the body does not fall."""
    if not shows_a_curve(body, takeoff_s, landing_s):
        return None
    flight = body.between(takeoff_s, landing_s)
    middle_s = (takeoff_s + landing_s) / 2
    coefficients, errors = robust_polynomial(flight.time_s - middle_s, -flight.centre_px[:, 1], 2)
    if coefficients[0] >= 0:
        return None
    length_px = float(np.quantile(flight.length_px, 0.6))
    relative_error = float(errors[0] / -coefficients[0])
    camera_is_known = bool(flight.camera_is_known.mean() >= 0.8)
    return Parabola(middle_s, coefficients, relative_error, length_px, camera_is_known)


def robust_polynomial(x: np.ndarray, y: np.ndarray, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients, highest power first, and their standard errors. Stray points count little."""
    powers, weights = np.vander(x, degree + 1), np.ones(len(x))
    for _ in range(4):
        inverse = np.linalg.pinv(powers.T @ (powers * weights[:, None]))
        coefficients = inverse @ (powers.T @ (weights * y))
        misses = y - powers @ coefficients
        spread = 1.48 * np.median(np.abs(misses)) + 1e-9
        weights = 1 / (1 + (misses / (2.5 * spread)) ** 2)
    variance = np.sum(weights * misses**2) / max(weights.sum() - degree - 1, 1)
    return coefficients, np.sqrt(variance * np.diag(inverse))


def flight_curve(skeletons: Skeletons, jump: Jump) -> FlightCurve | None:
    """None where the flight was not seen.

    Gravity gives the metres, so the parabola peaks at the jump's height. For a jump without a
    height, they are those of a body of typical size.
    """
    duration_s = jump.landing_s - jump.takeoff_s
    margin_s = _CURVE_MARGIN * duration_s
    body = body_of(skeletons.between(jump.takeoff_s - margin_s, jump.landing_s + margin_s))
    parabola = fit_parabola(body, jump.takeoff_s, jump.landing_s)
    if parabola is None:
        return None
    slow_motion = parabola.apparent_slow_motion
    if jump.air_time_s is not None:
        slow_motion = duration_s / jump.air_time_s
    scale = parabola.metres_per_px(slow_motion)
    start_px, end_px = parabola.up_px(np.array([jump.takeoff_s, jump.landing_s]))
    share = (body.time_s - jump.takeoff_s) / duration_s
    level_px = start_px + share * (end_px - start_px)
    fitted_px = np.where((share >= 0) & (share <= 1), parabola.up_px(body.time_s), np.nan)
    rise_px = -body.centre_px[:, 1] - level_px
    return FlightCurve(body.time_s, rise_px * scale, (fitted_px - level_px) * scale)
