"""A session's shots as rows for reading."""

from collections.abc import Sequence
from typing import Any

from quietmark.core.analysis import rounded
from quietmark.shot.measuring.session import TARGET_ALONE, Session
from quietmark.shot.measuring.shot import Shot
from quietmark.shot.measuring.verdict import verdict

Row = dict[str, Any]


def feedback_rows(session: Session) -> list[Row]:
    return [
        {
            "shot": _label(shot),
            "score": shot.impact and shot.impact.score,
            "feedback": verdict(shot, session.discipline.good_deg),
            "from a centred hold": shot.landing and shot.landing.score,
            "expected score": _expected_score(shot),
            "good before": rounded(shot.p_good_before, 2),
            "good after": rounded(shot.p_good_after, 2),
            f"hold {session.unit}": session.length(shot.hold_radius_deg),
            "aiming s": shot.aiming_s,
            "since last s": rounded(shot.since_last_s, 1),
            "fired s": None if session.sensor == TARGET_ALONE else rounded(shot.fired_s, 3),
        }
        for shot in session.shots
    ]


def measurement_rows(session: Session) -> list[Row]:
    unit, length = session.unit, session.length
    return [
        {
            "shot": _label(shot),
            "in ten %": _whole(shot.in_ten_percent),
            "in inner ten %": _whole(shot.in_inner_ten_percent),
            "steady %": _whole(shot.steadiness_percent),
            "steady, inner %": _whole(shot.inner_steadiness_percent),
            f"trace in last second {unit}": length(shot.trace_length_deg),
            f"speed in last 250 ms {unit}/s": length(shot.release_speed_dps),
            f"shift in last 250 ms {unit}": length(shot.release_shift_deg),
            f"trigger {unit}": length(shot.trigger_deg),
            f"follow-through {unit}": length(shot.follow_through_deg),
            "cant deg": shot.cant_deg,
            "recoil": None if shot.recoil is None else "yes" if shot.recoil else "no",
        }
        for shot in session.shots
    ]


def without_empty_columns(rows: Sequence[Row]) -> list[Row]:
    filled = {name for row in rows for name, value in row.items() if value is not None}
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name in filled]
    return [{name: row.get(name) for name in names} for row in rows]


def _label(shot: Shot) -> int | str | None:
    return f"sighter {shot.number}" if shot.sighter else shot.number


def _whole(percent: float | None) -> int | None:
    return None if percent is None else round(percent)


def _expected_score(shot: Shot) -> str | None:
    if shot.score_interval is None:
        return None
    low, high = shot.score_interval
    return f"{shot.expected_score:.1f} ({low:g} to {high:g})"
