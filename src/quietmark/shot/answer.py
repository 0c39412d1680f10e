"""What `quietmark shots` gives back."""

from typing import Any

import pandas as pd
from pydantic import PrivateAttr

from quietmark.core.analysis import Answer
from quietmark.errors import joined
from quietmark.shot import report
from quietmark.shot.measuring.feedback import WATCHED, Impact, Shot
from quietmark.shot.measuring.series import Series, advice
from quietmark.shot.measuring.verdict import verdict

_INTERVAL_COLUMNS = ("expected_score_low", "expected_score_high")
_COLUMNS = dict.fromkeys(
    [
        *("file", "series", "shot", "fired_s", "sighter", *Impact.model_fields, "feedback"),
        *(name for name in Shot.model_fields if name not in ("impact", "score_interval")),
        *(*_INTERVAL_COLUMNS, "discipline", "distance_m", "data"),
    ]
)


class ShotsAnswer(Answer):
    """Feedback on each shot, and on each recording's shots as a series."""

    shots: list[Shot]
    series: list[Series]  # one for each recording
    _parts: list[report.Part] = PrivateAttr()

    def rows(self) -> list[dict[str, Any]]:
        several = len(self._parts) > 1
        rows = [
            {"series": number} | row if several else row
            for number, part in enumerate(self._parts, 1)
            for row in report.feedback_rows(part)
        ]
        return report.without_empty_columns(rows)

    def remarks(self) -> list[str]:
        several = len(self.series) > 1
        return [
            joined(f"Series {number}:", sentence) if several else sentence
            for number, series in enumerate(self.series, 1)
            for sentence in advice(series) + series.remarks
        ]

    def inputs(self) -> dict[str, list[float]]:
        return {
            label: [value for shot in self.shots if (value := getattr(shot, name)) is not None]
            for name, label in WATCHED.items()
        }

    def report(self) -> str:
        return report.render(self._parts, self.model)

    def _table(self) -> pd.DataFrame:
        rows = [
            {
                "file": "|".join(map(str, part.prepared.files)),
                "shot": number,
                "discipline": part.series.discipline,
                "distance_m": part.series.distance_m,
                "data": part.series.data,
                "feedback": verdict(shot),
                **shot.model_dump(exclude={"impact", "score_interval"}),
                **dict(zip(_INTERVAL_COLUMNS, shot.score_interval or (None, None), strict=True)),
                **(shot.impact.model_dump() if shot.impact else dict.fromkeys(Impact.model_fields)),
            }
            for part in self._parts
            for number, shot in enumerate(part.shots, 1)
        ]
        return pd.DataFrame(rows, columns=list(_COLUMNS))
