"""Why a shot lost its points, and what a run of shots lost to each cause.

A shot's miss is shared out by asking what would have mended it. `aim` has what a centred hold would
have saved, `release` has what an ordinary release would then have saved, and `hold` has the rest.
"""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.remedies import direction_of, remedy_for
from quietmark.shot.measuring.shot import CAUSES, Cause, Impact, Shot

# A shot is poor when it lands this many times as far out as the shooter's do on average. An
# estimate from motion has the lower limit, as it shows only a part of each miss.
POOR_IMPACT, POOR_LANDING = 1.4, 1.25
# No shot within this share of a good shot's radius is poor, whoever fired it.
_NEVER_POOR = 0.5
FEWEST_FOR_STANDARD = 5


class Losses(BaseModel):
    """The points that some shots lost. The causes and `unexplained` sum to `points`."""

    basis: str  # "impacts", or "motion" for the scores from a centred hold
    points: float
    aim: float | None  # the motion alone does not show it
    hold: float
    release: float
    unexplained: float  # of impacts without a judged motion


def usual_miss_deg(impacts: Sequence[Impact], discipline: Discipline) -> float | None:
    """The shooter's standard. Places count from the group's centre, as sights are no skill."""
    places_mm = np.array([complex(i.x_mm, i.y_mm or 0) for i in impacts if i.x_mm is not None])
    if len(places_mm) >= FEWEST_FOR_STANDARD:
        return float(discipline.to_deg(np.abs(places_mm - places_mm.mean()).mean()))
    if len(impacts) >= FEWEST_FOR_STANDARD:
        return sum(impact.shot_angle_deg for impact in impacts) / len(impacts) / 2
    return None


def best_score(impacts: Sequence[Impact], discipline: Discipline) -> float | None:
    """What a shot could have scored: 10 where the rings were counted whole, or else 10.9."""
    if not discipline.has_rings:
        return None
    is_whole = impacts and all((impact.score or 0) % 1 == 0 for impact in impacts)
    return discipline.top_score if is_whole else float(discipline.score(0))


def with_cause(
    shot: Shot, discipline: Discipline, best: float | None, usual_deg: float | None = None
) -> Shot:
    """Judged by its impact against `usual_deg`, or else by its motion against the shots before."""
    impact, landing = shot.impact, shot.landing
    parts: dict[Cause, complex | None] = {}
    if landing:
        offset, release = complex(*landing.offset_deg), complex(*landing.release_deg)
        parts = {"hold": offset - release, "release": release}
    if impact:
        score, miss_deg, place = impact.score, impact.shot_angle_deg / 2, _place(impact, discipline)
        parts["aim"] = place - offset if landing and place is not None else None
    elif landing:
        score, miss_deg, place, usual_deg = landing.score, abs(offset), offset, None
    else:
        return shot
    if usual_deg is None and landing:
        usual_deg = landing.usual_deg
    lost = None if score is None or best is None else round(max(best - score, 0), 1)
    shares = _shares(miss_deg, offset, release) if landing else None
    poor = cause = direction = None
    if usual_deg is not None:
        over_usual = POOR_IMPACT if impact else POOR_LANDING
        limit_deg = max(over_usual * usual_deg, _NEVER_POOR * discipline.good_deg)
        poor = miss_deg > limit_deg and lost != 0
    if poor:
        cause = max(shares, key=shares.__getitem__) if shares else None
        towards = parts[cause] if cause else place
        direction = None if towards is None else direction_of(towards)
    verdict = {"poor": poor, "cause": cause, "direction": direction, "cause_shares": shares}
    remedy = remedy_for(cause, direction) if cause else None
    return shot.model_copy(update=verdict | {"remedy": remedy, "points_lost": lost})


def _place(impact: Impact, discipline: Discipline) -> complex | None:
    if impact.x_mm is None or impact.y_mm is None:
        return None
    return complex(*discipline.to_deg([impact.x_mm, impact.y_mm]))


def _shares(miss_deg: float, offset: complex, release: complex) -> dict[Cause, float]:
    """A part that happened to help has no share."""
    # Below this, the two differ only by their rounding.
    aim = 1 - abs(offset) / miss_deg if miss_deg > abs(offset) + 1e-5 else 0.0
    of_release = max(1 - abs(offset - release) / abs(offset), 0) if offset else 0.0
    aim, release_share = round(aim, 3), round((1 - round(aim, 3)) * of_release, 3)
    return {"aim": aim, "hold": round(1 - aim - release_share, 3) + 0.0, "release": release_share}


def losses_of(shots: Sequence[Shot], points: float | None = None) -> Losses | None:
    """`points` is what all the impacts lost. Without it, the motion's own scores count."""
    judged = [shot for shot in _judged(shots) if shot.points_lost is not None]
    if not judged:
        return None
    explained = sum(shot.points_lost or 0 for shot in judged)
    total = explained if points is None else points
    aim, hold, release = _in_tenths(_summed(judged))
    return Losses(
        basis="motion" if points is None else "impacts",
        points=round(total, 1),
        aim=None if points is None else aim,
        hold=hold,
        release=release,
        unexplained=round(total - explained, 1) + 0.0,
    )


def main_cause(shots: Sequence[Shot]) -> Cause | None:
    """The one that cost the most points, or without scores, the most distance from the centre."""
    sums = _summed(_judged(shots))
    return CAUSES[int(sums.argmax())] if sums.any() else None


def _judged(shots: Sequence[Shot]) -> list[Shot]:
    """An estimate from motion is never added to real scores."""
    has_impacts = any(shot.impact for shot in shots)
    return [shot for shot in shots if shot.cause_shares and (shot.impact or not has_impacts)]


def _summed(shots: Sequence[Shot]) -> np.ndarray:
    sums = np.zeros(len(CAUSES))
    for shot in shots:
        assert shot.cause_shares and shot.landing
        miss_deg = (
            shot.impact.shot_angle_deg / 2 if shot.impact else math.hypot(*shot.landing.offset_deg)
        )
        cost = miss_deg if shot.points_lost is None else shot.points_lost
        sums += [cost * shot.cause_shares[cause] for cause in CAUSES]
    return sums


def _in_tenths(points: np.ndarray) -> list[float]:
    """Rounded so that they keep their sum: the largest remainders are rounded up."""
    tenths = np.floor(10 * points + 1e-9)
    spare = round(10 * points.sum() - tenths.sum())
    tenths[np.argsort(tenths - 10 * points, kind="stable")[:spare]] += 1
    return (tenths / 10).tolist()
