"""The group's accuracy and precision, and whether it is a reason to move the sights."""

import math

import numpy as np
from pydantic import BaseModel

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.remedies import direction_of

SIGNIFICANCE = 0.05
FEWEST_FOR_SIGHTS = 5
# The sights are moved along an axis only where the centre is this many standard errors off.
_SURE_ERRORS = 2.0


class Group(BaseModel):
    """The impacts that have a place."""

    impacts: int
    centre_mm: tuple[float, float]
    accuracy_mm: float  # from the group's centre to the target's
    precision_mm: float | None  # the mean distance from the group's centre
    extreme_spread_mm: float | None
    # The rest leaves out snatched shots, which scatter one way whatever the aim.
    offset_mm: float
    direction: str
    p_value: float | None
    aiming_error: bool | None


class Sights(BaseModel):
    """How far to move the group. A length is 0 where the evidence for that way is too thin."""

    right_mm: float
    up_mm: float
    points: float | None  # what these shots would have gained


def group_of(places_mm: np.ndarray, snatched: np.ndarray) -> Group | None:
    if not len(places_mm):
        return None
    centre_mm = places_mm.mean(axis=0)
    points_mm = places_mm @ [1, 1j]
    has_spread = len(places_mm) > 1
    aimed_mm = places_mm if snatched.all() else places_mm[~snatched]
    right_mm, up_mm = aimed_mm.mean(axis=0)
    p_value = offset_p_value(places_mm[~snatched])
    return Group(
        impacts=len(places_mm),
        centre_mm=tuple(centre_mm.round(2)),
        accuracy_mm=round(math.hypot(*centre_mm), 2),
        precision_mm=abs(points_mm - points_mm.mean()).mean().round(2) if has_spread else None,
        extreme_spread_mm=abs(points_mm - points_mm[:, None]).max().round(2)
        if has_spread
        else None,
        offset_mm=round(math.hypot(right_mm, up_mm), 2),
        direction=direction_of(complex(right_mm, up_mm)),
        p_value=p_value,
        aiming_error=None if p_value is None else p_value < SIGNIFICANCE,
    )


def offset_p_value(places_mm: np.ndarray) -> float | None:
    """Hotelling's test that a group is centred. It holds for groups strung out in any direction."""
    count = len(places_mm)
    if count < 3:
        return None
    centre_mm = places_mm.mean(axis=0)
    # No target reads finer than 0.01 mm, which also keeps a group on one line testable.
    covariance = np.cov(places_mm.T) + 0.01**2 * np.eye(2)
    t_squared = count * centre_mm @ np.linalg.solve(covariance, centre_mm)
    return float(f"{(1 + t_squared / (count - 1)) ** (1 - count / 2):.3g}")


def sights_for(
    places_mm: np.ndarray, snatched: np.ndarray, discipline: Discipline
) -> Sights | None:
    """None unless the cleanly released shots are off by more than chance, and still were late."""
    aimed_mm = places_mm[~snatched]
    if len(aimed_mm) < FEWEST_FOR_SIGHTS or (offset_p_value(aimed_mm) or 0) >= SIGNIFICANCE:
        return None
    centre_mm = aimed_mm.mean(axis=0)
    is_sure = np.abs(centre_mm) > _SURE_ERRORS * aimed_mm.std(axis=0, ddof=1) / len(aimed_mm) ** 0.5
    # A shooter may have moved the sights during the match.
    late_mm = aimed_mm[len(aimed_mm) // 2 :].mean(axis=0)
    is_lasting = late_mm * np.sign(centre_mm) > np.abs(centre_mm) / 2
    move_mm = np.where(is_sure & is_lasting, -centre_mm, 0).round(1) + 0.0
    if not move_mm.any():
        return None
    points = None
    if discipline.has_rings:
        before, after = (
            discipline.score(np.hypot(*each.T)) for each in (places_mm, places_mm + move_mm)
        )
        if (points := round(float((after - before).sum()), 1)) <= 0:
            return None
    return Sights(right_mm=move_mm[0], up_mm=move_mm[1], points=points)
