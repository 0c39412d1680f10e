"""What `quietmark goe` gives back."""

from collections.abc import Callable
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, PrivateAttr

from quietmark.core.analysis import Answer, Sentence, rounded
from quietmark.core.model import Source
from quietmark.errors import Remark, needs_of
from quietmark.goe.measuring.coach_notes import Sheet
from quietmark.goe.measuring.grades import JUDGE_RMSE
from quietmark.goe.measuring.judging import Opinion
from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.measuring.skeletons import Skeletons

# The measures whose absence a coach is told of, in a coach's words.
_EXPLAINED = {
    "goe": "grade",
    "air_time_s": "air time",
    "height_m": "height",
    "revolutions": "revolutions",
    "distance_m": "distance",
    "landing_speed_ms": "landing speed",
}


class Moment(BaseModel):
    time_s: float
    weight: float


class GradedJump(Jump):
    element: str | None = None  # None where nobody has named it
    goe: float | None = None  # a model's: the panel's mean grade from -5 to +5, not GOE points
    interval: tuple[float, float] | None = None  # 90%
    coach: Sheet | None = None


class GoeAnswer(Answer):
    """Every jump in a clip.

    The fields beside `jumps` are of one of them: that which the options mark, or else the first.
    """

    element: str | None  # None for a real clip whose jump was not named
    goe: float | None = None
    interval: tuple[float, float] | None = None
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
    jumps: list[GradedJump] = []
    # The share of the clip in which a skater was followed; None where nobody was looked for.
    skater_seen_share: float | None = None
    notes: list[Sentence] = []
    data: Source

    _draw: Callable[["GoeAnswer"], str] = PrivateAttr()
    _assumed: str = PrivateAttr()  # the element that the model is for
    _reasons: list[str] = PrivateAttr(default_factory=list)
    _skeletons: list[Skeletons | None] = PrivateAttr(default_factory=list)
    _opinion: Opinion | None = PrivateAttr(None)  # the model's, of the jump that it graded
    _inputs: dict[str, list[float]] = PrivateAttr(default_factory=dict)

    def skeletons(self, number: int) -> Skeletons | None:
        """The skater's pose in the frames around `jumps[number]`, where they were followed."""
        return self._skeletons[number]

    def rows(self) -> list[dict[str, Any]]:
        rows = [_row(number, jump) for number, jump in enumerate(self.jumps, 1)]
        if not rows and self.goe is not None:
            rows = [{"takeoff_s": rounded(self.takeoff_s, 2), **_grade_cells(self)}]
        filled = [
            name for name in (rows[0] if rows else ()) if any(row[name] is not None for row in rows)
        ]
        return [{name: row[name] for name in filled} for row in rows]

    def remarks(self) -> list[str]:
        lines = []
        if self.goe is not None and self.interval:
            which = "this jump" if len(self.jumps) < 2 else f"the jump at {self.takeoff_s:.1f} s"
            lines.append(
                f"{'As' if self.element else 'If it is'} a {self._assumed}, {which} is graded "
                f"{self.goe:+.1f} on the judges' scale of "
                f"-5 to +5 (not GOE points). Nine times in ten, the panel's grade lies in the "
                f"interval: here {self.interval[0]:+.1f} to {self.interval[1]:+.1f}. One real "
                f"judge is typically {JUDGE_RMSE} from the rest of the panel."
            )
        if len(self.jumps) == 1 and self.air_time_s is not None:
            lines.append(
                f"Air time is {self.air_time_s:.3f} ± {self.air_time_error_s:.3f} s and height "
                f"{self.height_m:.2f} ± {self.height_error_m:.2f} m."
            )
        return [*lines, *(self._missing() if self.jumps else self._reasons), *self.notes]

    def inputs(self) -> dict[str, list[float]]:
        return self._inputs

    def report(self) -> str:
        return self._draw(self)

    def _missing(self) -> list[str]:
        """Each cause once, with what it leaves out, and of which jumps."""
        causes: dict[str, tuple[dict[str, None], dict[int, None]]] = {}
        for number, jump in enumerate(self.jumps, 1):
            for name, words in _EXPLAINED.items():
                if why := jump.reasons.get(name):
                    measures, numbers = causes.setdefault(why, ({}, {}))
                    measures[words] = numbers[number] = None
        sentences: list[str] = []
        for why, (measures, numbers) in causes.items():
            opening = f"No {_listed(list(measures), 'or')}"
            if len(numbers) < len(self.jumps):
                noun = "jump" if len(numbers) == 1 else "jumps"
                opening += f" for {noun} {_listed(list(map(str, numbers)), 'and')}"
            sentences.append(after(f"{opening}:", why))
        return sentences

    def _table(self) -> pd.DataFrame:
        rows = []
        for number, jump in enumerate(self.jumps, 1):
            low, high = jump.interval or (None, None)
            grades = {"goe_low": low, "goe_high": high, "coach_goe": jump.coach and jump.coach.goe}
            reason = " ".join(dict.fromkeys(jump.reasons.values())) or None
            rows.append({"jump": number, **jump.model_dump(), **grades, "reason": reason})
        measures = [name for name in Jump.model_fields if name != "reasons"]
        columns = [
            "jump",
            "element",
            "goe",
            "goe_low",
            "goe_high",
            "coach_goe",
            *measures,
            "reason",
        ]
        return pd.DataFrame(rows, columns=columns).assign(data=self.data)


def after(opening: str, sentence: str) -> Remark:
    """A sentence that goes on from an opening, and needs what it did."""
    return Remark(f"{opening} {sentence[0].lower()}{sentence[1:]}", needs_of([sentence]))


def _row(number: int, jump: GradedJump) -> dict[str, Any]:
    seen = {"fall": jump.fall, "hand down": jump.hand_down, "in combination": jump.in_combination}
    return {
        "jump": number,
        "element": jump.element,
        **_grade_cells(jump),
        "coach_goe": jump.coach and jump.coach.goe,
        "takeoff_s": round(jump.takeoff_s, 2),
        "air_time_s": rounded(jump.air_time_s, 2),
        "height_m": rounded(jump.height_m, 2),
        "revolutions": rounded(jump.revolutions, 1),
        "distance_m": rounded(jump.distance_m, 1),
        "landing_speed_ms": rounded(jump.landing_speed_ms, 1),
        "seen": ", ".join(name for name in seen if seen[name]) or None,
    }


def _grade_cells(graded: GradedJump | GoeAnswer) -> dict[str, float | None]:
    low, high = graded.interval or (None, None)
    return {"goe": rounded(graded.goe, 1), "low": rounded(low, 1), "high": rounded(high, 1)}


def _listed(words: list[str], last_joint: str) -> str:
    return f"{', '.join(words[:-1])} {last_joint} {words[-1]}" if len(words) > 1 else words[0]
