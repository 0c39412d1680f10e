"""Checks a gyroscope against gravity, whose direction also shows how far a sensor turned."""

import numpy as np

_BLOCK_S = 0.25
_LEAST_TILT_DEG = 10.0
_FEWEST_TILTS = 2


def degrees_per_unit(time_s: np.ndarray, gyro: np.ndarray, acc: np.ndarray) -> float | None:
    """1 for a gyroscope in degrees a second, and 57 in radians. None if it was hardly tilted."""
    if len(time_s) < 2:
        return None
    blocks = ((time_s - time_s[0]) // _BLOCK_S).astype(np.int64)
    firsts = np.r_[0, np.flatnonzero(np.diff(blocks)) + 1]
    counts = np.diff(firsts, append=len(blocks))[:, None]
    rate, down = (np.add.reduceat(values, firsts) / counts for values in (gyro, acc))
    size = np.linalg.norm(down, axis=1)
    is_gravity = np.abs(size - np.median(size)) < 0.15 * np.median(size)
    down /= np.maximum(size, 1e-9)[:, None]

    # From each block to the next but one.
    usable = (blocks[firsts][2:] - blocks[firsts][:-2] == 2) & is_gravity[2:] & is_gravity[:-2]
    tilt_deg = np.degrees(np.arccos((down[2:] * down[:-2]).sum(axis=1).clip(-1, 1)))
    turned = (rate[:-2] / 2 + rate[1:-1] + rate[2:] / 2) * _BLOCK_S
    across_gravity = np.linalg.norm(np.cross(turned, down[1:-1]), axis=1)
    if (tilted := usable & (tilt_deg > _LEAST_TILT_DEG)).sum() < _FEWEST_TILTS:
        return None
    return float(np.median(tilt_deg[tilted] / np.maximum(across_gravity[tilted], 1e-9)))
