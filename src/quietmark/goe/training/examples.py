"""A clip's example: its pictures, the viewers' gaze on them, its skeletons, and its labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.recording import Recording
from quietmark.core.settings import Strict
from quietmark.core.task import Columns
from quietmark.gaze.viewings import Viewing, read_viewings
from quietmark.goe.measuring.grades import FINDER_DOMAIN, KINEMATICS
from quietmark.goe.measuring.picture_sampling import Sampling, boxes_of, moments_s, pictures
from quietmark.goe.measuring.scanning import Scan, scan_window
from quietmark.goe.training import skeleton_rows
from quietmark.goe.training.labels import takeoff_and_slow_motion
from quietmark.readers.skating.video import Clip, read_clip


class FeatureSettings(Strict):
    frozen: Sampling
    vgg: Sampling


def build(
    recordings: Mapping[str, Recording], load: Callable[[str], Columns], settings: FeatureSettings
) -> Iterator[tuple[str, Examples]]:
    clips = {name: each for name, each in recordings.items() if each.kind == "video"}
    watched = _viewings_by_clip(recordings, clips)
    seats = max([1, *map(len, watched.values())])
    prepared = {name: _caught_up(each, load(name)) for name, each in clips.items()}
    longest = max(len(arrays.get("skeletons", ())) for arrays in prepared.values())
    for name, recording in clips.items():
        clip, arrays = read_clip(recording.files[0]), prepared[name]
        example = Examples(pd.DataFrame([_timing(recording, clip)]), {})
        if recording.about.domain != FINDER_DOMAIN:
            example = _graded(
                recording, clip, Scan.of_arrays(arrays), watched[name], seats, settings
            )
        if recording.about.source == "real":
            rows = np.full((1, max(longest, 1), skeleton_rows.COLUMNS), np.nan, np.float32)
            if "skeletons" in arrays:
                rows[0, : len(arrays["skeletons"])] = arrays["skeletons"]
            example = Examples(example.index, {**example.arrays, "skeletons": rows})
        yield name, example


def prepare(recording: Recording) -> dict[str, np.ndarray]:
    """The slow look at one clip: the skater's skeletons, and their outline in the square."""
    clip = read_clip(recording.files[0])
    timing = takeoff_and_slow_motion(recording)
    arrays, skeletons = {}, None
    if skeleton_rows.can_follow(recording):
        skeletons = skeleton_rows.follow(recording, clip)
        arrays["skeletons"] = skeleton_rows.rows_of(skeletons, *timing)
    if recording.about.domain != FINDER_DOMAIN:
        arrays |= scan_window(clip, *timing, skeletons).arrays()
    return arrays


def _caught_up(recording: Recording, arrays: Columns) -> Columns:
    """For a clip that was prepared before the pose network's weights could be had."""
    is_behind = "skeletons" not in arrays and skeleton_rows.can_follow(recording)
    return prepare(recording) if is_behind else arrays


def _timing(recording: Recording, clip: Clip) -> dict[str, float]:
    details = recording.about.details
    takeoff_s, slow_motion = takeoff_and_slow_motion(recording)
    return {
        "time_s": takeoff_s,
        "air_time_s": (float(details.get("landing_s", np.nan)) - takeoff_s) / slow_motion,
        "rate_hz": clip.rate_hz * slow_motion,
    }


def _viewings_by_clip(
    recordings: Mapping[str, Recording], clips: Mapping[str, Recording]
) -> Mapping[str, list[tuple[str, Viewing]]]:
    def size_px(name: str) -> tuple[int, int]:
        clip = read_clip(clips[name].files[0]) if name in clips else None
        return (clip.width_px, clip.height_px) if clip else (1, 1)

    watched = defaultdict(list)
    for recording in recordings.values():
        if recording.kind == "gaze":
            for viewing in read_viewings(recording.files[0], recording.labels("viewings"), size_px):
                if viewing.clip in clips:
                    watched[viewing.clip].append((str(recording.about.details["role"]), viewing))
    return watched


def _graded(
    recording: Recording,
    clip: Clip,
    scan: Scan,
    viewings: Sequence[tuple[str, Viewing]],
    seats: int,
    settings: FeatureSettings,
) -> Examples:
    details = recording.about.details
    takeoff_s, slow_motion = takeoff_and_slow_motion(recording)
    # For each seat: whether its viewer is a judge, and their mark. NaN for an empty seat.
    seated = np.full((seats, 2), np.nan, np.float32)
    for seat, (role, viewing) in enumerate(viewings):
        seated[seat] = role == "judge", viewing.mark
    arrays = {"outlines": scan.outlines, "scene": scan.scene, "viewers": seated}
    for name, sampling in settings:
        time_s = takeoff_s + slow_motion * moments_s(sampling)
        boxes = boxes_of(clip, scan.track, time_s, sampling)
        gaze = np.full((sampling.frames, seats, 2), np.nan, np.float32)
        for seat, (_, viewing) in enumerate(viewings):
            gaze[:, seat] = _gaze_in_boxes(viewing, clip, time_s, boxes)
        arrays[f"{name}_pictures"] = pictures(clip, time_s, boxes, sampling.size_px)
        arrays[f"{name}_gaze"] = gaze
        # A candidate sees only examples, and its model must say how to make more of them.
        arrays[f"{name}_sampling"] = np.array([sampling.focus, sampling.follow])
    marks = recording.labels("marks")
    row = {
        **_timing(recording, clip),
        "goe": float(details["goe"]),
        "lowest_mark": float(
            pd.read_csv(marks)["mark"].min() if marks.exists() else details["goe"]
        ),
        **{name: float(details.get(name, np.nan)) for name in KINEMATICS},
    }
    return Examples(pd.DataFrame([row]), {name: array[None] for name, array in arrays.items()})


def sampling_of(examples: Examples, name: str) -> Sampling:
    frames, size_px = examples.arrays[f"{name}_pictures"].shape[1:3]
    focus, follow = examples.arrays[f"{name}_sampling"][0].tolist()
    return Sampling(frames=frames, size_px=size_px, focus=focus, follow=bool(follow))


def _gaze_in_boxes(
    viewing: Viewing, clip: Clip, time_s: np.ndarray, boxes: np.ndarray
) -> np.ndarray:
    """Fractions of each box's sides; NaN in a blink, off the box, or beyond the clip."""
    gaze = viewing.gaze
    nearest = gaze.sample_near(time_s, within_s=1.5 / gaze.rate_hz)
    places = (gaze.xy_px[nearest] / clip.height_px - boxes[:, :2]) / boxes[:, 2:]
    seen = (nearest >= 0) & (time_s < clip.duration_s)
    inside = ((places >= 0) & (places < 1)).all(axis=1)
    return np.where((seen & inside)[:, None], places, np.nan)
