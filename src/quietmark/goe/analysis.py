"""`quietmark goe`: a jump's grade from a model, and its air time and height from marks."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from quietmark.core.analysis import Analysis
from quietmark.core.model import Model, model_name
from quietmark.errors import Refusal, Remark, joined, needs_of
from quietmark.goe.answer import GoeAnswer, Moment
from quietmark.goe.measuring import prediction
from quietmark.goe.measuring.flight import (
    UNUSUAL_AIR_S,
    check_marks,
    measure_flight,
    slow_motion_of,
)
from quietmark.goe.measuring.grades import (
    DEFAULT_ELEMENT,
    KINEMATICS,
    code_of,
    domain_of,
)
from quietmark.goe.measuring.judging import Declined, Opinion, judge, look
from quietmark.goe.measuring.scanning import AFTER_S, BEFORE_S, LEAST_RATE_HZ, measures
from quietmark.goe.options import Options
from quietmark.goe.report import report
from quietmark.readers.skating.video import Clip, read_clip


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
    answer._assumed = code_of(domain)
    answer._inputs = measures(np.array([clip.rate_hz * answer.slow_motion]))
    if options.slow_motion is None and answer.slow_motion != 1:
        answer.notes.append(
            Remark(
                f"The file says that it was filmed at {clip.capture_hz:g} fps, so it is taken as "
                f"{answer.slow_motion:g} times slower than life. If it is not, give --slow-motion.",
                ["slow_motion"],
            )
        )
    plausible, opinion = _add_flight(answer, clip), None
    try:
        model = _fit_to_grade(model, answer, clip)
        if not plausible:
            raise Declined("The marks and the clip's speed must be right first.")
        opinion = _add_grade(answer, clip, model, options)
    except Declined as declined:
        answer._reasons.insert(0, _after("No grade:", declined.remark))
    if answer.goe is not None and not answer.element:
        answer.notes.append(
            Remark("The model cannot tell which jump this is. Say so with --element.", ["element"])
        )
    answer.reason = " ".join(answer._reasons) or None
    answer._draw = partial(report, clip=clip, opinion=opinion)
    return answer


def _add_flight(answer: GoeAnswer, clip: Clip) -> bool:
    """Whether the marks, if there are any, can be those of a jump."""
    if answer.takeoff_s is None or answer.landing_s is None:
        answer._reasons.append(
            Remark(
                "No air time or height: they need both marks, --takeoff-s and --landing-s.",
                ["takeoff_s", "landing_s"],
            )
        )
        return True
    flight = measure_flight(clip, answer.takeoff_s, answer.landing_s, answer.slow_motion)
    if flight.objection:
        answer._reasons.append(_after("No air time or height:", flight.objection))
        return False
    answer.air_time_s = round(flight.air_time_s, 4)
    answer.air_time_error_s = round(flight.error_s, 4)
    answer.height_m, answer.height_error_m = round(flight.height_m, 3), round(flight.error_m, 3)
    if flight.air_time_s > UNUSUAL_AIR_S:
        answer.notes.append(
            Remark(
                "That is longer in the air than a quadruple jump. Check the marks, and give "
                "--slow-motion if the clip is slowed down.",
                ["slow_motion"],
            )
        )
    return True


def _fit_to_grade(model: Model | None, answer: GoeAnswer, clip: Clip) -> Model:
    if model is None:
        raise Declined(
            f"There is no model for a {answer.element}. Train one on graded clips of that jump."
            if answer.element
            else "Nothing says which jump this is. Give --element, for which a model must exist.",
            needs=["element"],
        )
    if model.card.data == "simulated" and not clip.simulated:
        raise Declined(
            "The model is a demo that has seen only simulated jumps, and this clip is not one. To "
            "grade real jumps, add graded clips with `quietmark add goe` and train again."
        )
    if (rate_hz := clip.rate_hz * answer.slow_motion) < LEAST_RATE_HZ:
        raise Declined(f"The clip has only {rate_hz:.0f} frames a second. Film at 24 or more.")
    return model


def _add_grade(answer: GoeAnswer, clip: Clip, model: Model, options: Options) -> Opinion:
    slow_motion = answer.slow_motion
    kinematics = np.array([getattr(options, name) for name in KINEMATICS], dtype=float)
    takeoff_s, window = look(model, clip, options.takeoff_s, slow_motion)
    answer._inputs = measures(np.array([clip.rate_hz * slow_motion]), window.scene[None])
    opinion = judge(model, clip, takeoff_s, window, slow_motion, kinematics)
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
        answer.notes.append(joined("The kinematics were not used:", _unused(model, kinematics)))
    before_s, after_s = takeoff_s / slow_motion, (clip.duration_s - takeoff_s) / slow_motion
    if before_s < BEFORE_S - 1 or after_s < AFTER_S - 1:
        answer.notes.append(
            f"The clip shows {before_s:.1f} s before take-off and {after_s:.1f} s after it, of the "
            f"{BEFORE_S} s and {AFTER_S} s that the model reads. It cannot credit what it misses."
        )
    return opinion


def _unused(model: Model, kinematics: np.ndarray) -> str:
    if "kinematics" not in model.settings:
        return "this model takes none."
    if np.isnan(kinematics).any():
        return Remark("give all of --height-m, --distance-m and --landing-speed-ms.", KINEMATICS)
    return "they are far from those of the model's jumps, so check their units."


def _after(opening: str, sentence: str) -> Remark:
    return Remark(f"{opening} {sentence[0].lower()}{sentence[1:]}", needs_of([sentence]))


ANALYSIS = Analysis(Options, run)
