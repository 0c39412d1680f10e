"""A session summed up: its sheet, its group, its trends and what to work on."""

import datetime
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel

from quietmark.core.analysis import Sentence
from quietmark.core.model import Source
from quietmark.shot.measuring.causes import Losses, best_score, losses_of, main_cause
from quietmark.shot.measuring.features import GRID_HZ
from quietmark.shot.measuring.group import SIGNIFICANCE, Group, Sights, group_of, sights_for
from quietmark.shot.measuring.session import Session
from quietmark.shot.measuring.sheet import Sheet, sheet_of
from quietmark.shot.measuring.shot import Cause

FEWEST_FOR_TREND = 8
# A hold sways mostly one way when it is this many times wider that way.
_LOPSIDED = 1.25


class Trend(BaseModel):
    direction: Literal["rising", "falling", "none"]
    p_value: float


class Series(BaseModel):
    """One file's shots, less its sighters unless it has nothing else."""

    discipline: str
    distance_m: float | None
    sensor: str
    data: Source
    date: datetime.date | None = None  # where the file says it
    shots: int
    sighters: int = 0
    sheet: Sheet | None = None
    points_lost: Losses | None = None
    main_cause: Cause | None = None
    sway: Literal["sideways", "up and down", "even"] | None = None
    sight_correction: Sights | None = None
    trigger_errors: int
    movement_errors: int
    mean_score: float | None
    group: Group | None
    hold_radius_trend: Trend | None
    score_trend: Trend | None
    other_shocks_s: list[float] = []  # not counted as shots, though they may have been
    advice: list[str] = []
    remarks: list[Sentence]


def summarise(session: Session) -> Series:
    discipline, counted, impacts = session.discipline, session.counted, session.impacts
    sheet, best = sheet_of(session.card), best_score(impacts, discipline)
    # An estimate from motion stands in only where no shot has an impact.
    is_scored = sheet and best and any(shot.impact for shot in counted)
    lost = sum(max(best - (each.score or 0), 0) for each in impacts) if best and is_scored else None

    placed = [impact for impact in impacts if impact.x_mm is not None]
    places_mm = np.array([(impact.x_mm, impact.y_mm) for impact in placed])
    snatched = [shot.impact for shot in counted if shot.trigger_error]
    is_snatched = np.array([any(impact is each for each in snatched) for impact in placed], bool)
    return Series(
        discipline=discipline.name,
        distance_m=discipline.distance_m,
        sensor=session.sensor,
        data="simulated" if session.simulated else "real",
        date=session.date,
        shots=len(counted),
        sighters=sum(shot.sighter for shot in session.shots),
        sheet=sheet,
        points_lost=losses_of(counted, lost),
        main_cause=main_cause(counted),
        sway=_sway(session),
        sight_correction=sights_for(places_mm, is_snatched, discipline),
        trigger_errors=sum(bool(shot.trigger_error) for shot in counted),
        movement_errors=sum(bool(shot.movement_error) for shot in counted),
        mean_score=round(sheet.total / sheet.shots, 2) if sheet else None,
        group=group_of(places_mm, is_snatched),
        hold_radius_trend=trend_of([shot.hold_radius_deg for shot in counted]),
        score_trend=trend_of([each.score for each in impacts if session.is_card_in_order]),
        other_shocks_s=[round(time_s, 6) for time_s in session.other_shocks_s],
        remarks=list(session.remarks),
    )


def _sway(session: Session) -> Literal["sideways", "up and down", "even"] | None:
    """Over each hold's last second."""
    holds = [t.last_second_deg for t in session.traces if t and t.fired >= GRID_HZ]
    if not holds:
        return None
    wide, high = np.median([(hold.real.std(), hold.imag.std()) for hold in holds], axis=0)
    if wide > _LOPSIDED * high:
        return "sideways"
    return "up and down" if high > _LOPSIDED * wide else "even"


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
