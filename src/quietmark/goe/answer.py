"""What `quietmark goe` gives back."""

from collections.abc import Callable
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, PrivateAttr

from quietmark.core.analysis import Answer, Sentence, rounded
from quietmark.core.model import Source
from quietmark.goe.measuring.grades import (
    JUDGE_RMSE,
)


class Moment(BaseModel):
    time_s: float
    weight: float


class GoeAnswer(Answer):
    """One jump's grade from a model, and its air time and height from marks."""

    element: str | None  # None for a real clip whose jump was not named
    goe: float | None = None  # the panel's mean grade from -5 to +5, not GOE points
    interval: tuple[float, float] | None = None  # 90%
    air_time_s: float | None = None
    air_time_error_s: float | None = None
    height_m: float | None = None
    height_error_m: float | None = None
    reason: str | None = None  # for each of the above that is null
    takeoff_s: float | None
    landing_s: float | None
    takeoff_is_marked: bool
    slow_motion: float
    uses_kinematics: bool = False
    # What a moment's weight is: grades added to the average jump's, or a share of the attention.
    timeline_shows: Literal["contribution", "attention"] | None = None
    timeline: list[Moment] = []
    notes: list[Sentence] = []
    data: Source

    _draw: Callable[["GoeAnswer"], str] = PrivateAttr()
    _assumed: str = PrivateAttr()  # the element that the model is for
    _reasons: list[str] = PrivateAttr(default_factory=list)
    _inputs: dict[str, list[float]] = PrivateAttr(default_factory=dict)

    def rows(self) -> list[dict[str, Any]]:
        low, high = self.interval or (None, None)
        shown = {
            "element": self.element,
            "goe": rounded(self.goe, 1),
            "low": rounded(low, 1),
            "high": rounded(high, 1),
            "takeoff_s": rounded(self.takeoff_s, 2),
            "air_time_s": rounded(self.air_time_s, 2),
            "height_m": rounded(self.height_m, 2),
        }
        return [shown]

    def remarks(self) -> list[str]:
        lines = []
        if self.goe is not None and self.interval:
            lines.append(
                f"{'As' if self.element else 'If it is'} a {self._assumed}, this jump is graded "
                f"{self.goe:+.1f} on the judges' scale of "
                f"-5 to +5 (not GOE points). Nine times in ten, the panel's grade lies in the "
                f"interval: here {self.interval[0]:+.1f} to {self.interval[1]:+.1f}. One real "
                f"judge is typically {JUDGE_RMSE} from the rest of the panel."
            )
        if self.air_time_s is not None:
            lines.append(
                f"Air time is {self.air_time_s:.3f} ± {self.air_time_error_s:.3f} s and height "
                f"{self.height_m:.2f} ± {self.height_error_m:.2f} m, from the marks and the frame "
                "rate alone."
            )
        return [*lines, *self._reasons, *self.notes]

    def inputs(self) -> dict[str, list[float]]:
        return self._inputs

    def report(self) -> str:
        return self._draw(self)

    def _table(self) -> pd.DataFrame:
        low, high = self.interval or (None, None)
        first = {"element": self.element, "goe": self.goe, "goe_low": low, "goe_high": high}
        rest = self.model_dump(exclude={"model", "interval", "timeline", "timeline_shows", "notes"})
        return pd.DataFrame([first | rest])
