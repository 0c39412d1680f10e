"""A shot's path on the target, for its replay and its time in the ten."""

from dataclasses import dataclass

import numpy as np

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.cutting import AFTER_S, CutShot, last_clean_s
from quietmark.shot.measuring.features import GRID_HZ
from quietmark.shot.measuring.landing import carried_on
from quietmark.shot.measuring.shot import Shot

LONGEST_S = 5.0
# An IMU is followed at least until it is this many times as far out as in its last second.
_FOLLOWED_OVER_HOLD = 2.0


@dataclass(frozen=True)
class Trace:
    """Complex places in degrees, on the grid."""

    places_deg: np.ndarray
    fired: int  # the position of the firing moment
    centre_deg: complex  # of the hold
    is_on_target: bool  # if not, it is drawn as if the hold had been centred

    @property
    def last_second_deg(self) -> np.ndarray:
        return self.places_deg[max(self.fired - GRID_HZ, 0) : self.fired + 1]


def trace_of(
    cut: CutShot, shot: Shot, discipline: Discipline, pointed_deg: complex | None
) -> Trace | None:
    """`pointed_deg` is where an aim trace is at firing. An IMU's is placed by its impact."""
    window, landing, impact = cut.approach, shot.landing, shot.impact
    if window is None or landing is None:
        return None
    end_s = last_clean_s(cut.fired_s, window.motion.sensor)
    before_s, after_s = np.abs(window.motion.time_s[[0, -1]] - end_s) + 1e-4
    fired = int(min(before_s, LONGEST_S) * GRID_HZ)
    steps = np.arange(-fired, int(min(after_s, AFTER_S) * GRID_HZ) + 1)
    places = window.points_deg(end_s + steps / GRID_HZ)
    offset = complex(*landing.offset_deg)
    places += offset - carried_on(places[fired::-1], discipline.lead_s)[0]
    if window.motion.sensor == "IMU":
        places, fired = _while_aiming(places, fired, discipline.hold_deg)

    if impact and pointed_deg is not None:
        centre = pointed_deg - complex(places[fired])
    elif impact and impact.x_mm is not None and impact.y_mm is not None:
        centre = complex(*discipline.to_deg([impact.x_mm, impact.y_mm])) - offset
    else:
        return Trace(places, fired, 0j, is_on_target=False)
    return Trace(places + centre, fired, centre, is_on_target=True)


def _while_aiming(places: np.ndarray, fired: int, hold_deg: float) -> tuple[np.ndarray, int]:
    """Without the raising and the recoil, which an optical trainer does not see either."""
    away_deg = np.abs(places)
    held_deg = away_deg[max(fired - GRID_HZ, 0) : fired + 1].max()
    is_coming = away_deg[:fired] > max(hold_deg, _FOLLOWED_OVER_HOLD * held_deg)
    first = int(np.flatnonzero(is_coming).max(initial=-1)) + 1
    is_kicked = away_deg[fired:] > _FOLLOWED_OVER_HOLD * held_deg
    end = fired + int(np.flatnonzero(is_kicked).min(initial=len(places)))
    return places[first:end], fired - first
