"""Where a shot would have landed from a centred hold. It needs no model and no impact.

1. The hold's centre is the mean place of the barrel over the last 3 s. Later moments weigh more,
   and far swings and the approach weigh less.
2. The shot leaves from where the barrel points at firing, carried on by its velocity for the
   discipline's lead. Optical trainers score in the same way.
3. In the last 250 ms the barrel moves on, as it did all through the hold. Only what it moves beyond
   that hold's usual 250 ms is put down to the release.
4. Sights are set to where a shooter's sway usually ends, so the mean of the earlier shots' sway is
   taken off. A habit in the release is a fault, and stays.

Places are complex numbers in degrees: to the right, and up.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.cutting import BEFORE_S, HABIT_SHOTS
from quietmark.shot.measuring.features import GRID_HZ
from quietmark.shot.measuring.shot import Landing
from quietmark.shot.measuring.windows import Window

RELEASE_S = 0.25
SHORTEST_HOLD_S = 0.6
# A moment this long ago weighs 1/e in the centre, and one this many hold radii away weighs half.
_MEMORY_S, _REACH_RADII = 1.0, 2.0
_VELOCITY_STEPS = 2
_RELEASE_STEPS = round(RELEASE_S * GRID_HZ)
_SWAY_STEPS = 2 * GRID_HZ
# The median keeps the approach out, and this makes it the root mean square of an ordinary sway.
_RMS_OVER_MEDIAN = 1.2
# The habit counts as if this many shots had shown none.
_HABIT_PRIOR_SHOTS = 8
# Until there are enough shots, the standard leans on the holds: shots land this many of their
# median radii out, and that counts as this many shots.
_LANDING_OVER_HOLD, _STANDARD_PRIOR_SHOTS = 1.4, 10


@dataclass(frozen=True)
class Departure:
    """How one shot left its hold."""

    sway_deg: complex  # from the hold's centre
    release_deg: complex
    hold_radius_deg: float


def departure_of(window: Window, end_s: float, lead_s: float) -> Departure | None:
    """None where less than `SHORTEST_HOLD_S` of motion leads up to `end_s`."""
    held_s = min(end_s - window.motion.time_s[0], BEFORE_S)
    if held_s < SHORTEST_HOLD_S:
        return None
    ages_s = np.arange(int(held_s * GRID_HZ + 1e-3)) / GRID_HZ
    places = window.points_deg(end_s - ages_s)
    places -= _centre(places, ages_s)
    carried = carried_on(places, lead_s)
    steps = (carried[:-_RELEASE_STEPS] - places[_RELEASE_STEPS:-_VELOCITY_STEPS])[:_SWAY_STEPS]
    usual_step_deg = _RMS_OVER_MEDIAN * np.median(np.abs(steps[_RELEASE_STEPS:]))
    last_step = complex(steps[0])
    beyond_usual = max(abs(last_step) - usual_step_deg, 0)
    release = last_step * beyond_usual / abs(last_step) if beyond_usual else 0j
    radius_deg = float(np.median(np.abs(places[:_SWAY_STEPS])))
    return Departure(complex(carried[0] - release), complex(release), radius_deg)


def carried_on(places: np.ndarray, lead_s: float) -> np.ndarray:
    """Where a shot would go from each of these places, which are on the grid, newest first."""
    now, before = places[:-_VELOCITY_STEPS], places[_VELOCITY_STEPS:]
    return now + (now - before) * lead_s * GRID_HZ / _VELOCITY_STEPS


def _centre(places: np.ndarray, ages_s: np.ndarray) -> complex:
    centre = places[:GRID_HZ].mean()
    reach_deg = _REACH_RADII * np.abs(places[:GRID_HZ] - centre).mean() + 1e-9
    recency = np.exp(-ages_s / _MEMORY_S)
    for _ in range(2):
        weights = recency / (1 + (np.abs(places - centre) / reach_deg) ** 2)
        centre = (places * weights).sum() / weights.sum()
    return complex(centre)


class LandingEstimator:
    """One shooter's shots, in their order. It reads only the past, so a stream equals a file."""

    def __init__(self, discipline: Discipline) -> None:
        self._discipline = discipline
        self._earlier: deque[Departure] = deque(maxlen=HABIT_SHOTS)
        self._distances_deg: deque[float] = deque(maxlen=HABIT_SHOTS)

    def add(self, departure: Departure) -> Landing:
        earlier, discipline = self._earlier, self._discipline
        habit = sum(each.sway_deg for each in earlier) / (len(earlier) + _HABIT_PRIOR_SHOTS)
        offset = departure.sway_deg - habit + departure.release_deg
        earlier.append(departure)
        prior_deg = _LANDING_OVER_HOLD * sum(e.hold_radius_deg for e in earlier) / len(earlier)
        usual_deg = (sum(self._distances_deg) + _STANDARD_PRIOR_SHOTS * prior_deg) / (
            len(self._distances_deg) + _STANDARD_PRIOR_SHOTS
        )
        self._distances_deg.append(abs(offset))
        landing = Landing(
            offset_deg=_pair(offset, 5),
            release_deg=_pair(departure.release_deg, 5),
            usual_deg=round(usual_deg, 5),
        )
        if discipline.mm_per_deg is not None:
            place_mm = offset * discipline.mm_per_deg
            landing.x_mm, landing.y_mm = _pair(place_mm, 2)
            if discipline.has_rings:
                landing.score = float(discipline.score(abs(place_mm)))
        return landing


def _pair(place: complex, digits: int) -> tuple[float, float]:
    return round(place.real, digits) + 0.0, round(place.imag, digits) + 0.0
