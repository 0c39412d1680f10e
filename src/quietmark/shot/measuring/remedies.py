"""A coach's words for a direction, and for what to do about each cause."""

import cmath
import math

from quietmark.shot.measuring.shot import Cause

_DIRECTIONS = ("right", "high right", "high", "high left", "left", "low left", "low", "low right")


def direction_of(place: complex) -> str:
    """One of eight, for a place whose real part is to the right."""
    return _DIRECTIONS[round(cmath.phase(place) / (math.pi / 4)) % 8]


def remedy_for(cause: Cause, direction: str | None) -> str:
    """For one shot. No remedy depends on which hand the shooter uses, as no sensor tells."""
    way = direction or "off the centre"
    if cause == "aim":
        return f"The whole hold sat {way}. Check the sight picture and the natural point of aim."
    if cause == "hold":
        return (
            f"The hold had swayed {way} when the shot broke. "
            "Fire as it settles, or put the gun down and start again."
        )
    if direction in ("left", "right"):
        fix = "Press straight back, with the finger clear of the grip."
    elif direction and direction.startswith("high"):
        fix = "Keep the grip and the shoulder as they are until after the shot."
    else:
        fix = "Build the pressure evenly, and let the shot surprise you."
    return f"The gun was pulled {way} in the last quarter second. {fix}"


def drill_for(cause: Cause, detail: str | None) -> str:
    """For a session. `detail` is the way that the hold sways, or that releases are pulled."""
    if cause == "aim":
        return (
            "The holds are centred in different places. Before each shot, close your eyes, "
            "relax, and check that the gun still points at the centre."
        )
    if cause == "release":
        way = f" {detail}" if detail else ""
        return (
            f"The gun is pulled{way} as the shot breaks. Dry fire at a blank wall until the "
            "sights stay still through the click."
        )
    if detail == "sideways":
        return (
            "It sways mostly from side to side. Check the balance and the set of the feet, and "
            "practise holding on an upright line."
        )
    if detail == "up and down":
        return (
            "It sways mostly up and down. Settle the breath before the last second, and practise "
            "holding on a level line."
        )
    return (
        "The gun's sway carries the shots out. Practise holds of 10 to 15 seconds without firing, "
        "and start a shot again if it does not settle."
    )
