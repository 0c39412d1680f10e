"""One shot's verdict in words, for a file and a stream alike."""

import math

from quietmark.shot.measuring.shot import Shot


def verdict(shot: Shot, good_deg: float) -> str:
    """Its cause or its standing, and then the rules that it broke."""
    rules = {
        "warned": shot.warned,
        "movement": shot.movement_error,
        "trigger error": shot.trigger_error,
    }
    broken = ", ".join(name for name, is_so in rules.items() if is_so)
    return "; ".join(filter(None, [_standing(shot, good_deg), broken])) or "not judged"


def _standing(shot: Shot, good_deg: float) -> str | None:
    if shot.poor:
        return ": ".join(filter(None, [shot.cause or "poor", shot.direction]))
    if shot.impact:
        is_good = shot.impact.good
    else:
        is_good = shot.landing is not None and math.hypot(*shot.landing.offset_deg) <= good_deg
    if is_good:
        return "good"
    if shares := shot.cause_shares:
        return f"usual, mostly {max(shares, key=shares.__getitem__)}"
    return None if shot.poor is None else "usual"
