"""The pictures on the page. They are made here, as no browser plays every phone's clips."""

import base64
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from quietmark.core.club import Preview, Scalar
from quietmark.core.settings import Strict
from quietmark.errors import Refusal

if TYPE_CHECKING:
    from quietmark.readers.skating.video import Clip

# Decoding starts at a key frame, so a frame's neighbours cost little more than it does.
_FRAMES_AT_ONCE = 16
_REPLAY_FRAMES, _REPLAY_PX = 128, 400


class FrameChoice(Strict):
    number: int = Field(ge=0, le=10**9)
    longest_px: int = Field(854, ge=64, le=1280)


class ReplayChoice(Strict):
    takeoff_s: float
    landing_s: float


def _frame_times(files: Sequence[Path], options: Mapping[str, Scalar], _: Strict) -> list[float]:
    return _open_clip(files[0]).time_s.round(6).tolist()


def _frame(files: Sequence[Path], options: Mapping[str, Scalar], wanted: FrameChoice) -> bytes:
    count = len(_open_clip(files[0]).time_s)
    if wanted.number >= count:
        raise Refusal(f"The clip has {count} frames, which count from 0.")
    block, place = divmod(wanted.number, _FRAMES_AT_ONCE)
    return _jpeg_block(files[0], block, wanted.longest_px)[place]


def _replay(
    files: Sequence[Path], options: Mapping[str, Scalar], wanted: ReplayChoice
) -> dict[str, Any]:
    from quietmark.goe.measuring.flight import check_marks
    from quietmark.goe.showing.film import as_jpeg, film_of
    from quietmark.goe.showing.traces import LIMBS, Traces

    clip, marks_s = _open_clip(files[0]), (wanted.takeoff_s, wanted.landing_s)
    check_marks(clip, *marks_s)
    trace = Traces.kept().during(*marks_s)
    film = film_of(clip, marks_s, trace, _REPLAY_FRAMES, _REPLAY_PX)
    is_current = trace and (trace.takeoff_s, trace.landing_s) == marks_s
    return {
        "time_s": film.time_s.round(6).tolist(),
        "pictures": [base64.b64encode(as_jpeg(each)).decode() for each in film.pictures],
        "joints": film.joints.round(3).tolist(),
        "limbs": LIMBS,
        "keys": film.keys,
        "curve": trace.curve if trace and is_current else None,
    }


@lru_cache(maxsize=1)
def _open_clip(file: Path) -> "Clip":
    from quietmark.goe.measuring.kept_clip import open_clip

    return open_clip(file)


@lru_cache(maxsize=4)
def _jpeg_block(file: Path, block: int, longest_px: int) -> list[bytes]:
    from PIL import Image

    from quietmark.goe.showing.film import as_jpeg
    from quietmark.readers.skating.video import read_frames

    clip = _open_clip(file)
    time_s = clip.time_s[block * _FRAMES_AT_ONCE :][:_FRAMES_AT_ONCE]
    return [as_jpeg(Image.fromarray(each), 85) for each in read_frames(clip, time_s, longest_px)]


PREVIEWS = (
    Preview("frames", "The time of each of a clip's frames, in seconds.", _frame_times),
    Preview("frames/{number}", "One frame, counted from 0.", _frame, FrameChoice, "image/jpeg"),
    Preview("replay", "A jump's frames as JPEG, its skeleton and curve.", _replay, ReplayChoice),
)
