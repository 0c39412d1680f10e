"""`quietmark shots`: feedback on each shot and each series of some recordings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from quietmark.core.analysis import Analysis
from quietmark.core.model import Model
from quietmark.errors import Refusal, Remark
from quietmark.shot import report
from quietmark.shot.answer import ShotsAnswer
from quietmark.shot.disciplines import known_disciplines
from quietmark.shot.measuring.cutting import cut_shots
from quietmark.shot.measuring.feedback import Coach, Impact, Shot
from quietmark.shot.measuring.motion import DEFAULT_MOUNTING
from quietmark.shot.measuring.prediction import choose_model
from quietmark.shot.measuring.preparation import Prepared, prepare
from quietmark.shot.measuring.series import summarise
from quietmark.shot.options import Options


def analyse(files: Sequence[Path], options: Options, models: Mapping[str, Model]) -> ShotsAnswer:
    parts, used = [], []
    recordings = prepare(files, options, options.targets, known_disciplines(models))
    for number, prepared in enumerate(recordings, 1):
        discipline, motion = prepared.discipline, prepared.motion
        coach = Coach(
            discipline,
            choose_model(models, discipline),
            motion.sensor,
            prepared.rate_hz,
            prepared.simulated,
            options.warn,
        )
        cuts = cut_shots(motion, prepared.fired_s, discipline, coach.threshold is not None)
        shots = [
            coach.judge(cut).model_copy(
                update={"series": number, "sighter": not is_match, "impact": impact}
            )
            for cut, is_match, impact in zip(
                cuts, prepared.is_match.tolist(), _impacts(prepared), strict=True
            )
        ]
        series = summarise(prepared, shots, _unjudged(shots) + _remarks(prepared, coach, options))
        parts.append(report.Part(prepared, cuts, shots, series))
        used += [coach.model.info] if coach.model else []
    if len({info.name for info in used}) > 1:
        raise Refusal("The files are of several disciplines. Give one discipline's at a time.")
    answer = ShotsAnswer(
        model=used[0] if used else None,
        shots=[shot for part in parts for shot in part.shots],
        series=[part.series for part in parts],
    )
    answer._parts = parts
    return answer


def _impacts(prepared: Prepared) -> list[Impact | None]:
    table = prepared.impacts[["x_mm", "y_mm", "score", "miss_deg"]].to_numpy(float)

    def impact(x_mm: float, y_mm: float, score: float, miss_deg: float) -> Impact | None:
        if np.isnan(miss_deg):
            return None
        is_placed = np.isfinite(x_mm + y_mm)
        return Impact(
            x_mm=round(x_mm, 3) if is_placed else None,
            y_mm=round(y_mm, 3) if is_placed else None,
            score=score,
            shot_angle_deg=round(2 * miss_deg, 5),
            good=miss_deg <= prepared.discipline.good_deg,
        )

    return [impact(*table[row].tolist()) if row >= 0 else None for row in prepared.matching.rows]


def _unjudged(shots: Sequence[Shot]) -> list[str]:
    reasons = Counter(shot.reason for shot in shots if shot.movement_error is None)
    return [
        f"{count} of {len(shots)} shots are not judged. {why}" for why, count in reasons.items()
    ]


def _remarks(prepared: Prepared, coach: Coach, options: Options) -> list[str]:
    remarks = list(prepared.remarks)
    if not len(prepared.fired_s):
        return [
            *remarks,
            Remark(
                "No shot was found: no sudden shock came out of a steady hold. If there were "
                "shots, list their times with --fired.",
                ["fired"],
            ),
        ]
    if prepared.matching.remark:
        remarks.append(prepared.matching.remark)
    elif not len(prepared.impacts):
        remarks.append(
            Remark(
                "For accuracy, precision and aiming error, give the impacts with --targets.",
                ["targets"],
            )
        )
    if coach.objection:
        remarks.append(f"Rules and measurements only. {coach.objection}")
    elif prepared.discipline.distance_m is None:
        remarks.append(Remark("For an expected score, give --distance-m.", ["distance_m"]))
    if coach.lacks_skill:
        remarks.append(
            "Before the shot, this model hardly tells a shooter's good holds from the same "
            "shooter's bad ones"
            + (", so its warning is off." if coach.threshold is None else ": doubt its warnings.")
        )
    if prepared.motion.sensor == "IMU" and options.discipline is None and not prepared.simulated:
        remarks.append(
            Remark(
                "The limits and the target are those of the discipline pistol. For an air pistol "
                "or an air rifle, whose limits are far tighter, give --discipline.",
                ["discipline"],
            )
        )
    if prepared.motion.sensor == "IMU" and options.mounting is None:
        remarks.append(
            f"The sensor is taken to be mounted {DEFAULT_MOUNTING}: y towards the target, z up."
        )
    return remarks


ANALYSIS = Analysis(Options, analyse)
