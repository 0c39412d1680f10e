"""Whether recent recordings still look like those that a model was trained on."""

import statistics
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel

from quietmark.club.history.records import Entry

if TYPE_CHECKING:
    from quietmark.core.model import Model

RECENT_RECORDINGS = 10
FEWEST_VALUES = 5
# A training range holds nine values in ten. With more than this outside, chance is no excuse.
DRIFTED_SHARE = 0.5


class Drift(BaseModel):
    model: str
    task: str
    measure: str
    usual: tuple[float, float]
    recent_median: float
    values: int
    outside: int
    drifted: bool


def find_drift(models: Mapping[str, "Model"], entries: Sequence[Entry]) -> list[Drift]:
    """`entries` has the latest first. A model answers only for the recordings that it judged."""
    # The bundled sample says nothing of a club's sensors, however often it is tried.
    entries = [each for each in entries if not each.facts.get("is_sample")]
    found = []
    for name, model in models.items():
        judged = [each.summary for each in entries if each.summary and each.summary.model == name]
        for measure, (low, high) in model.settings.get("training_ranges", {}).items():
            values = [
                value
                for summary in judged[:RECENT_RECORDINGS]
                for value in summary.inputs.get(measure, [])
            ]
            if len(values) < FEWEST_VALUES:
                continue
            outside = sum(not low <= value <= high for value in values)
            found.append(
                Drift(
                    model=name,
                    task=model.card.task,
                    measure=measure,
                    usual=(low, high),
                    recent_median=statistics.median(values),
                    values=len(values),
                    outside=outside,
                    drifted=outside > DRIFTED_SHARE * len(values),
                )
            )
    return found
