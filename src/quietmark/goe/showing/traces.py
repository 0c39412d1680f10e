"""What the pictures of a clip need and its answer's JSON lacks. The club keeps it by the clip."""

import contextlib

import numpy as np
from pydantic import BaseModel, ValidationError

from quietmark.core.long_work import kept_file
from quietmark.goe.answer import GoeAnswer
from quietmark.goe.measuring import skeletons as points
from quietmark.goe.measuring.jumps.gravity import flight_curve
from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.measuring.skeletons import Skeletons

_CHAINS = [
    points.SHOULDERS,
    points.HIPS,
    *zip(points.WRISTS, points.ELBOWS, points.SHOULDERS, points.HIPS, strict=True),
    *zip(points.HIPS, points.KNEES, points.ANKLES, points.HEELS, points.TOES, strict=True),
]
_JOINTS = sorted({points.NOSE}.union(*_CHAINS))
# The lines of a skeleton, each through some of a trace's joints.
LIMBS = [[_JOINTS.index(point) for point in chain] for chain in _CHAINS]
HIPS = [_JOINTS.index(point) for point in points.HIPS]

# A replay's run-up and run-out, in air times, so that a slowed clip shows as much as any other.
_BEFORE, _AFTER = 1.2, 1.8
_SHORTEST_UNIT_S, _LONGEST_UNIT_S = 0.45, 15
_FILE = "traces.json"


class Curve(BaseModel):
    """The body's rise above the line from take-off to landing."""

    time_s: list[float]
    rise_m: list[float]
    top_m: float  # of the parabola that fits it


class Trace(BaseModel):
    """The skeleton through one jump's replay, in the frames in which it was seen."""

    takeoff_s: float
    landing_s: float
    time_s: list[float]
    joints_px: list[list[tuple[int, int]]]
    curve: Curve | None


class Looks(BaseModel):
    """The pictures that a model graded by, and where it expects people to look in each."""

    time_s: list[float]
    boxes: list[list[float]]
    gaze: list[list[list[float]]] | None


class Traces(BaseModel):
    jumps: list[Trace] = []
    looks: Looks | None = None

    @classmethod
    def of(cls, answer: GoeAnswer) -> "Traces":
        seen = ((jump, answer.skeletons(number)) for number, jump in enumerate(answer.jumps))
        traces = cls(jumps=[_trace(jump, each) for jump, each in seen if each is not None])
        if (opinion := answer._opinion) and len(opinion.time_s):
            gaze = opinion.graded.gaze
            traces.looks = Looks(
                time_s=opinion.time_s.tolist(),
                boxes=opinion.boxes.tolist(),
                gaze=None if gaze is None else gaze.tolist(),
            )
        return traces

    @classmethod
    def kept(cls) -> "Traces":
        """None at all where they have vanished: the pictures then lack their skeletons."""
        with contextlib.suppress(OSError, ValidationError):
            if path := kept_file(_FILE):
                return cls.model_validate_json(path.read_bytes())
        return cls()

    def keep(self) -> None:
        if path := kept_file(_FILE):
            with contextlib.suppress(OSError):
                (draft := path.with_suffix(".new")).write_text(self.model_dump_json())
                draft.replace(path)

    def during(self, takeoff_s: float, landing_s: float) -> Trace | None:
        middle_s = (takeoff_s + landing_s) / 2
        own = (each for each in self.jumps if each.takeoff_s <= middle_s <= each.landing_s)
        return next((each for each in own if len(each.time_s) > 1), None)


def replay_span_s(takeoff_s: float, landing_s: float) -> tuple[float, float]:
    unit_s = min(max(landing_s - takeoff_s, _SHORTEST_UNIT_S), _LONGEST_UNIT_S)
    return takeoff_s - _BEFORE * unit_s, min(landing_s, takeoff_s + unit_s) + _AFTER * unit_s


def _trace(jump: Jump, skeletons: Skeletons) -> Trace:
    shown = skeletons.between(*replay_span_s(jump.takeoff_s, jump.landing_s))
    joints_px = shown.points_px[:, _JOINTS, :2]
    is_seen = np.isfinite(joints_px).all(axis=(1, 2))
    return Trace(
        takeoff_s=jump.takeoff_s,
        landing_s=jump.landing_s,
        time_s=shown.time_s[is_seen].round(4).tolist(),
        joints_px=joints_px[is_seen].round().astype(int).tolist(),
        curve=_curve(jump, skeletons),
    )


def _curve(jump: Jump, skeletons: Skeletons) -> Curve | None:
    """A jump that was given no height must not show one in a plot."""
    if jump.height_m is None or (curve := flight_curve(skeletons, jump)) is None:
        return None
    is_known = np.isfinite(curve.rise_m)
    return Curve(
        time_s=curve.time_s[is_known].round(4).tolist(),
        rise_m=curve.rise_m[is_known].round(3).tolist(),
        top_m=jump.height_m,
    )
