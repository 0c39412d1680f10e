"""What the page shows while the coach marks a recording: a trace, frames or a table's columns."""

import base64
import io
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from quietmark.core.settings import parse
from quietmark.errors import Refusal

if TYPE_CHECKING:
    from quietmark.quiet_eye.measuring.trace import Trace
    from quietmark.quiet_eye.options import ReadingOptions
    from quietmark.readers.skating.video import Clip

_TRACE_POINTS = 3000
# Decoding starts at a key frame, so a frame's neighbours cost little more than it does.
_FRAMES_AT_ONCE = 16
_FRAME_PX = 854


def trace(
    files: list[str], options: Mapping[str, Any], start_s: float, end_s: float
) -> dict[str, Any]:
    """A stretch as the analysis sees it. A long one is thinned so that each spike still shows."""
    from quietmark.quiet_eye.measuring.trace import TRACE_HZ
    from quietmark.quiet_eye.options import ReadingOptions

    reading = parse(
        ReadingOptions, {name: options.get(name) for name in ReadingOptions.model_fields}
    )
    sizes = tuple((file, Path(file).stat().st_size) for file in files)
    whole, names = _open_trace(sizes, reading)
    count = whole.values.shape[1]
    ends = (np.array([start_s, end_s]) - whole.start_s) * TRACE_HZ
    first, last = np.clip(ends, 0, count).astype(int)
    values, step = whole.values[:, first:last], 1
    if values.shape[1] > _TRACE_POINTS:
        step = -(-values.shape[1] // _TRACE_POINTS)
        starts = np.arange(0, values.shape[1], 2 * step)
        extremes = [each.reduceat(values, starts, axis=1) for each in (np.fmin, np.fmax)]
        values = np.stack(extremes, axis=2).reshape(len(names), -1)
    return {
        "first_s": whole.start_s,
        "last_s": whole.start_s + (count - 1) / TRACE_HZ,
        "start_s": whole.start_s + first / TRACE_HZ,
        "step_s": step / TRACE_HZ,
        "channels": names,
        "values": values.tolist(),
    }


def columns(file: str) -> list[dict[str, Any]]:
    from quietmark.readers.tables.table import read_table

    return [{"heading": name, "cells": cells} for name, cells in read_table(file).preview()]


def frame_times(file: str) -> list[float]:
    return _open_clip(file).time_s.round(6).tolist()


def frame(file: str, number: int) -> str:
    """A JPEG picture, in base 64."""
    count = len(_open_clip(file).time_s)
    if number >= count:
        raise Refusal(f"The clip has {count} frames, which count from 0.")
    block, place = divmod(number, _FRAMES_AT_ONCE)
    return _frames(file, block)[place]


@lru_cache(maxsize=1)
def _open_trace(
    files: tuple[tuple[str, int], ...], options: "ReadingOptions"
) -> tuple["Trace", list[str]]:
    """Each file comes with its size, as a stream's may have grown."""
    from quietmark.quiet_eye.measuring.trace import open_recording, to_trace

    eog = open_recording([Path(file) for file, _ in files], options)
    return to_trace(eog.samples, eog.rate_hz, eog.start_s), list(eog.channels)


@lru_cache(maxsize=1)
def _open_clip(file: str) -> "Clip":
    from quietmark.readers.skating.video import read_clip

    return read_clip(Path(file))


@lru_cache(maxsize=4)
def _frames(file: str, block: int) -> list[str]:
    from PIL import Image

    from quietmark.readers.skating.video import read_frames

    clip, pictures = _open_clip(file), []
    time_s = clip.time_s[block * _FRAMES_AT_ONCE :][:_FRAMES_AT_ONCE]
    for pixels in read_frames(clip, time_s, _FRAME_PX):
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=85)
        pictures.append(base64.b64encode(buffer.getvalue()).decode())
    return pictures
