"""A flight's two ends, from the finder or by hand, with how far each may be off."""

from dataclasses import dataclass

import numpy as np

from quietmark.goe.measuring.jumps.body import Body
from quietmark.goe.measuring.jumps.network import Sighting

# Real seconds. With the terms below, it covers nine marks in ten on real jumps.
_LEAST_ERROR_S = 0.04


@dataclass(frozen=True)
class Marks:
    """In seconds of the clip."""

    takeoff_s: float
    landing_s: float
    takeoff_error_s: float
    landing_error_s: float
    by_hand: bool
    sighting: Sighting | None  # what the network makes of this flight

    @classmethod
    def found(cls, sighting: Sighting, body: Body) -> "Marks":
        doubt_s = _LEAST_ERROR_S * (1 + 2 * (1 - sighting.confidence)) * sighting.viewed_at

        def error_s(mark_s: float) -> float:
            unseen_s = _gap_around(body.time_s, mark_s) / 2
            return float(np.linalg.norm([doubt_s, 2 * sighting.disagreement_s, unseen_s]))

        takeoff_s, landing_s = sighting.takeoff_s, sighting.landing_s
        return cls(takeoff_s, landing_s, error_s(takeoff_s), error_s(landing_s), False, sighting)

    @property
    def duration_s(self) -> float:
        return self.landing_s - self.takeoff_s

    @property
    def duration_error_s(self) -> float:
        if self.by_hand:  # each is a bound, not a spread
            return self.takeoff_error_s + self.landing_error_s
        return float(np.hypot(self.takeoff_error_s, self.landing_error_s))


def _gap_around(time_s: np.ndarray, mark_s: float) -> float:
    """Between the frames on either side. Beyond the ends, it is that to a mirrored frame."""
    after = int(np.searchsorted(time_s, mark_s))
    if 0 < after < len(time_s):
        return float(time_s[after] - time_s[after - 1])
    return 2 * float(np.abs(time_s[[0, -1]] - mark_s).min())
