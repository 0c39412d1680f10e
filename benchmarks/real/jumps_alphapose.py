"""The same practice clips through AlphaPose, which sees the skaters that stock BlazePose loses.

It has no depth and no feet, so those are made up from its other points. Everybody on the ice is
searched, which also makes the bystanders a test for false jumps.
"""

import numpy as np
from scipy.signal import hilbert

from benchmarks.real.jumps_rink import COCO_HIPS, RATE_HZ, Clip
from quietmark.core.model import Predictor
from quietmark.goe.measuring.jumps.body import DEPTH_GAIN
from quietmark.goe.measuring.jumps.finding import find_jumps
from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.measuring.skeletons import HEELS, SHOULDERS, TOES, Skeletons

# The COCO point that stands in for each of BlazePose's.
COCO_OF_POINT = [*[0] * 7, 3, 4, 0, 0, 5, 6, 7, 8, *[9, 10] * 4, 11, 12, 13, 14, *[15, 16] * 3]
LONGEST_GAP_FRAMES, SHORTEST_TRACK_FRAMES = 5, 10
FARTHEST_STEP = 0.5  # of a person's height

Track = dict[int, np.ndarray]  # a person's points in each frame


def everybodys_jumps(clip: Clip, model: Predictor) -> list[Jump]:
    tracks = [track for track in _tracks(clip.alphapose) if len(track) >= SHORTEST_TRACK_FRAMES]
    return [jump for track in tracks for jump in find_jumps(model, _skeletons(track, clip), None)]


def _tracks(rows: np.ndarray) -> list[Track]:
    """In each frame, the nearest pairs of a track and a person are joined first."""
    tracks: list[Track] = []
    for frame in np.unique(rows[:, 0]).astype(int):
        people = dict(enumerate(rows[rows[:, 0] == frame, 1:].reshape(-1, 17, 3)[..., :2]))
        steps = sorted(
            (_step(track[max(track)], person), number, who)
            for number, track in enumerate(tracks)
            if frame - max(track) <= LONGEST_GAP_FRAMES
            for who, person in people.items()
        )
        for step, number, who in steps:
            if step < FARTHEST_STEP and who in people and frame not in tracks[number]:
                tracks[number][frame] = people.pop(who)
        tracks += [{frame: person} for person in people.values()]
    return tracks


def _step(before: np.ndarray, after: np.ndarray) -> float:
    moved_px = np.linalg.norm((after - before)[COCO_HIPS].mean(axis=0))
    return float(moved_px / max(np.ptp(before[:, 1]), 1))


def _skeletons(track: Track, clip: Clip) -> Skeletons:
    flat_px = np.array(list(track.values()), float)[:, COCO_OF_POINT]
    points_px = np.pad(flat_px, [(0, 0), (0, 0), (0, 1)])
    height_px = np.median(np.ptp(flat_px[..., 1], axis=1))
    points_px[:, HEELS, 1] += 0.03 * height_px
    points_px[:, TOES, 1] += 0.07 * height_px
    # In a steady turn, the shoulders' gap in depth follows that in the picture by a quarter turn.
    left, right = SHOULDERS
    points_px[:, left, 2] = DEPTH_GAIN * hilbert(flat_px[:, left, 0] - flat_px[:, right, 0]).imag
    size_px = clip.skeletons.width_px, clip.skeletons.height_px
    time_s = np.array(list(track)) / RATE_HZ
    return Skeletons(time_s, points_px, np.ones(points_px.shape[:2]), *size_px)
