"""The jumps of a result in the history, as trends and labels need them."""

from typing import Any

from quietmark.core.club import Review, Row, TrendPoint

Stored = dict[str, Any]  # a `GradedJump` as JSON, or as much of one as is known

_TREND = {
    "Air time (s)": "air_time_s",
    "Height (m)": "height_m",
    "Revolutions": "revolutions",
    "Rotation speed (a second)": "rotation_speed_rps",
    "Distance (m)": "distance_m",
    "Landing speed (m/s)": "landing_speed_ms",
    "GOE": "goe",
}
_FROM_TRACKING = ("height_m", "distance_m", "landing_speed_ms")


def stored_jumps(review: Review) -> list[Stored]:
    """The recording's own `mark` is the grade of the jump that its options mark."""
    answer = review.answer
    jumps = [dict(each) for each in answer["jumps"]] if "jumps" in answer else _only_jump(review)
    for jump in jumps:
        if review.mark is not None and is_marked_by_options(jump, review):
            jump["coach"] = jump.get("coach") or {"goe": review.mark}
    return jumps


def whole_clip(review: Review) -> Stored:
    """The answer's own fields. Earlier results call a real jump that nobody named a 2A."""
    is_named = review.options.get("element") or review.answer.get("data") == "simulated"
    return {**review.answer, "element": review.answer.get("element") if is_named else None}


def is_marked_by_options(jump: Stored, review: Review) -> bool:
    marks = review.options
    if not {"takeoff_s", "landing_s"} <= marks.keys():
        return False
    takeoff_s, landing_s = float(marks["takeoff_s"]), float(marks["landing_s"])
    return takeoff_s < jump["landing_s"] and jump["takeoff_s"] < landing_s


def trend_point_of(jump: Stored) -> TrendPoint:
    measures = {label: jump.get(name) for label, name in _TREND.items()}
    measures["Coach's grade"] = (jump.get("coach") or {}).get("goe")
    series = name_of(jump.get("element")) or "not named"
    # It takes off from another's landing, so it is not like the same jump alone.
    return TrendPoint(
        measures, f"{series}, in combination" if jump.get("in_combination") else series
    )


def name_of(element: str | None) -> str | None:
    return None if element == "Unnamed" else element


def labelled_jumps(review: Review) -> list[Row]:
    """The options of `add goe` for each, on the clip's clock.

    A found landing is a model's guess, and stays behind. A found take-off goes along, as it says
    which jump was graded.
    """
    parts = []
    for jump in stored_jumps(review):
        is_by_hand = jump["marked_by"] == "hand"
        if jump["air_time_s"] is None or not (is_by_hand or jump.get("coach")):
            continue
        part = {
            "takeoff_s": jump["takeoff_s"],
            "landing_s": jump["landing_s"] if is_by_hand else None,
            "element": jump["element"],
            "goe": (jump.get("coach") or {}).get("goe"),
            "slow_motion": review.answer["slow_motion"],
        }
        if jump["takeoff_s"] == review.answer["takeoff_s"]:
            part |= {name: review.options.get(name) for name in _FROM_TRACKING}
        parts.append({name: value for name, value in part.items() if value is not None})
    return parts


def _only_jump(review: Review) -> list[Stored]:
    """Of a result from before jumps were found: the one that the coach marked, if any."""
    answer = whole_clip(review)
    if answer.get("takeoff_s") is None or answer.get("landing_s") is None:
        return []
    error_s = (answer.get("air_time_error_s") or 0) / 2
    return [{**answer, "marked_by": "hand", "takeoff_error_s": error_s, "landing_error_s": error_s}]
