"""The same skeletons, as an edited clip would give them."""

from dataclasses import replace

import numpy as np

from quietmark.goe.measuring.skeletons import Skeletons


def slowed(skeletons: Skeletons, slow_motion: float) -> Skeletons:
    """The same frames, further apart."""
    return replace(skeletons, time_s=skeletons.time_s * slow_motion)


def played_backwards(skeletons: Skeletons) -> Skeletons:
    """What happened at t now happens at the sum of the first and last times, less t."""
    time_s = skeletons.time_s
    return replace(frames_of(skeletons, np.arange(len(time_s))[::-1]), time_s=_mirrored(time_s))


def repeated_to(skeletons: Skeletons, rate_hz: float) -> Skeletons:
    """At another frame rate, by showing frames twice or leaving them out."""
    time_s = np.arange(skeletons.time_s[0], skeletons.time_s[-1], 1 / rate_hz)
    nearest = np.interp(time_s, skeletons.time_s, np.arange(len(skeletons))).round().astype(int)
    return replace(frames_of(skeletons, nearest), time_s=time_s)


def frames_of(skeletons: Skeletons, rows: np.ndarray) -> Skeletons:
    background = skeletons.background
    return replace(
        skeletons,
        time_s=skeletons.time_s[rows],
        points_px=skeletons.points_px[rows],
        visibility=skeletons.visibility[rows],
        background=None if background is None else background[rows],
    )


def _mirrored(time_s: np.ndarray) -> np.ndarray:
    return time_s[0] + time_s[-1] - time_s[::-1]
