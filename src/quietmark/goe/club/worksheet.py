"""What the page shows of a clip's jumps. All its words and arithmetic are made here."""

from collections.abc import Sequence
from typing import Any

from quietmark.core.club import Review
from quietmark.goe.club.jump_list import MEASURED, Listed
from quietmark.goe.measuring.judges_sheet import POSITIVE_POINTS, REDUCTIONS
from quietmark.goe.showing.film import pace_of
from quietmark.goe.showing.wording import (
    ABOUT_ERRORS,
    MARKING_RULE,
    SIGHTS,
    clock,
    measures_of,
    missing,
    signed,
)


def worksheet(listed: Sequence[Listed], review: Review) -> dict[str, Any]:
    return {
        "jumps": [_described(each, review) for each in listed],
        "points": POSITIVE_POINTS,
        "reductions": {name: reduction._asdict() for name, reduction in REDUCTIONS.items()},
        "sights": {name: SIGHTS[sight].lower() for name, sight in MEASURED.items()},
        "marking_rule": MARKING_RULE,
        "about_errors": ABOUT_ERRORS,
    }


def _described(listed: Listed, review: Review) -> dict[str, Any]:
    jump, note = listed.jump, listed.note
    sheet, is_confirmed = listed.sheet()
    takeoff_s, landing_s = listed.marks_s
    # Measures that rest on other marks than the coach's latest are not shown.
    is_measured = jump is not None and listed.marks_s == (jump.takeoff_s, jump.landing_s)
    measures = measures_of(jump) if jump and is_measured else {}
    no_grade = jump.reasons.get("goe") if jump else None
    is_marked = bool(note and note.takeoff_s is not None) or (jump and jump.marked_by == "hand")
    return {
        "at_s": listed.at_s,
        "clock": clock(listed.span_s[0]),
        "takeoff_s": takeoff_s,
        "landing_s": landing_s,
        "state": _state(listed),
        "marked_by": "hand" if is_marked else "finder",
        "has_notes": note is not None or listed.is_marked_by_options,
        "element": listed.element(review),
        "in_combination": bool(jump and jump.in_combination),
        "slow_motion": pace_of(jump, review.answer.get("slow_motion", 1)),
        "measures": {name: each._asdict() for name, each in measures.items()},
        "missing": missing(measures)
        + ([f"The model gives no grade. {no_grade}"] if no_grade else []),
        "model_grade": _model_grade(listed),
        "sheet": sheet.model_dump()
        | {
            "grade": signed(sheet.goe),
            "is_confirmed": is_confirmed,
            "is_draft": bool(note and note.draft),
            "seen": {name: jump and getattr(jump, sight) for name, sight in MEASURED.items()},
        },
    }


def _state(listed: Listed) -> str:
    """`lost` is a note on a jump that the latest analysis does not find."""
    if listed.is_struck_out:
        return "struck_out"
    return "lost" if None in listed.marks_s else "jump"


def _model_grade(listed: Listed) -> dict[str, Any] | None:
    jump = listed.jump
    if not jump or jump.goe is None or not jump.interval:
        return None
    low, high = (signed(round(each, 1)) for each in jump.interval)
    return {
        "label": "Model's grade",
        "value": signed(round(jump.goe, 1)),
        "error": f"90%: {low} to {high}",
    }
