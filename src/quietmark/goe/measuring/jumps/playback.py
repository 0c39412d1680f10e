"""Physics as a guard: whether a flight plays at the speed, and in the direction, of life."""

from dataclasses import dataclass

from quietmark.errors import Remark
from quietmark.goe.measuring.jumps.gravity import Parabola
from quietmark.goe.measuring.jumps.jump import Playback
from quietmark.goe.measuring.jumps.marks import Marks

# How far the apparent speed may be from the stated one. Bodies differ in size, so it is never 1.
SPEED_TOLERANCE = 1.3
BACKWARDS_LOG_ODDS = 2.0
_LEAST_CONFIDENCE = 0.3


@dataclass(frozen=True)
class Verdict:
    playback: Playback = "normal"
    apparent_slow_motion: float | None = None
    objection: str | None = None  # why its times are not to be trusted


def judge_playback(marks: Marks, parabola: Parabola | None, slow_motion: float | None) -> Verdict:
    sighting = marks.sighting
    if sighting is None or sighting.confidence < _LEAST_CONFIDENCE:
        return Verdict()
    apparent = sighting.slow_motion
    ratio = apparent / (slow_motion or 1)
    if sighting.backwards_log_odds > BACKWARDS_LOG_ODDS and not marks.by_hand:
        return Verdict("reversed", apparent, _BACKWARDS)
    if ratio > SPEED_TOLERANCE:
        return Verdict("slowed", apparent, _wrong_speed(apparent, slow_motion))
    if ratio < 1 / SPEED_TOLERANCE**2:
        return Verdict("sped_up", apparent, _wrong_speed(apparent, slow_motion))
    return Verdict("normal", apparent)


_BACKWARDS = (
    "The clip seems to play backwards: the jump starts like a landing. If it does not, mark "
    "take-off and landing by hand."
)


def _wrong_speed(apparent: float, stated: float | None) -> Remark:
    if apparent >= 1:
        seen = f"about {apparent:.1f} times slower than life"
    else:
        seen = f"about {1 / apparent:.1f} times faster than life"
    if stated is None:
        remedy = "Say by how much with --slow-motion (4 for 120 fps played at 30)."
    else:
        remedy = f"That contradicts a slow motion of {stated:g}. Check --slow-motion."
    return Remark(
        f"Judged by gravity and the skater's size, this jump plays {seen}. {remedy}",
        ["slow_motion"],
    )
