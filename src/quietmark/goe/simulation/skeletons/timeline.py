"""A performance as a list of keys, and the smooth motion through them."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

from quietmark.goe.simulation.skeletons.poses import UPRIGHT, Pose

FORWARDS, BACKWARDS = 0.0, 0.5
_POSE_SCATTER = np.array([0.12, *[0.09, 0.06, 0.035] * 2, *[0.18] * 6])


@dataclass(frozen=True)
class TrueJump:
    takeoff_s: float
    landing_s: float
    revolutions: float
    ending: str  # clean, combination, step_out, hand_down or fall


@dataclass(frozen=True)
class Motion:
    pose: np.ndarray  # (n, 13), as `Pose.row`
    hips: np.ndarray  # above the ice, in leg lengths
    facing: np.ndarray  # in turns from the direction of travel
    speed_ms: np.ndarray


class Timeline:
    """Moves add keys to its end."""

    def __init__(self, rng: np.random.Generator, leg_m: float) -> None:
        self.rng, self.leg_m = rng, leg_m
        self.now_s, self.speed_ms = 0.0, rng.uniform(0, 5)
        self.facing = FORWARDS if rng.random() < 0.5 else BACKWARDS
        self.jumps: list[TrueJump] = []
        self._keys: list[list[float]] = []
        self._poses: dict[float, np.ndarray] = {}
        self.key(0, UPRIGHT, 0.95)

    def key(
        self, after_s: float, pose: Pose | None, hips: float, turn: float = 0, rising: float = 0
    ) -> None:
        """`hips` is in leg lengths above the ice, and `rising` in leg lengths a second.

        Without a pose, the limbs move on between those of the keys on either side.
        """
        self.hips = hips
        self.now_s += after_s
        self.facing += turn
        self._keys.append([self.now_s, hips, rising, self.facing, self.speed_ms])
        if pose is not None:
            self._poses[self.now_s] = pose.row()

    def turn_to(self, facing: float) -> float:
        """The shortest turn after which the skater faces that way."""
        return (facing - self.facing + 0.5) % 1 - 0.5

    def motion(self, time_s: np.ndarray) -> Motion:
        """A cubic between two keys of a flight is its parabola, exactly."""
        key_s, hips, rising, facing, speed_ms = np.array(self._keys).T
        poses = np.array(list(self._poses.values()))
        poses += _POSE_SCATTER * self.rng.normal(size=poses.shape)
        poses[:, 0] *= self.rng.uniform(0.6, 1.25)  # some skaters bow more than others
        limbs = PchipInterpolator(list(self._poses), poses)(time_s)
        travel = PchipInterpolator(key_s, np.column_stack([facing, speed_ms]))(time_s)
        height = CubicHermiteSpline(key_s, hips, rising)(time_s)
        return Motion(limbs, height, travel[:, 0], travel[:, 1])
