"""One file's shots, with or without a trace, before they are summed up."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.causes import best_score, usual_miss_deg, with_cause
from quietmark.shot.measuring.shot import Impact, Shot
from quietmark.shot.measuring.traces import Trace

TARGET_ALONE = "target"


@dataclass(frozen=True)
class Session:
    files: Sequence[Path]
    discipline: Discipline
    sensor: str  # "IMU", "aim trace", or "target" where there is no motion
    simulated: bool
    date: datetime.date | None
    shots: Sequence[Shot]
    traces: Sequence[Trace | None]  # one for each shot
    # The match in its order, with None for a shot without an impact. It also holds the impacts that
    # count and have no shot, such as one that a jury entered.
    card: Sequence[Impact | None]
    remarks: Sequence[str]
    other_shocks_s: Sequence[float] = ()
    is_card_in_order: bool = True  # that of firing; if not, it shows no trend

    @property
    def counted(self) -> Sequence[Shot]:
        """The match shots, or the sighters where there is nothing else."""
        return [shot for shot in self.shots if not shot.sighter] or self.shots

    @property
    def impacts(self) -> list[Impact]:
        return [impact for impact in self.card if impact]

    @property
    def unit(self) -> str:
        """Lengths are shown on the target where its distance is known."""
        return "mm" if self.discipline.distance_m else "deg"

    @property
    def per_deg(self) -> float:
        return self.discipline.mm_per_deg or 1.0

    def length(self, angle_deg: float | None) -> float | None:
        digits = 1 if self.unit == "mm" else 3
        return None if angle_deg is None else round(angle_deg * self.per_deg, digits)


def judged_by_impacts(
    shots: Sequence[Shot], card: Sequence[Impact | None], discipline: Discipline, first: int = 1
) -> list[Shot]:
    """Numbered from `first`, with the causes that the whole match's impacts give."""
    impacts = [impact for impact in card if impact]
    best, usual_deg = best_score(impacts, discipline), usual_miss_deg(impacts, discipline)
    numbers, judged = {False: first, True: 1}, []
    for shot in shots:
        own = with_cause(shot, discipline, best, usual_deg) if shot.impact else shot
        judged.append(own.model_copy(update={"number": numbers[shot.sighter]}))
        numbers[shot.sighter] += 1
    return judged
