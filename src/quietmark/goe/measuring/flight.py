"""Air time and height from take-off and landing marks, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quietmark.errors import Refusal, Remark
from quietmark.readers.skating.video import Clip

GRAVITY_MS2 = 9.81
# Quadruple jumps last about 0.7 s. The limits leave room for marks that are a few frames out.
SHORTEST_AIR_S, UNUSUAL_AIR_S, LONGEST_AIR_S = 0.2, 0.8, 0.95
# Phones tag ordinary clips too, and drop frames from them in poor light.
_SLOW_MOTION_HZ = 100
# Around take-off: a clip with less than this does not show a whole jump.
LEAST_BEFORE_S, LEAST_AFTER_S = 1.0, 1.5


@dataclass(frozen=True)
class Flight:
    air_time_s: float
    error_s: float  # at most, where each mark is on the nearest frame

    @property
    def height_m(self) -> float:
        """Of a free flight that ends at the level where it began."""
        return GRAVITY_MS2 * self.air_time_s**2 / 8

    @property
    def error_m(self) -> float:
        return GRAVITY_MS2 * (self.air_time_s + self.error_s) ** 2 / 8 - self.height_m

    @property
    def objection(self) -> str | None:
        """Why no skater can have jumped like this, if that is so."""
        if self.air_time_s > LONGEST_AIR_S:
            return Remark(
                f"The marks are {self.air_time_s:.2f} s apart, longer than a skater stays in the "
                "air. If the clip is slowed down, say by how much with --slow-motion (4 for "
                "120 fps played at 30); otherwise check the marks.",
                ["slow_motion"],
            )
        if self.air_time_s < max(SHORTEST_AIR_S, 2 * self.error_s):
            return Remark(
                f"The marks are {self.air_time_s:.2f} s apart, too short for a jump at this frame "
                "rate. Check the marks and --slow-motion.",
                ["slow_motion"],
            )
        return None


def slow_motion_of(clip: Clip, given: float | None) -> float:
    """Seconds of the clip for each real second: as given, or from the camera's tag, or 1."""
    if given is not None:
        return given
    if clip.capture_hz is None or clip.capture_hz < _SLOW_MOTION_HZ:
        return 1
    return max(1, round(clip.capture_hz / clip.rate_hz))


def stated_slow_motion(clip: Clip, given: float | None) -> float | None:
    """The same, but None where neither the user nor the camera has said anything."""
    slow_motion = slow_motion_of(clip, given)
    return slow_motion if given or slow_motion != 1 else None


def check_marks(clip: Clip, takeoff_s: float | None, landing_s: float | None) -> None:
    for name, mark_s in (("take-off", takeoff_s), ("landing", landing_s)):
        if mark_s is not None and not 0 <= mark_s <= clip.duration_s:
            raise Refusal(
                f"The {name} at {mark_s:g} s is outside {clip.path.name}, which lasts "
                f"{clip.duration_s:.2f} s. Give seconds from its first frame, not frame numbers."
            )
    if takeoff_s is not None and landing_s is not None and landing_s <= takeoff_s:
        raise Refusal(
            f"The landing at {landing_s:g} s is not after the take-off at {takeoff_s:g} s. "
            "Check both marks."
        )


def mark_error_s(clip: Clip, marks_s: Sequence[float]) -> float:
    """A mark may be half of the gap between the frames around it from the true moment."""
    gaps_s = np.diff(clip.time_s)
    at = np.searchsorted(clip.time_s, marks_s, side="right") - 1
    return float(gaps_s[at.clip(0, len(gaps_s) - 1)].mean()) / 2


def measure_flight(clip: Clip, takeoff_s: float, landing_s: float, slow_motion: float) -> Flight:
    error_s = 2 * mark_error_s(clip, [takeoff_s, landing_s])
    return Flight((landing_s - takeoff_s) / slow_motion, error_s / slow_motion)


def missing_footage(clip: Clip, takeoff_s: float, slow_motion: float) -> str | None:
    """Why the clip shows too little around this take-off to be graded, if it does."""
    before_s, after_s = takeoff_s / slow_motion, (clip.duration_s - takeoff_s) / slow_motion
    if before_s >= LEAST_BEFORE_S and after_s >= LEAST_AFTER_S:
        return None
    return (
        f"The clip shows {before_s:.1f} s before take-off and {after_s:.1f} s after it. A grade "
        f"needs at least {LEAST_BEFORE_S:g} s and {LEAST_AFTER_S:g} s, and at best 5 s and 3 s."
    )
