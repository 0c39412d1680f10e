"""What BlazePose makes of a filmed body: jitter, drift, swapped sides, blurred legs and losses."""

from dataclasses import replace

import numpy as np

from quietmark.goe.measuring.jumps.body import TYPICAL_LENGTH_M
from quietmark.goe.measuring.skeletons import HIPS, KNEES, POINTS, Skeletons
from quietmark.goe.simulation.skeletons.camera import Footage
from quietmark.goe.simulation.skeletons.wandering import wander

# From frame to frame on the ice, as a share of the body's length, in the order of `JOINTS`.
# These are BlazePose's on real practice clips, where they grow by about 0.6 in the air.
_JITTER = np.repeat([0.008, 0.011, 0.025, 0.035, 0.01, 0.017, 0.023, 0.026, 0.028], 2)
_MORE_IN_A_TURN, _SHARED_JITTER, _DEPTH_JITTER = 0.6, 0.005, 4.5
_SHOULDERS, _HIPS, _LEGS = [2, 3], [8, 9], slice(10, 18)
# The joint that stands in for each of BlazePose's points.
_JOINT_OF_POINT = [*[1] * 7, 0, 0, 1, 1, 2, 3, 4, 5, *[6, 7] * 4, *range(8, 18)]


def as_seen(
    footage: Footage, time_s: np.ndarray, rng: np.random.Generator, noise: float = 1.0
) -> Skeletons:
    """`noise` is 1 for that of real practice clips, and 0 for none."""
    joints = footage.joints_px.astype(np.float32)
    count = len(joints)
    length_px = (footage.metre_px * TYPICAL_LENGTH_M).astype(np.float32)[:, None, None]
    blur = _blur(joints, time_s)[:, None, None]
    joints[..., 2] *= rng.uniform(2.5, 5.5)
    _misplace_legs(joints, time_s, blur * min(noise, 1), rng)

    jitter = rng.standard_normal(joints.shape, np.float32)
    jitter *= np.where(rng.random((count, 18, 1)) < 0.06, np.float32(3.5), np.float32(0.9))
    drift = wander(rng, time_s, 0.25, 54).reshape(joints.shape)
    error = (jitter + 0.8 * drift) * _JITTER[:, None].astype(np.float32)
    error[..., 2] *= _DEPTH_JITTER
    error += _SHARED_JITTER * rng.standard_normal((count, 1, 3), np.float32)
    joints += noise * length_px * (1 + _MORE_IN_A_TURN * blur) * error

    chance = noise * (0.01 + 0.04 * blur.ravel())
    _swap_sides(joints, slice(2, 18), rng.random(count) < chance)
    _swap_sides(joints, _LEGS, rng.random(count) < 4 * chance)
    is_lost = rng.random(count) < chance / 2
    joints[is_lost] = np.nan
    return Skeletons(
        time_s,
        joints[:, _JOINT_OF_POINT],
        np.where(is_lost[:, None], 0, np.full(POINTS, 0.9, np.float32)),
        footage.width_px,
        footage.height_px,
        footage.background,
    )


def with_mishaps(skeletons: Skeletons, rng: np.random.Generator) -> Skeletons:
    """The tracker loses the skater, slips to something nearby, or garbles the skeleton."""
    points, time_s = skeletons.points_px.copy(), skeletons.time_s
    for start_s in rng.uniform(time_s[0], time_s[-1], rng.poisson(0.3 * np.ptp(time_s))):
        rows = slice(*np.searchsorted(time_s, [start_s, start_s + 0.03 + rng.exponential(0.2)]))
        part = points[rows]
        if not np.isfinite(part).any():
            continue
        size_px = np.nanmax(part[..., 1]) - np.nanmin(part[..., 1])
        kind = rng.random()
        if kind < 0.4:
            part[:] = np.nan
        elif kind < 0.7:
            middle = part.mean(axis=1, keepdims=True)
            part += (part - middle) * rng.uniform(-0.5, 0.2) + size_px * rng.normal(0, 0.2, 3)
        else:
            part += size_px * rng.normal(0, 0.05, part.shape)
            part += size_px * rng.normal(0, 0.06, (len(part), 1, 3))
    if rng.random() < 0.3:
        _hide_legs(points, time_s, rng)
    return replace(skeletons, points_px=points)


def _hide_legs(points: np.ndarray, time_s: np.ndarray, rng: np.random.Generator) -> None:
    """Behind the boards or below the picture for some seconds, where they are guessed wildly."""
    start_s = rng.uniform(time_s[0], time_s[-1])
    is_hidden = (time_s > start_s) & (time_s < start_s + rng.uniform(1, 4))
    hips = points[is_hidden][:, HIPS].mean(axis=1, keepdims=True)
    stretch = 1 + 0.2 * wander(rng, time_s, rng.uniform(0.1, 0.5))[is_hidden, :, None]
    points[is_hidden, KNEES[0] :] = hips + stretch * (points[is_hidden, KNEES[0] :] - hips)


def _blur(joints: np.ndarray, time_s: np.ndarray) -> np.ndarray:
    """From 0 to 1, as the shoulders turn at up to three revolutions a second."""
    across = joints[:, _SHOULDERS[0]] - joints[:, _SHOULDERS[1]]
    turned = np.unwrap(np.arctan2(across[:, 2], across[:, 0])) / (2 * np.pi)
    return (np.abs(np.gradient(turned, time_s)) / 3).clip(0, 1).astype(np.float32)


def _misplace_legs(
    joints: np.ndarray, time_s: np.ndarray, blur: np.ndarray, rng: np.random.Generator
) -> None:
    """Blurred legs are drawn too short or long and too close together, and the hips slide up or down."""
    hips = joints[:, _HIPS].mean(axis=1, keepdims=True)
    shorter, closer, sliding = wander(rng, time_s, 0.3, 3).T[..., None, None]
    legs = joints[:, _LEGS] - hips
    middles = np.repeat((legs[:, 0::2] + legs[:, 1::2]) / 2, 2, axis=1)
    legs += (middles - legs) * ((0.1 + 0.3 * blur) * (0.5 + closer)).clip(0, 1)
    legs *= 1 - blur * (rng.uniform(-0.08, 0.08) + 0.06 * shorter)
    joints[:, _LEGS] = hips + legs
    trunk = joints[:, _SHOULDERS].mean(axis=1, keepdims=True) - hips
    joints[:, _HIPS] += trunk * blur * (rng.normal(0, 0.04) + 0.03 * sliding)


def _swap_sides(joints: np.ndarray, which: slice, frames: np.ndarray) -> None:
    order = np.arange(18)
    order[which] ^= 1
    joints[frames] = joints[frames][:, order]
