"""What the shooter is told after a series: accuracy, precision, aiming error and trend."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel

from quietmark.core.analysis import Sentence
from quietmark.core.model import Source
from quietmark.shot.measuring.feedback import Shot
from quietmark.shot.measuring.preparation import Prepared

SIGNIFICANCE = 0.05
FEWEST_FOR_TREND = 8
_DIRECTIONS = ("high", "high right", "right", "low right", "low", "low left", "left", "high left")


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


class Trend(BaseModel):
    direction: Literal["rising", "falling", "none"]
    p_value: float


class Series(BaseModel):
    """One recording's shots, less its sighters unless it has nothing else."""

    discipline: str
    distance_m: float | None
    sensor: str
    data: Source
    shots: int
    trigger_errors: int
    movement_errors: int
    mean_score: float | None
    group: Group | None
    hold_radius_trend: Trend | None
    score_trend: Trend | None
    remarks: list[Sentence]


def counted_impacts(prepared: Prepared) -> np.ndarray:
    """The rows of the impacts that count. Those of no shot here may be another series'."""
    impacts, matching = prepared.impacts, prepared.matching
    rows = np.arange(len(impacts)) if matching.failed else matching.rows[matching.rows >= 0]
    if len(rows):  # a jury enters a score at a time of its own
        entered = np.flatnonzero(impacts["is_entered"].to_numpy(bool))
        rows = np.union1d(rows, entered[(rows.min() - 1 <= entered) & (entered <= rows.max() + 1)])
    rows = rows[impacts["miss_deg"].notna().to_numpy()[rows]]
    in_match = impacts["is_match"].to_numpy(bool)[rows]
    return rows[in_match] if in_match.any() else rows


def summarise(prepared: Prepared, shots: Sequence[Shot], remarks: list[str]) -> Series:
    counted = [shot for shot in shots if not shot.sighter] or shots
    rows = counted_impacts(prepared)
    impacts = prepared.impacts.iloc[rows]
    snatched = prepared.matching.rows[[bool(shot.trigger_error) for shot in shots]]
    places_mm = impacts[["x_mm", "y_mm"]].to_numpy(float)
    placed = np.isfinite(places_mm).all(axis=1)
    return Series(
        discipline=prepared.discipline.name,
        distance_m=prepared.discipline.distance_m,
        sensor=prepared.motion.sensor,
        data="simulated" if prepared.simulated else "real",
        shots=len(counted),
        trigger_errors=sum(bool(shot.trigger_error) for shot in counted),
        movement_errors=sum(bool(shot.movement_error) for shot in counted),
        mean_score=round(impacts["score"].mean(), 2) if len(impacts) else None,
        group=group_of(places_mm[placed], np.isin(rows, snatched)[placed]),
        hold_radius_trend=trend_of([shot.hold_radius_deg for shot in counted]),
        score_trend=trend_of([shot.impact.score for shot in counted if shot.impact]),
        remarks=remarks,
    )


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
        direction=_DIRECTIONS[round(math.atan2(right_mm, up_mm) / (math.pi / 4)) % 8],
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


def trend_of(values: Sequence[float | None]) -> Trend | None:
    """Mann and Kendall's test for a steady rise or fall."""
    known = np.array([value for value in values if value is not None])
    if len(known) < FEWEST_FOR_TREND:
        return None
    rises = np.triu(np.sign(known - known[:, None])).sum()
    sizes = np.r_[len(known), np.unique(known, return_counts=True)[1]]
    whole, *ties = sizes * (sizes - 1) * (2 * sizes + 5) / 18
    z = max(abs(rises) - 1, 0) / math.sqrt(max(whole - sum(ties), 1))
    p_value = math.erfc(z / math.sqrt(2))
    return Trend(
        direction="none" if p_value >= SIGNIFICANCE else "rising" if rises > 0 else "falling",
        p_value=float(f"{p_value:.3g}"),
    )


def advice(series: Series) -> list[str]:
    """The series in plain sentences."""
    if not series.shots:
        return []
    distance = f" at {series.distance_m:g} m" if series.distance_m else ""
    score = "" if series.mean_score is None else f", mean score {series.mean_score:g}"
    sentences = [
        f"{series.shots} shot(s), {series.discipline}{distance}, {series.data} {series.sensor}"
        f"{score}: {series.trigger_errors} with a trigger error, "
        f"{series.movement_errors} with too much movement."
    ]
    if group := series.group:
        sentences.append(f"Accuracy: the group's centre is {group.accuracy_mm:.1f} mm off.")
        if group.precision_mm is not None:
            sentences[-1] += (
                f" Precision: shots lie {group.precision_mm:.1f} mm from it on average, and at "
                f"most {group.extreme_spread_mm:.1f} mm apart."
            )
        offset = f"cleanly released shots centre {group.offset_mm:.1f} mm {group.direction}"
        sentences.append(
            "Testing for an aiming error takes three cleanly released shots."
            if group.p_value is None
            else f"Aiming error: {offset}, which is more than chance (p = {group.p_value:.2g}). "
            "Check the sights and the sight picture."
            if group.aiming_error
            else f"No aiming error shown: {offset}, which may be chance (p = {group.p_value:.2g})."
        )
    for trend, rising, falling in (
        (series.hold_radius_trend, "The hold widened", "The hold tightened"),
        (series.score_trend, "Scores rose", "Scores fell"),
    ):
        if trend and trend.direction != "none":
            change = rising if trend.direction == "rising" else falling
            sentences.append(f"{change} across the series (p = {trend.p_value:.2g}).")
    return sentences
