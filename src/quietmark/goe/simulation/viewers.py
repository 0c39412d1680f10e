"""The simulator's viewers: where judges and skaters look, at 60 Hz."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

RATE_HZ = 60
# Shares of the face, upper body, lower body and boots: the paper's Table 8.
_SHARES = {"judge": (0.23, 0.46, 0.24, 0.07), "skater": (0.37, 0.45, 0.15, 0.03)}
_TARGETS = (("head",), ("neck", "hip"), ("hip", "skating knee", "free knee"), ("skating foot",))


@dataclass(frozen=True)
class Viewer:
    name: str
    role: str
    shares: np.ndarray
    dwell_s: float
    bias: float


def draw_viewers(rng: np.random.Generator) -> list[Viewer]:
    return [
        Viewer(
            name=f"sim-{role}-{letter}",
            role=role,
            shares=rng.dirichlet(80 * np.array(shares)),
            dwell_s=rng.uniform(0.42, 0.62),
            bias=rng.normal(0, 0.4),
        )
        for role, shares in _SHARES.items()
        for letter in "abc"
    ]


def watch(
    viewer: Viewer,
    joints_px: Mapping[str, np.ndarray],
    frame_s: np.ndarray,
    frame_px: tuple[int, int],
    rng: np.random.Generator,
) -> np.ndarray:
    """Each sample's place in the clip's pixels: NaN during a blink."""
    time_s = np.arange(0, frame_s[-1], 1 / RATE_HZ)
    targets = [np.mean([joints_px[name] for name in names], axis=0) for names in _TARGETS]
    xy_px = np.full((len(time_s), 2), np.nan)
    start = 0
    while start < len(time_s):
        look = slice(start, start + max(6, round(rng.gamma(3, viewer.dwell_s / 3) * RATE_HZ)))
        target = targets[rng.choice(len(targets), p=viewer.shares)]
        if rng.random() < 0.04:  # a glance at the adverts or the crowd
            target = np.broadcast_to(rng.uniform(0, 1, 2) * frame_px * (1, 0.5), target.shape)
        path = np.column_stack([np.interp(time_s[look], frame_s, axis) for axis in target.T])
        # The eye follows a moving body only in part, and catches up with its next saccade.
        xy_px[look] = 0.65 * path.mean(axis=0) + 0.35 * path + rng.normal(0, 1.5, 2)
        if start:
            xy_px[start] = (xy_px[start - 1] + xy_px[start]) / 2
        start = look.stop + (int(rng.integers(6, 16)) if rng.random() < 0.12 else 0)
    return xy_px + rng.normal(0, 0.2, xy_px.shape)
