"""`quietmark goe`: a jump's grade from a model, and its air time and height from marks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, PrivateAttr

from quietmark.core.analysis import Analysis, Answer, rounded
from quietmark.core.model import Model, Source, model_name
from quietmark.errors import Refusal
from quietmark.goe.measuring import prediction
from quietmark.goe.measuring.flight import (
    UNUSUAL_AIR_S,
    check_marks,
    measure_flight,
    slow_motion_of,
)
from quietmark.goe.measuring.grades import (
    DEFAULT_ELEMENT,
    JUDGE_RMSE,
    KINEMATICS,
    code_of,
    domain_of,
)
from quietmark.goe.measuring.judging import Declined, Opinion, judge, look
from quietmark.goe.measuring.scanning import AFTER_S, BEFORE_S, LEAST_RATE_HZ, measures
from quietmark.goe.options import Options
from quietmark.readers.skating.video import Clip, read_clip


class Moment(BaseModel):
    time_s: float
    weight: float


class GoeAnswer(Answer):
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
    notes: list[str] = []
    data: Source

    _clip: Clip = PrivateAttr()
    _assumed: str = PrivateAttr()  # the element that the model is for
    _opinion: Opinion | None = PrivateAttr(None)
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
        from quietmark.goe.report import report

        return report(self, self._clip, self._opinion)


def run(files: Sequence[Path], options: Options, models: Mapping[str, Model]) -> GoeAnswer:
    if len(files) != 1:
        raise Refusal(f"Give one clip at a time; got {len(files)} files.")
    clip = read_clip(files[0])
    check_marks(clip, options.takeoff_s, options.landing_s)
    only = next(iter(models.values())).card.domain if len(models) == 1 else None
    domain = domain_of(options.element or code_of(only or DEFAULT_ELEMENT))
    model = models.get(model_name("goe", domain))
    answer = GoeAnswer(
        model=model.info if model else None,
        element=code_of(domain) if options.element or clip.simulated else None,
        takeoff_s=options.takeoff_s,
        landing_s=options.landing_s,
        takeoff_is_marked=options.takeoff_s is not None,
        slow_motion=slow_motion_of(clip, options.slow_motion),
        data="simulated" if clip.simulated else "real",
    )
    answer._clip, answer._assumed = clip, code_of(domain)
    answer._inputs = measures(np.array([clip.rate_hz * answer.slow_motion]))
    if options.slow_motion is None and answer.slow_motion != 1:
        answer.notes.append(
            f"The file says that it was filmed at {clip.capture_hz:g} fps, so it is taken as "
            f"{answer.slow_motion:g} times slower than life. If it is not, give --slow-motion."
        )
    plausible = _add_flight(answer, clip)
    try:
        model = _fit_to_grade(model, answer, clip)
        if not plausible:
            raise Declined("The marks and the clip's speed must be right first.")
        _add_grade(answer, clip, model, options)
    except Declined as declined:
        answer._reasons.insert(0, f"No grade: {_continued(str(declined))}")
    if answer.goe is not None and not answer.element:
        answer.notes.append("The model cannot tell which jump this is. Say so with --element.")
    answer.reason = " ".join(answer._reasons) or None
    return answer


def _add_flight(answer: GoeAnswer, clip: Clip) -> bool:
    """Whether the marks, if there are any, can be those of a jump."""
    if answer.takeoff_s is None or answer.landing_s is None:
        answer._reasons.append(
            "No air time or height: they need both marks, --takeoff-s and --landing-s."
        )
        return True
    flight = measure_flight(clip, answer.takeoff_s, answer.landing_s, answer.slow_motion)
    if flight.objection:
        answer._reasons.append(f"No air time or height: {_continued(flight.objection)}")
        return False
    answer.air_time_s = round(flight.air_time_s, 4)
    answer.air_time_error_s = round(flight.error_s, 4)
    answer.height_m, answer.height_error_m = round(flight.height_m, 3), round(flight.error_m, 3)
    if flight.air_time_s > UNUSUAL_AIR_S:
        answer.notes.append(
            "That is longer in the air than a quadruple jump. Check the marks, and give "
            "--slow-motion if the clip is slowed down."
        )
    return True


def _fit_to_grade(model: Model | None, answer: GoeAnswer, clip: Clip) -> Model:
    if model is None:
        raise Declined(
            f"There is no model for a {answer.element}. Train one on graded clips of that jump."
            if answer.element
            else "Nothing says which jump this is. Give --element, for which a model must exist."
        )
    if model.card.data == "simulated" and not clip.simulated:
        raise Declined(
            "The model is a demo that has seen only simulated jumps, and this clip is not one. To "
            "grade real jumps, add graded clips with `quietmark add goe` and train again."
        )
    if (rate_hz := clip.rate_hz * answer.slow_motion) < LEAST_RATE_HZ:
        raise Declined(f"The clip has only {rate_hz:.0f} frames a second. Film at 24 or more.")
    return model


def _add_grade(answer: GoeAnswer, clip: Clip, model: Model, options: Options) -> None:
    slow_motion = answer.slow_motion
    kinematics = np.array([getattr(options, name) for name in KINEMATICS], dtype=float)
    takeoff_s, window = look(model, clip, options.takeoff_s, slow_motion)
    answer._inputs = measures(np.array([clip.rate_hz * slow_motion]), window.scene[None])
    answer._opinion = opinion = judge(model, clip, takeoff_s, window, slow_motion, kinematics)
    graded = opinion.graded
    low, high = prediction.interval(model, graded)
    answer.goe, answer.interval = round(graded.grade, 3), (round(low, 3), round(high, 3))
    answer.takeoff_s, answer.uses_kinematics = round(takeoff_s, 4), graded.uses_kinematics
    if graded.moments is None:
        answer.notes.append(
            f"The model is the baseline `{model.card.candidate}`, which does not look at the "
            "skater: no video model did better on its training clips."
        )
    else:
        answer.timeline_shows = model.settings["timeline"]
        answer.timeline = [
            Moment(time_s=round(time_s, 3), weight=round(weight, 4))
            for time_s, weight in zip(opinion.time_s.tolist(), graded.moments.tolist(), strict=True)
        ]
    if not answer.takeoff_is_marked:
        answer.notes.append(f"The model found the take-off at {takeoff_s:.2f} s.")
    if np.isfinite(kinematics).any() and not graded.uses_kinematics:
        answer.notes.append(f"The kinematics were not used: {_unused(model, kinematics)}.")
    before_s, after_s = takeoff_s / slow_motion, (clip.duration_s - takeoff_s) / slow_motion
    if before_s < BEFORE_S - 1 or after_s < AFTER_S - 1:
        answer.notes.append(
            f"The clip shows {before_s:.1f} s before take-off and {after_s:.1f} s after it, of the "
            f"{BEFORE_S} s and {AFTER_S} s that the model reads. It cannot credit what it misses."
        )


def _unused(model: Model, kinematics: np.ndarray) -> str:
    if "kinematics" not in model.settings:
        return "this model takes none"
    if np.isnan(kinematics).any():
        return "give all of --height-m, --distance-m and --landing-speed-ms"
    return "they are far from those of the model's jumps, so check their units"


def _continued(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


ANALYSIS = Analysis(Options, run)
