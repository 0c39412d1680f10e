"""One person's pose in a square around them, from the landmark network of Google's BlazePose.

Bazarevsky and others (2020), arXiv:2006.10204. The steps around the network are MediaPipe's.
"""

import math
from dataclasses import dataclass

import numpy as np

from quietmark.core.model import Predictor
from quietmark.goe.measuring.skeletons import HIPS, KNEES, POINTS, SHOULDERS
from quietmark.readers.skating.pictures import Picture, Square

NETWORK = "pose"
INPUT_PX = 256
# After the body's points come the hips' middle, and a point above it on a circle around the body.
_MIDDLE, _CROWN = POINTS, POINTS + 1
_MARGIN = 1.25
# A square that followed every lean could wind itself upside down, and stay so.
_MOST_LEAN_RAD = math.radians(50)
# The network may say that a plain edge is a person, but its heat maps then stay far below this.
_CLEAR_PEAK = 0.45
_REFINING = np.arange(-3, 4)
_ALONG = np.array([0.25, 0.5, 0.75])[:, None, None]


@dataclass(frozen=True)
class Pose:
    points_px: np.ndarray  # (33, 3)
    visibility: np.ndarray  # (33,)
    presence: float  # the network's belief that the square holds a person
    square: Square  # the one that fits this pose
    colours: np.ndarray  # (2, 3): the RGB of the trunk and of the thighs

    @property
    def height_px(self) -> float:
        """Roughly the person's, were they standing."""
        return self.square.side_px / _MARGIN / 1.1


def estimate_pose(model: Predictor, picture: Picture, square: Square) -> Pose:
    cut = picture.cut(square, INPUT_PX)
    found, presence, heat = model.run(NETWORK, cut[None] * np.float32(1 / 255))
    found = found.reshape(-1, 5).astype(float)
    places, peaks = _refined(found[:, :2], heat[0])
    placing = square.placing(INPUT_PX)
    xy_px = places @ placing[:2, :2].T + placing[:2, 2]
    depth_px = found[:POINTS, 2] * square.side_px / INPUT_PX
    right_px, down_px = xy_px[_CROWN] - xy_px[_MIDDLE]
    lean_rad = min(max(math.atan2(right_px, -down_px), -_MOST_LEAN_RAD), _MOST_LEAN_RAD)
    side_px = max(2 * _MARGIN * math.hypot(right_px, down_px), 1.0)
    return Pose(
        np.column_stack([xy_px[:POINTS], depth_px]),
        _sigmoid(found[:POINTS, 3]),
        float(presence[0, 0] * min(1, peaks[:POINTS].mean() / _CLEAR_PEAK)),
        Square(float(xy_px[_MIDDLE, 0]), float(xy_px[_MIDDLE, 1]), side_px, lean_rad),
        _colours(cut, places),
    )


def _refined(places: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point moves to the middle of its heat map nearby, where that map's peak is high."""
    cells = len(heat)
    column, row = (places * (cells / INPUT_PX)).astype(int).clip(3, cells - 4).T
    rows, columns = row[:, None] + _REFINING, column[:, None] + _REFINING
    own = np.arange(len(places))[:, None, None]
    near = _sigmoid(heat[rows[:, :, None], columns[:, None, :], own])
    sums = np.column_stack([(near.sum(1) * columns).sum(1), (near.sum(2) * rows).sum(1)])
    middles = sums / near.sum(axis=(1, 2))[:, None] * (INPUT_PX / cells)
    peaks = near.max(axis=(1, 2))
    return np.where(peaks[:, None] >= 0.5, middles, places), peaks


def _colours(cut: np.ndarray, places: np.ndarray) -> np.ndarray:
    trunk = _ALONG * places[SHOULDERS] + (1 - _ALONG) * places[HIPS]
    trunk = 0.5 * trunk + 0.5 * trunk.mean(axis=1, keepdims=True)
    thighs = _ALONG * places[HIPS] + (1 - _ALONG) * places[KNEES]
    spots = np.array([trunk, thighs]).reshape(2, -1, 2).astype(int).clip(0, INPUT_PX - 1)
    return np.sort(cut[spots[..., 1], spots[..., 0]], axis=1)[:, 2:4].mean(axis=1)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))
