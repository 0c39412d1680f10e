"""Each impact's score and miss, once the scores and places are seen to fit the discipline."""

import numpy as np
import pandas as pd

from quietmark.errors import Refusal
from quietmark.shot.disciplines import Discipline, known_disciplines

# A place is written to a tenth of a millimetre at worst, and a scanner finds it to about this.
_PLACE_ERROR_MM = 0.3
_SAME_PLACE_MM = 0.002


def scored(impacts: pd.DataFrame, discipline: Discipline) -> pd.DataFrame:
    """With `miss_deg` and `score` from the place, where an impact has one."""
    radius_mm = np.hypot(impacts["x_mm"], impacts["y_mm"]).to_numpy()
    given = impacts["score"].to_numpy(float)
    _check_fit(radius_mm, given, discipline)
    by_place = np.where(np.isnan(radius_mm), np.nan, discipline.score(radius_mm))
    radius_mm = np.where(np.isnan(radius_mm), discipline.radius_mm(given), radius_mm)
    return impacts.assign(
        score=np.where(np.isnan(given), by_place, given),
        miss_deg=discipline.to_deg(radius_mm),
        is_match=impacts.get("is_match", True),
        is_entered=impacts.get("is_entered", False),
    )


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


def _check_fit(radius_mm: np.ndarray, given: np.ndarray, discipline: Discipline) -> None:
    disciplines = [*known_disciplines().values(), discipline]
    misfits = {each.name: _misfit(radius_mm, given, each) for each in disciplines}
    own = misfits[discipline.name]
    fitting = [name for name, misfit in misfits.items() if misfit <= min(0.1, own - 0.2)]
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
