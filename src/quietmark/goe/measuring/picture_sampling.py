"""The pictures that a network sees."""

import numpy as np
from pydantic import Field

from quietmark.core.settings import Strict
from quietmark.goe.measuring.scanning import AFTER_S, BEFORE_S
from quietmark.goe.measuring.tracking import Track, crop
from quietmark.readers.skating.video import Clip, read_frames

# From the take-off's preparation to the end of the landing position.
_JUMP_S = (-0.3, 1.9)
_LARGEST_PX = 1280


class Sampling(Strict):
    """Which pictures of the eight seconds around take-off a network sees."""

    frames: int = Field(ge=4, le=240)
    size_px: int = Field(ge=24, le=448, multiple_of=8)
    focus: float = Field(ge=0, le=0.9)
    follow: bool


def moments_s(sampling: Sampling) -> np.ndarray:
    """Times from take-off. A share `focus` of them is spent on the jump, the rest evenly."""
    knots_s = np.array([-BEFORE_S, *_JUMP_S, AFTER_S])
    even = (knots_s + BEFORE_S) / (BEFORE_S + AFTER_S)
    reached = (1 - sampling.focus) * even + sampling.focus * np.array([0, 0, 1, 1])
    return np.interp((np.arange(sampling.frames) + 0.5) / sampling.frames, reached, knots_s)


def boxes_of(clip: Clip, track: Track, time_s: np.ndarray, sampling: Sampling) -> np.ndarray:
    if sampling.follow:
        return track.boxes(time_s)
    return np.tile([0, 0, clip.width_px / clip.height_px, 1], (len(time_s), 1))


def pictures(clip: Clip, time_s: np.ndarray, boxes: np.ndarray, size_px: int) -> np.ndarray:
    """(frames, size, size, 3) bytes. Frames are decoded no larger than the boxes need."""
    longest = max(1, clip.width_px / clip.height_px) / boxes[0, 3]
    longest_px = min(_LARGEST_PX, round(2 * size_px * longest))
    return crop(read_frames(clip, time_s, longest_px), boxes, size_px)
