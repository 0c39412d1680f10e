"""Key poses of a skater who turns to the left and so lands on the right foot.

Feet are placed from their hip in leg lengths, as (forwards, outwards, down). A foot that would
reach below the ice stands on it, with the knee bent. Hands are placed from their shoulder in arm
lengths, as (forwards, outwards, up).
"""

from typing import NamedTuple

import numpy as np

Place = tuple[float, float, float]


class Pose(NamedTuple):
    bow: float  # of the trunk, forwards, in radians
    right_foot: Place
    left_foot: Place
    right_hand: Place
    left_hand: Place

    def row(self) -> np.ndarray:
        return np.array([self.bow, *self[1], *self[2], *self[3], *self[4]])

    def mirrored(self) -> "Pose":
        return Pose(self.bow, self.left_foot, self.right_foot, self.left_hand, self.right_hand)


# A blade on the ice reaches a little beyond the straight leg, on its toe pick.
STANDING: Place = (0, 0, 1.12)
_WIDE: Place = (0.1, 0.9, -0.25)
_LOW: Place = (0.1, 0.25, -0.9)
_AHEAD: Place = (0.85, 0.2, -0.2)
_BEHIND: Place = (-0.6, 0.5, -0.45)
_FOLDED: Place = (0.3, -0.25, -0.25)
_OVERHEAD: Place = (0.15, -0.1, 0.9)
ARMS = (
    (_WIDE, _WIDE),
    (_LOW, _LOW),
    (_AHEAD, _BEHIND),
    (_BEHIND, _AHEAD),
    (_FOLDED, _FOLDED),
    (_OVERHEAD, _OVERHEAD),
    (_OVERHEAD, _WIDE),
)

UPRIGHT = Pose(0.05, STANDING, STANDING, _LOW, _LOW)
GLIDE = Pose(0.25, STANDING, (-0.2, 0.1, 0.82), _WIDE, _WIDE)
PUSH = Pose(0.45, STANDING, (-0.45, 0.4, 0.8), _WIDE, _WIDE)
CROSSED = Pose(0.45, (0.1, -0.15, 1.12), (-0.15, -0.5, 0.85), _AHEAD, _BEHIND)
STRIDE = Pose(0.1, (0.3, 0, 1.12), (-0.3, 0, 0.95), _LOW, _LOW)
KNEE_UP = Pose(0.05, STANDING, (0.3, 0.1, 0.5), _WIDE, _WIDE)
KICK = Pose(-0.1, STANDING, (0.8, 0.3, 0.1), _WIDE, _OVERHEAD)
SPIRAL = Pose(1.45, STANDING, (-0.95, 0.1, -0.2), _WIDE, _WIDE)
LUNGE = Pose(0.2, (0.2, 0, 1.12), (-0.85, 0.1, 0.6), _WIDE, _WIDE)
EAGLE = Pose(0.0, (0, 0.35, 1.1), (0, 0.35, 1.1), _WIDE, _WIDE)
BENT_OVER = Pose(1.2, STANDING, STANDING, (0.3, 0, -0.9), (0.3, 0, -0.9))
SIT = Pose(0.8, (0.15, 0, 1.12), (0.9, -0.1, 0.25), _AHEAD, _AHEAD)
LAYBACK = Pose(-0.9, STANDING, (-0.55, 0.3, 0.5), _OVERHEAD, _OVERHEAD)
SCRATCH = Pose(0.0, STANDING, (0.1, -0.15, 0.8), _FOLDED, _FOLDED)
FALLEN = Pose(0.1, (0.8, 0.1, 0.5), (0.6, 0.3, 0.5), (-0.3, 0.4, -0.85), (0.2, 0.5, -0.8))

_SWINGING: Place = (0.25, 0.35, -0.85)
_SPREAD: Place = (0.05, 1.0, -0.05)
_CLOSING: Place = (0.4, 0.05, -0.1)
# For each way to take off: the glide into it, the deepest bend, and the moment of leaving.
AXEL = (
    Pose(0.3, (-0.25, 0.1, 0.9), STANDING, _WIDE, _WIDE),
    Pose(0.65, (-0.55, 0.15, 0.6), (0.15, 0, 1.12), _BEHIND, _BEHIND),
    Pose(0.1, (0.4, 0.1, 0.7), STANDING, _CLOSING, _CLOSING),
)
TOE_JUMP = (
    Pose(0.35, (-0.1, 0.05, 0.9), STANDING, _BEHIND, _AHEAD),
    Pose(0.65, (-0.75, 0.1, 0.7), (0.2, 0, 1.12), _BEHIND, _AHEAD),
    Pose(0.1, STANDING, (0.12, 0.05, 0.98), _CLOSING, _CLOSING),
)
LOOP = (
    Pose(0.45, STANDING, (0.25, -0.1, 0.95), _BEHIND, _AHEAD),
    Pose(0.7, STANDING, (0.25, -0.1, 0.9), _SWINGING, _AHEAD),
    Pose(0.1, STANDING, (0.2, -0.1, 0.88), _CLOSING, _CLOSING),
)
SALCHOW = (
    Pose(0.35, (-0.35, 0.15, 0.85), STANDING, _BEHIND, _AHEAD),
    Pose(0.7, (-0.1, 0.55, 0.85), STANDING, _WIDE, _AHEAD),
    Pose(0.1, (0.25, -0.05, 0.85), STANDING, _CLOSING, _CLOSING),
)
TOE_LOOP = tuple(pose.mirrored() for pose in TOE_JUMP)
TAKEOFFS = (AXEL, AXEL, TOE_JUMP, TOE_LOOP, LOOP, SALCHOW)
ARM_SWING = (_SWINGING, _SWINGING)

TIGHT = Pose(0.0, (0, -0.08, 1.07), (0.06, -0.12, 1.02), _FOLDED, _FOLDED)
OPEN = Pose(0.1, (0, 0.05, 1.04), (0.15, 0.1, 0.75), (0.5, 0.3, -0.3), (0.5, 0.3, -0.3))
POPPED = Pose(0.3, (0.1, 0.1, 0.9), (0.25, 0.15, 0.45), _WIDE, _AHEAD)
SPLIT = Pose(0.05, (0.4, 0.1, 0.9), (-0.35, 0.1, 0.9), _AHEAD, _WIDE)
LOOSE = (OPEN, OPEN, POPPED, SPLIT)  # in the air, with a turn or less
TOUCHDOWN = Pose(0.2, STANDING, (0.17, -0.08, 0.92), (0.35, 0.05, -0.4), (0.35, 0.05, -0.4))
ABSORBING = Pose(0.75, (0.05, 0, 1.12), (0.3, 0.2, 0.65), (0.3, 0.7, -0.45), (0.4, 0.6, -0.4))
OPENING = Pose(0.7, (0.05, 0, 1.12), (-0.1, 0.65, 0.5), _SPREAD, _SPREAD)
CHECKED = Pose(0.65, (0.05, 0, 1.12), (-0.8, 0.3, 0.3), _SPREAD, _SPREAD)
HAND_DOWN = Pose(1.5, (0.1, 0, 1.12), (-0.5, 0.4, 0.6), (0.2, 0.2, -0.97), (0.3, 0.5, -0.7))


def reaching_back(pose: Pose) -> Pose:
    """With the higher foot stretched out behind."""
    if pose.right_foot[2] < pose.left_foot[2]:
        return pose._replace(right_foot=(-0.8, 0.1, 0.45))
    return pose._replace(left_foot=(-0.8, 0.1, 0.45))


def with_arms(pose: Pose, arms: tuple[Place, Place]) -> Pose:
    return pose._replace(right_hand=arms[0], left_hand=arms[1])


def blended(one: Pose, other: Pose, share: float) -> Pose:
    """That share of the way from one to the other."""
    bow, *places = (1 - share) * one.row() + share * other.row()
    return Pose(bow, *((x, y, z) for x, y, z in np.reshape(places, (4, 3))))
