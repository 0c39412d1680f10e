"""What `quietmark shots` gives back."""

from typing import Any

import pandas as pd
from pydantic import PrivateAttr

from quietmark.core.analysis import Answer
from quietmark.errors import joined
from quietmark.shot.measuring.measurements import WATCHED
from quietmark.shot.measuring.series import Series
from quietmark.shot.measuring.session import Session
from quietmark.shot.measuring.shot import CAUSES, Impact, Shot
from quietmark.shot.measuring.verdict import verdict
from quietmark.shot.reporting import report
from quietmark.shot.reporting.tables import feedback_rows, without_empty_columns

_NESTED = {"impact", "score_interval", "landing", "cause_shares", "number"}
_INTERVAL_COLUMNS = ("expected_score_low", "expected_score_high")
_LANDING_FIELDS = ("x_mm", "y_mm", "score")
_COLUMNS = dict.fromkeys(
    [
        *("file", "series", "shot", "fired_s", "sighter", *Impact.model_fields, "feedback"),
        *(name for name in Shot.model_fields if name not in _NESTED),
        *(f"landing_{name}" for name in _LANDING_FIELDS),
        *(f"{cause}_share" for cause in CAUSES),
        *(*_INTERVAL_COLUMNS, "discipline", "distance_m", "date", "data"),
    ]
)


class ShotsAnswer(Answer):
    """Feedback on each shot, and on each file's shots as a session."""

    shots: list[Shot]
    series: list[Series]  # one for each file, or for each stage of a target's file
    _sessions: list[Session] = PrivateAttr()

    def rows(self) -> list[dict[str, Any]]:
        several = len(self._sessions) > 1
        rows = [
            {"session": number} | row if several else row
            for number, session in enumerate(self._sessions, 1)
            for row in feedback_rows(session)
        ]
        return without_empty_columns(rows)

    def remarks(self) -> list[str]:
        if len(self.series) == 1:
            return self.series[0].advice + self.series[0].remarks
        titles = report.titles(self._sessions)
        return [
            sentence
            for number, (title, series) in enumerate(zip(titles, self.series, strict=True), 1)
            for sentence in (joined(f"Session {number}:", title), *series.advice, *series.remarks)
        ]

    def inputs(self) -> dict[str, list[float]]:
        return {
            label: [value for shot in self.shots if (value := getattr(shot, name)) is not None]
            for name, label in WATCHED.items()
        }

    def report(self) -> str:
        return report.render(self._sessions, self.series, self.model)

    def _table(self) -> pd.DataFrame:
        rows = [
            {
                "file": "|".join(map(str, session.files)),
                "feedback": verdict(shot, session.discipline.good_deg),
                **series.model_dump(
                    mode="json", include={"discipline", "distance_m", "date", "data"}
                ),
                **_flat(shot),
            }
            for session, series in zip(self._sessions, self.series, strict=True)
            for shot in session.shots
        ]
        return pd.DataFrame(rows, columns=list(_COLUMNS))


def _flat(shot: Shot) -> dict[str, Any]:
    return {
        "shot": shot.number,
        **shot.model_dump(exclude=_NESTED),
        **dict(zip(_INTERVAL_COLUMNS, shot.score_interval or (None, None), strict=True)),
        **(shot.impact.model_dump() if shot.impact else dict.fromkeys(Impact.model_fields)),
        **{f"landing_{name}": getattr(shot.landing, name, None) for name in _LANDING_FIELDS},
        **{f"{cause}_share": (shot.cause_shares or {}).get(cause) for cause in CAUSES},
    }
