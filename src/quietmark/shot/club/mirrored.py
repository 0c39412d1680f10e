"""Puts right the results that Quietmark 0.1 drew from SCATT files, which it read upside down."""

from collections.abc import Mapping
from typing import Any

from quietmark.core.analysis import Answer
from quietmark.shot.answer import ShotsAnswer

_PREDICTED = (
    "p_good_before", "p_good_after", "warned", "expected_shot_angle_deg", "expected_score",
    "score_interval", "reason",
)  # fmt: skip


def with_predictions_of(stored: Mapping[str, Any], answer: Answer) -> Answer:
    """An answer made without a model, with what a stored answer's model said of the same shots."""
    assert isinstance(answer, ShotsAnswer)
    before = ShotsAnswer.model_validate(stored)
    if before.model is None or len(before.shots) != len(answer.shots):
        return answer
    answer.model = before.model
    for shot, old in zip(answer.shots, before.shots, strict=True):
        for name in _PREDICTED:
            setattr(shot, name, getattr(old, name))
    for series, old_series in zip(answer.series, before.series, strict=True):
        series.remarks = old_series.remarks
    return answer
