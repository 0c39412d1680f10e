"""A target's file by itself: the match sheet and the group, with no motion."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.errors import Refusal, Remark
from quietmark.readers.motion.impacts import date_in_name
from quietmark.shot.disciplines import Discipline, load_discipline
from quietmark.shot.measuring.preparation import read_own_impacts
from quietmark.shot.measuring.scoring import check_fit, fitting_disciplines, scored, to_impacts
from quietmark.shot.measuring.session import TARGET_ALONE, Session, judged_by_impacts
from quietmark.shot.measuring.shot import Shot
from quietmark.shot.options import Options

_NO_MOTION = "A target's file shows no motion."
_BEST_FIRST = "The file lists each card's holes from the best, and not in the order of firing."
_NO_CAUSES = "The cause of a poor shot takes a sensor's recording as well."


def target_sessions(path: Path, options: Options, known: Mapping[str, Discipline]) -> list[Session]:
    """One, or one for each stage where the target changes, as in a 25 m match."""
    impacts = read_own_impacts(path, options.shooter)
    is_match = np.array(impacts.get("is_match", np.ones(len(impacts))), dtype=bool)
    is_match[: options.sighters or 0] = False
    # Each stage begins with its sighters.
    stage_numbers = np.r_[0, (is_match[:-1] & ~is_match[1:]).cumsum()]
    stages = [rows for _, rows in impacts.assign(is_match=is_match).groupby(stage_numbers)]
    disciplines, remarks = _disciplines(stages, options, known)
    sessions: list[Session] = []
    for discipline, alike in groupby(zip(disciplines, stages, strict=True), lambda pair: pair[0]):
        rows = pd.concat([stage for _, stage in alike], ignore_index=True)
        first = 1 + sum(not shot.sighter for each in sessions for shot in each.shots)
        sessions.append(_session(path, rows, discipline, first, [*remarks, _NO_CAUSES]))
    return sessions


def _disciplines(
    stages: list[pd.DataFrame], options: Options, known: Mapping[str, Discipline]
) -> tuple[list[Discipline], list[str]]:
    """Scores with their places show the target. All stages of a match are at one distance."""
    fitting = [
        [each for each in fitting_disciplines(stage) if each.distance_m and not each.based_on]
        for stage in stages
    ]
    if options.discipline:
        said = load_discipline(options.discipline, options.distance_m, known)
        is_a_stage = any(said in own for own in fitting)
        chosen = [
            next((each for each in own if each.distance_m == said.distance_m), said)
            if is_a_stage and said not in own
            else said
            for own in fitting
        ]
        return chosen, []
    is_telling = all(stage[["x_mm", "score"]].notna().all(axis=1).any() for stage in stages)
    distances_m = set.intersection(*({each.distance_m for each in own} for own in fitting))
    if options.distance_m:
        distances_m &= {options.distance_m}
    fitting = [[each for each in own if each.distance_m in distances_m] for own in fitting]
    if not (is_telling and distances_m):
        raise Refusal(
            "The file does not show which target was shot at. Give --discipline.",
            needs=["discipline"],
        )
    chosen = [own[0] for own in fitting]
    if not (others := dict.fromkeys(each.title for own in fitting for each in own[1:])):
        return chosen, []
    remark = f"The scores also fit {' or '.join(others)}. If that was shot, give --discipline."
    return chosen, [Remark(remark, ["discipline"])]


def _session(
    path: Path, rows: pd.DataFrame, discipline: Discipline, first: int, remarks: list[str]
) -> Session:
    check_fit(rows, discipline)
    impacts = to_impacts(scored(rows, discipline), discipline)
    times_s = rows.get("clock_s", rows["fired_s"])
    shots = [
        Shot(
            fired_s=_known(time_s),
            since_last_s=_known(since_s),
            sighter=not is_match,
            impact=impact,
            reason=_NO_MOTION,
        )
        for time_s, since_s, is_match, impact in zip(
            times_s, times_s.diff(), rows["is_match"], impacts, strict=True
        )
    ]
    is_in_order = "is_in_order" not in rows
    card = [shot.impact for shot in shots if not shot.sighter] or impacts
    return Session(
        files=[path],
        discipline=discipline,
        sensor=TARGET_ALONE,
        simulated=False,
        date=date_in_name(path) if "clock_s" in rows else None,
        shots=judged_by_impacts(shots, card, discipline, first),
        traces=[None] * len(shots),
        card=card,
        remarks=remarks if is_in_order else [_BEST_FIRST, *remarks],
        is_card_in_order=is_in_order,
    )


def _known(time_s: float) -> float | None:
    return None if np.isnan(time_s) else round(time_s, 2)
