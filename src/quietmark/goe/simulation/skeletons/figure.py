"""Turns a motion into the joints of a body on the ice."""

import numpy as np

from quietmark.goe.simulation.skeletons.timeline import Motion
from quietmark.goe.simulation.skeletons.wandering import wander

# The order of the joints. All but the first two are a left one and then a right one.
JOINTS = ("head", "nose", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "heel", "toe")
# In leg lengths, which run from the hip to the blade.
_ANKLE_HEIGHT, _STRAIGHT_LEG, _ARM = 0.15, 0.85, 0.56
_FORWARDS, _LEFT, _UP = np.eye(3)


def joints_m(
    motion: Motion, time_s: np.ndarray, leg_m: float, rng: np.random.Generator
) -> np.ndarray:
    """(n, 18, 3) on the rink, with the third axis upwards from the ice."""
    local = _in_own_frame(motion, time_s, rng) * leg_m
    step_s = np.diff(time_s, prepend=time_s[0])
    curving = rng.normal(0, 0.4) + 0.4 * wander(rng, time_s, 2.0)[:, 0]
    is_on_ice = motion.hips < 1.1
    course = rng.uniform(0, 2 * np.pi) + np.cumsum(curving * is_on_ice * step_s)
    path = np.cumsum(motion.speed_ms * step_s * np.exp(1j * course))
    facing = np.exp(1j * (course + 2 * np.pi * motion.facing))
    level = path[:, None] + facing[:, None] * (local[..., 0] + 1j * local[..., 1])
    # Leaning into an edge, or tilting in the air, shifts each joint by its height.
    lean = 0.14 * wander(rng, time_s, 0.8, 2) @ np.array([1, 1j])
    level += lean[:, None] * local[..., 2]
    if rng.random() < 0.3:  # a skater who turns to the right
        level = level.conj()
        local = local[:, _SWAPPED]
        level = level[:, _SWAPPED]
    return np.stack([level.real, level.imag, local[..., 2] + leg_m * motion.hips[:, None]], -1)


_SWAPPED = np.arange(18) ^ (np.arange(18) >= 2)


def _in_own_frame(motion: Motion, time_s: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Forwards, to the left and upwards from between the hips, in leg lengths."""
    bow = motion.pose[:, :1]
    spine = np.sin(bow) * _FORWARDS + np.cos(bow) * _UP
    chest = np.cos(bow) * _FORWARDS - np.sin(bow) * _UP
    twist = 0.3 * wander(rng, time_s, 0.4)
    across = np.cos(twist) * _LEFT - np.sin(twist) * chest
    neck = rng.uniform(0.5, 0.62) * spine
    head = neck + rng.uniform(0.15, 0.2) * (0.7 * spine + 0.3 * _UP)
    half_shoulders, half_hips = rng.uniform(0.15, 0.21), rng.uniform(0.09, 0.12)
    sides = []
    for side, foot, hand in ((1, slice(4, 7), slice(10, 13)), (-1, slice(1, 4), slice(7, 10))):
        shoulder = neck + side * half_shoulders * across
        reach = _at_most(motion.pose[:, hand] * [1, side, 1], 1) * _ARM
        elbow = _bent(reach, _ARM, np.array([-0.3, 0.6 * side, -0.7]))
        hip = np.broadcast_to(side * half_hips * _LEFT, neck.shape)
        leg = _leg(motion.pose[:, foot] * [1, side, 1], motion.hips, side)
        sides.append([shoulder, shoulder + elbow, shoulder + reach, hip, *(hip + leg)])
    pairs = [joint for pair in zip(*sides, strict=True) for joint in pair]
    return np.stack([head, head + 0.1 * chest, *pairs], axis=1)


def _leg(foot: np.ndarray, hips: np.ndarray, side: int) -> np.ndarray:
    """Knee, ankle, heel and toe, from the hip. What the leg cannot reach, the toe points to."""
    ankle = foot * [1, 1, 0] - (np.minimum(foot[:, 2], hips) - _ANKLE_HEIGHT)[:, None] * _UP
    beyond = np.linalg.norm(ankle, axis=1, keepdims=True) - 0.98 * _STRAIGHT_LEG
    ankle = _at_most(ankle, 0.99 * _STRAIGHT_LEG)
    knee = _bent(ankle, _STRAIGHT_LEG, np.array([1, 0.2 * side, 0.2]))
    is_lifted = (hips - foot[:, 2])[:, None].clip(0, 0.2) / 0.2
    pointing = np.maximum(7 * beyond, 0.5 * is_lifted).clip(0, 0.9)
    along = np.cos(pointing) * _FORWARDS - np.sin(pointing) * _UP
    under = ankle - 0.06 * _UP
    return np.array([knee, ankle, under - 0.04 * along, under + 0.15 * along])


def _at_most(vectors: np.ndarray, length: float) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True) / length, 1)


def _bent(end: np.ndarray, length: float, towards: np.ndarray) -> np.ndarray:
    """The middle joint of a limb of two equal parts, which bends towards that side."""
    squared = np.sum(end**2, axis=1, keepdims=True) + 1e-9
    aside = towards - end * (end @ towards)[:, None] / squared
    aside /= np.linalg.norm(aside, axis=1, keepdims=True) + 1e-9
    return end / 2 + aside * np.sqrt((length**2 - squared).clip(0)) / 2
