"""The frames that the page shows while the coach marks take-off and landing."""

import io
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from quietmark.core.club import Preview, Scalar
from quietmark.core.settings import Strict
from quietmark.errors import Refusal

if TYPE_CHECKING:
    from quietmark.readers.skating.video import Clip

# Decoding starts at a key frame, so a frame's neighbours cost little more than it does.
_FRAMES_AT_ONCE = 16
_FRAME_PX = 854


class FrameChoice(Strict):
    number: int = Field(ge=0, le=10**9)


def _frame_times(files: Sequence[Path], options: Mapping[str, Scalar], _: Strict) -> list[float]:
    return _open_clip(files[0]).time_s.round(6).tolist()


def _frame(files: Sequence[Path], options: Mapping[str, Scalar], wanted: FrameChoice) -> bytes:
    count = len(_open_clip(files[0]).time_s)
    if wanted.number >= count:
        raise Refusal(f"The clip has {count} frames, which count from 0.")
    block, place = divmod(wanted.number, _FRAMES_AT_ONCE)
    return _jpeg_block(files[0], block)[place]


@lru_cache(maxsize=1)
def _open_clip(file: Path) -> "Clip":
    from quietmark.readers.skating.video import read_clip

    return read_clip(file)


@lru_cache(maxsize=4)
def _jpeg_block(file: Path, block: int) -> list[bytes]:
    from PIL import Image

    from quietmark.readers.skating.video import read_frames

    clip, pictures = _open_clip(file), []
    time_s = clip.time_s[block * _FRAMES_AT_ONCE :][:_FRAMES_AT_ONCE]
    for pixels in read_frames(clip, time_s, _FRAME_PX):
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=85)
        pictures.append(buffer.getvalue())
    return pictures


PREVIEWS = (
    Preview("frames", "The time of each of a clip's frames, in seconds.", _frame_times),
    Preview("frames/{number}", "One frame, counted from 0.", _frame, FrameChoice, "image/jpeg"),
)
