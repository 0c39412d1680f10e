"""What `quietmark quiet-eye` gives back."""

from collections.abc import Callable
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, PrivateAttr

from quietmark.core.analysis import Answer, Sentence
from quietmark.core.model import Source
from quietmark.quiet_eye.measuring.quiet_periods import QuietEyeShot
from quietmark.quiet_eye.measuring.session_summary import SessionSummary

ReleaseSource = Literal["table", "markers", "model"]


class Fixation(BaseModel):
    onset_s: float
    offset_s: float
    duration_ms: int


class QuietEyeAnswer(Answer):
    """Each shot's Quiet Eye, or where no release is known, the long fixations."""

    data: Source
    channels: list[str]
    rate_hz: float
    # None where there are no releases; the long fixations are then listed in place of shots.
    releases_from: ReleaseSource | None
    shots: list[QuietEyeShot]
    fixations: list[Fixation]
    session: SessionSummary | None
    notes: list[Sentence]
    _draw: Callable[["QuietEyeAnswer"], str] = PrivateAttr()
    _inputs: dict[str, list[float]] = PrivateAttr(default_factory=dict)

    def rows(self) -> list[dict[str, Any]]:
        if not self.shots:
            return [
                {"fixation": number} | each.model_dump()
                for number, each in enumerate(self.fixations, 1)
            ]
        unused = {"confidence", "score", "corrected", "reason"}.difference(
            *(shot.model_dump(exclude_defaults=True) for shot in self.shots)
        )
        return [
            {"shot": number} | shot.model_dump(exclude=unused | {"offset_s"})
            for number, shot in enumerate(self.shots, 1)
        ]

    def remarks(self) -> list[str]:
        return [*(self.session.sentences() if self.session else ()), *self.notes]

    def inputs(self) -> dict[str, list[float]]:
        return self._inputs

    def report(self) -> str:
        return self._draw(self)

    def _table(self) -> pd.DataFrame:
        periods = self.shots or self.fixations
        kind, count = (QuietEyeShot, "shot") if self.shots else (Fixation, "fixation")
        table = pd.DataFrame([each.model_dump() for each in periods], columns=[*kind.model_fields])
        table.insert(0, count, range(1, len(table) + 1))
        return table.assign(data=self.data)
