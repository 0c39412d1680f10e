"""What `quietmark gaze-study` gives back."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from pydantic import BaseModel, PrivateAttr

from quietmark.core.analysis import Answer
from quietmark.core.model import Source
from quietmark.gaze.statistics import (
    ALPHA,
    Anova,
    Contingency,
    MeanInterval,
)


class GroupMean(MeanInterval):
    role: str
    viewer: str | None = None
    block: int | None = None


class Measure(BaseModel):
    """One value for each viewing. A role's row is over its viewers' means, as in the paper."""

    name: str
    decimals: int
    viewers: list[GroupMean]
    roles: list[GroupMean]
    blocks: list[GroupMean]
    anova: Anova


class Location(BaseModel):
    """Samples at 60 Hz. Shares are of those on the skater."""

    role: str
    block: int | None
    samples: dict[str, int]
    shares: dict[str, float | None]
    elsewhere: int
    missing: int


class GazeLocation(BaseModel):
    roles: list[Location]
    blocks: list[Location]
    test: Contingency | None
    p_over_viewers: float | None
    least_p_over_viewers: float | None


class GazeStudy(Answer):
    """A part that the material cannot give is null, and `notes` says why."""

    data: Source
    viewers: int
    clips: int
    viewings: int
    judging_error: Measure | None
    fixation_count: Measure | None
    fixation_duration_ms: Measure | None
    gaze_location: GazeLocation | None
    notes: list[str]

    _draw: Callable[["GazeStudy"], str] = PrivateAttr()
    _viewings: pd.DataFrame = PrivateAttr()

    def measures(self) -> list[Measure]:
        given = (self.judging_error, self.fixation_count, self.fixation_duration_ms)
        return [found for found in given if found]

    def rows(self) -> list[dict[str, Any]]:
        rows: dict[str, dict[str, Any]] = {}
        for found in self.measures():
            for group in found.roles:
                mean = round(group.mean, found.decimals or None)
                rows.setdefault(group.role, {})[found.name] = mean
        for location in self.gaze_location.roles if self.gaze_location else []:
            rows.setdefault(location.role, {}).update(percentages(location))
        columns = dict.fromkeys(name for row in rows.values() for name in row)
        return [{"role": role} | columns | row for role, row in sorted(rows.items())]

    def remarks(self) -> list[str]:
        return [self.scope(), *self.findings(), *self.notes]

    def scope(self) -> str:
        return (
            f"{self.viewers} viewers, {self.clips} clips and {self.viewings} viewings; "
            f"{self.data} data."
        )

    def findings(self) -> list[str]:
        sentences = [_finding(found) for found in self.measures()]
        location = self.gaze_location
        if location and location.test and location.p_over_viewers is not None:
            test, least_p = location.test, location.least_p_over_viewers or 0
            sentences.append(
                f"Gaze location by role: Cramer's V = {test.cramers_v:.3f} (G({test.df}) = "
                f"{test.likelihood_ratio:.1f}, {p_text(test.p)} with samples taken as "
                f"independent). Over viewers, {p_text(location.p_over_viewers)}"
                + (
                    f"; so few viewers cannot give less than {least_p:.2g}."
                    if least_p >= ALPHA
                    else "."
                )
            )
        return sentences

    def report(self) -> str:
        return self._draw(self)

    def _table(self) -> pd.DataFrame:
        return self._viewings.assign(data=self.data)


def _finding(found: Measure) -> str:
    effects = found.anova.effects
    clear = [
        f"{e.effect} (F({e.df[0]}, {e.df[1]}) = {e.f:.2f}, {p_text(e.p)})"
        for e in effects
        if e.p < ALPHA
    ]
    if clear:
        result = f"an effect of {' and of '.join(clear)}."
    elif effects:
        result = f"no significant effect ({', '.join(e.effect for e in effects)})."
    else:
        result = "no test."
    return f"{found.name.capitalize()}: {result} {found.anova.reason or ''}".rstrip()


def percentages(location: Location) -> dict[str, float | None]:
    return {
        f"{area} %": None if share is None else round(100 * share, 1)
        for area, share in location.shares.items()
    }


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
