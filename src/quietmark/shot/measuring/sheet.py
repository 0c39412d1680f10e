"""The match sheet: the total, the series of ten and the inner tens."""

from collections.abc import Sequence

from pydantic import BaseModel

from quietmark.shot.measuring.shot import Impact

SERIES_SHOTS = 10


class Sheet(BaseModel):
    """Of the match shots that have a score."""

    shots: int
    total: float
    whole_ring_total: int
    inner_tens: int | None  # None where some ten does not show whether it is one
    series_totals: list[float]
    scores: list[float | None]  # in their order, with None for a shot without one


def sheet_of(card: Sequence[Impact | None]) -> Sheet | None:
    scores = [impact.score if impact else None for impact in card]
    if not (known := [score for score in scores if score is not None]):
        return None
    marks = [impact.inner_ten for impact in card if impact]
    return Sheet(
        shots=len(known),
        total=round(sum(known), 1),
        whole_ring_total=sum(map(int, known)),
        inner_tens=None if None in marks else marks.count(True),
        series_totals=[
            round(sum(filter(None, scores[first : first + SERIES_SHOTS])), 1)
            for first in range(0, len(scores), SERIES_SHOTS)
        ],
        scores=scores,
    )
