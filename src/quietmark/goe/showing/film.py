"""A jump's frames, cut out around the skater, with the skeleton's place in each."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.showing.traces import Trace, replay_span_s
from quietmark.readers.skating.pictures import Square, read_pictures
from quietmark.readers.skating.video import Clip

_SIDE = 1.15  # of the cut-out, against the least that holds the skater
_CROWN = 0.2  # of the skeleton's height: the head above it
# Shares of the replay over which the cut-out's path is smoothed. It follows the skater sideways,
# but upwards hardly at all, or the jump would seem to stay on the ice.
_SIDEWAYS, _UPWARDS, _ZOOM = 0.05, 0.25, 0.15
_BRIDGED = 0.07  # of the replay: the longest gap in the skeletons that is drawn through
_RUN_OUT = 0.8  # air times after the landing


@dataclass(frozen=True)
class Film:
    time_s: np.ndarray  # on the clip's clock
    pictures: list[Image.Image]  # square
    joints: np.ndarray  # (n, joints, 2), in shares of the side; NaN where the skater was not seen
    keys: dict[str, int]  # the key frames' places in the above, by their captions


def film_of(
    clip: Clip, marks_s: tuple[float, float], trace: Trace | None, most_frames: int, side_px: int
) -> Film:
    """Without a trace, it shows the whole picture."""
    start_s, end_s = replay_span_s(*marks_s)
    keys = _key_frames(clip, marks_s[0], min(marks_s[1], end_s))
    if trace:  # beyond it there may be a cut to another scene
        start_s = max(start_s, min(trace.time_s[0], marks_s[0]))
        end_s = min(end_s, max(trace.time_s[-1], marks_s[1]))
    first, last = clip.frame_at(np.array([start_s, end_s]))
    keys["Run-out"] = max(min(keys["Run-out"], last), keys["Back on the ice"])
    step = -(-(last - first + 1) // most_frames)
    numbers = np.union1d(np.arange(first, last + 1, step), list(keys.values()))
    time_s = clip.time_s[numbers]
    if trace:
        joints_px, is_seen = _joints_at(trace, time_s)
        squares = _following(joints_px, clip)
        joints = (joints_px - squares[:, None, :2]) / squares[:, 2, None, None] + 0.5
        joints[~is_seen] = np.nan
    else:
        whole = [clip.width_px / 2, clip.height_px / 2, max(clip.width_px, clip.height_px)]
        squares, joints = np.tile(whole, (len(numbers), 1)), np.full((len(numbers), 1, 2), np.nan)
    pictures = [
        Image.fromarray(picture.cut(Square(*square), side_px))
        for picture, square in zip(read_pictures(clip, numbers), squares.tolist(), strict=True)
    ]
    places = {name: int(numbers.searchsorted(number)) for name, number in keys.items()}
    return Film(time_s, pictures, joints, places)


def pace_of(jump: Jump | None, slow_motion: float) -> float:
    """The clip's seconds for each real one, so that a slowed jump keeps step with another."""
    if jump and jump.playback in ("slowed", "sped_up"):
        return jump.apparent_slow_motion or slow_motion
    return slow_motion


def as_jpeg(picture: Image.Image, quality: int = 80) -> bytes:
    picture.save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return buffer.getvalue()


def _key_frames(clip: Clip, takeoff_s: float, landing_s: float) -> dict[str, int]:
    """The frames on both sides of each mark show whether it is right."""
    in_air, on_ice = clip.time_s.searchsorted([takeoff_s, landing_s])
    air_s = landing_s - takeoff_s
    top, run_out = clip.frame_at(np.array([takeoff_s + air_s / 2, landing_s + _RUN_OUT * air_s]))
    numbers = {
        "Last on the ice": in_air - 1,
        "First in the air": in_air,
        "Top": top,
        "Last in the air": on_ice - 1,
        "Back on the ice": on_ice,
        "Run-out": run_out,
    }
    return {name: int(np.clip(each, 0, len(clip.time_s) - 1)) for name, each in numbers.items()}


def _joints_at(trace: Trace, time_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In every frame, and whether the skater was seen near enough to it."""
    known_s, known_px = np.array(trace.time_s), np.array(trace.joints_px, dtype=float)
    columns = [np.interp(time_s, known_s, each) for each in known_px.reshape(len(known_s), -1).T]
    apart_s = np.abs(time_s[:, None] - known_s).min(axis=1)
    is_within = (time_s > known_s[0] - 1e-3) & (time_s < known_s[-1] + 1e-3)
    is_seen = is_within & (apart_s <= _BRIDGED / 2 * np.ptp(time_s))
    return np.column_stack(columns).reshape(len(time_s), -1, 2), is_seen


def _following(joints_px: np.ndarray, clip: Clip) -> np.ndarray:
    """Rows of a square's centre and side, inside the picture as far as the skater allows."""
    low_px, high_px = joints_px.min(axis=1), joints_px.max(axis=1)
    low_px[:, 1] -= _CROWN * (high_px - low_px)[:, 1]

    def smoothed(values: np.ndarray, share: float) -> np.ndarray:
        return gaussian_filter1d(values, share * len(values), mode="nearest")

    middle_px = (low_px + high_px) / 2
    centre_px = np.column_stack(
        [smoothed(middle_px[:, 0], _SIDEWAYS), smoothed(middle_px[:, 1], _UPWARDS)]
    )
    reach_px = np.maximum(high_px - centre_px, centre_px - low_px).max(axis=1)
    widest_px = maximum_filter1d(reach_px, int(3 * _ZOOM * len(reach_px)) + 1)
    side_px = 2 * _SIDE * smoothed(widest_px, _ZOOM)
    side_px = side_px.clip(16, max(clip.width_px, clip.height_px))
    half_px = np.array([clip.width_px, clip.height_px]) / 2
    play_px = np.abs(half_px - side_px[:, None] / 2)
    return np.column_stack([centre_px.clip(half_px - play_px, half_px + play_px), side_px])
