"""Each impact's score and miss, once the scores and places are seen to fit the discipline."""

import numpy as np
import pandas as pd

from quietmark.errors import Refusal
from quietmark.shot.disciplines import Discipline, known_disciplines
from quietmark.shot.measuring.shot import Impact

# A place is written to a tenth of a millimetre at worst, and a scanner finds it to about this.
_PLACE_ERROR_MM = 0.3
_SAME_PLACE_MM = 0.002


def scored(impacts: pd.DataFrame, discipline: Discipline) -> pd.DataFrame:
    """With `miss_deg`, and with `score` and `inner_ten` from the place where they are missing."""
    radius_mm, given = _radii_and_scores(impacts)
    impacts = impacts.assign(
        is_match=impacts.get("is_match", True),
        is_entered=impacts.get("is_entered", False),
        inner_ten=impacts.get("inner_ten", np.nan),
    )
    if not discipline.has_rings:
        return impacts.assign(miss_deg=discipline.to_deg(radius_mm))
    is_placed = np.isfinite(radius_mm)
    by_place = np.where(is_placed, discipline.score(radius_mm), np.nan)
    radius_mm = np.where(is_placed, radius_mm, discipline.radius_mm(given))
    # A whole ten without a place may or may not be an inner ten.
    is_told = is_placed | (given % 1 > 0).any() | (given < discipline.top_score)
    if discipline.inner_ten_mm is not None:
        is_inner = np.where(is_told, radius_mm <= discipline.inner_ten_mm + 1e-9, np.nan)
        impacts["inner_ten"] = impacts["inner_ten"].where(impacts["inner_ten"].notna(), is_inner)
    return impacts.assign(
        score=np.where(np.isnan(given), by_place, given), miss_deg=discipline.to_deg(radius_mm)
    )


def to_impacts(impacts: pd.DataFrame, discipline: Discipline) -> list[Impact | None]:
    """For each row that `scored` gave; None for one with neither a place nor a score."""

    def impact(x_mm: float, y_mm: float, score: float, miss_deg: float, inner: float) -> Impact:
        is_placed = np.isfinite(x_mm + y_mm)
        return Impact(
            x_mm=round(x_mm, 3) if is_placed else None,
            y_mm=round(y_mm, 3) if is_placed else None,
            score=None if np.isnan(score) else score,
            shot_angle_deg=round(2 * miss_deg, 5),
            good=miss_deg <= discipline.good_deg if discipline.has_rings else None,
            inner_ten=None if np.isnan(inner) else bool(inner),
        )

    rows = impacts[["x_mm", "y_mm", "score", "miss_deg", "inner_ten"]].to_numpy(float).tolist()
    return [None if np.isnan(row[3]) else impact(*row) for row in rows]


def upright(impacts: pd.DataFrame, own_mm: np.ndarray) -> pd.DataFrame:
    """With the places put right that are a SCATT file's own, upside down.

    Quietmark 0.1 read them so, and they live on in the labels and tables that it wrote.
    """
    places_mm = impacts[["x_mm", "y_mm"]].to_numpy(float)

    def among(candidates_mm: np.ndarray) -> np.ndarray:
        return (np.abs(places_mm[:, None] - candidates_mm) < _SAME_PLACE_MM).all(axis=2).any(axis=1)

    is_mirrored, is_own = among(own_mm * [1, -1]), among(own_mm)
    if is_mirrored.sum() <= is_own.sum():
        return impacts
    return impacts.assign(y_mm=np.where(is_mirrored, 0 - places_mm[:, 1], places_mm[:, 1]))


def fitting_disciplines(impacts: pd.DataFrame) -> list[Discipline]:
    """Those whose targets could have given nearly all of these scores."""
    measured = _radii_and_scores(impacts)
    return [each for each in known_disciplines().values() if _misfit(*measured, each) <= 0.1]


def check_fit(impacts: pd.DataFrame, discipline: Discipline) -> None:
    if not discipline.has_rings:
        return
    radius_mm, given = _radii_and_scores(impacts)
    own = _misfit(radius_mm, given, discipline)
    fitting = [
        each.name
        for each in fitting_disciplines(impacts)
        if _misfit(radius_mm, given, each) <= own - 0.2
    ]
    if own <= 0.5 and not fitting:
        return
    what = "their places on " if np.isfinite(radius_mm).any() else ""
    remedy = (
        f"They fit {' or '.join(fitting)}: say so with --discipline."
        if fitting
        else "Check --discipline, and that x and y are millimetres from the centre."
    )
    cause = f"The impacts' scores do not fit {what}the target of {discipline.name}."
    raise Refusal(f"{cause} {remedy}", needs=["discipline"])


def _radii_and_scores(impacts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    x_mm, y_mm, scores = impacts[["x_mm", "y_mm", "score"]].to_numpy(float).T
    return np.hypot(x_mm, y_mm), scores


def _misfit(radius_mm: np.ndarray, given: np.ndarray, discipline: Discipline) -> float:
    """The share of the given scores that this target could not have given."""
    radius_mm, given = radius_mm[np.isfinite(given)], given[np.isfinite(given)]
    has_tenths = bool((given % 1 > 0).any())
    if has_tenths and discipline.score_step == 1:
        return 1.0
    placed = np.isfinite(radius_mm)
    if not placed.any():
        return float((given > discipline.score(0)).any())
    highest = discipline.score(np.maximum(radius_mm[placed] - _PLACE_ERROR_MM, 0))
    lowest = discipline.score(radius_mm[placed] + _PLACE_ERROR_MM)
    lowest = lowest if has_tenths else np.floor(lowest)
    return float(np.mean((given[placed] < lowest - 0.11) | (given[placed] > highest + 0.11)))
