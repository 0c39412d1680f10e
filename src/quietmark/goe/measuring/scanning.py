"""A first, coarse look at a clip: where the skater is, their outline, and the kind of scene."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from quietmark.goe.measuring import tracking
from quietmark.goe.measuring.skeletons import Skeletons
from quietmark.readers.skating.video import Clip, read_frames

# The paper's window: 150 frames before take-off and 90 from it, at 30 fps.
BEFORE_S, AFTER_S = 5, 3
SCAN_HZ = 15
LEAST_RATE_HZ = 14
SCAN_PX = 160
TAKEOFF_SCAN = BEFORE_S * SCAN_HZ
WINDOW_S = np.arange(-TAKEOFF_SCAN, AFTER_S * SCAN_HZ) / SCAN_HZ
_BANDS = 5


@dataclass(frozen=True)
class Scan:
    track: tracking.Track
    outlines: np.ndarray  # (frames, 16, 16)
    scene: np.ndarray

    def padded(self, missing_before: int) -> "Scan":
        """The whole window's outlines: where it reaches past the clip, the nearest one is held."""
        scans = (np.arange(len(WINDOW_S)) - missing_before).clip(0, len(self.outlines) - 1)
        return replace(self, outlines=self.outlines[scans])

    def arrays(self) -> dict[str, np.ndarray]:
        track = self.track
        return {
            "time_s": track.time_s,
            "centre": track.centre,
            "square": np.array([track.top, track.side]),
            "outlines": self.outlines,
            "scene": self.scene,
        }

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Scan":
        track = tracking.Track(arrays["time_s"], arrays["centre"], *arrays["square"])
        return cls(track, arrays["outlines"], arrays["scene"])


def scan_window(
    clip: Clip, takeoff_s: float, slow_motion: float, skeletons: Skeletons | None = None
) -> Scan:
    time_s = takeoff_s + slow_motion * WINDOW_S
    inside = time_s[(time_s >= 0) & (time_s <= clip.duration_s)]
    followed = tracking.track_of(skeletons, inside) if skeletons else None
    return scan(read_frames(clip, inside, SCAN_PX), inside, followed).padded(
        int(np.sum(time_s < 0))
    )


def scan(frames: np.ndarray, time_s: np.ndarray, followed: tracking.Track | None = None) -> Scan:
    # Black bars at the sides would stand out more than any skater.
    peaks = frames[::4, :, :, 1].max(axis=(0, 1))
    first, last = np.flatnonzero(peaks >= 0.7 * peaks.max())[[0, -1]]
    blurred = (last - first) // 60
    first, last = first + blurred, last - blurred
    frames = frames[:, :, first : last + 1]
    salience = tracking.stand_out(frames)
    if followed:
        track = replace(followed, centre=followed.centre - first / frames.shape[1])
    else:
        track = tracking.follow(frames, salience, time_s)
    outlines = tracking.outlines(salience, track)
    track = replace(track, centre=track.centre + first / frames.shape[1])
    return Scan(track, outlines, _scene(frames[::4], track, outlines))


def _scene(frames: np.ndarray, track: tracking.Track, outlines: np.ndarray) -> np.ndarray:
    """Numbers from 0 to about 1 that tell one kind of footage from another, not jumps apart."""
    colour = np.moveaxis(frames, -1, 0).astype(np.float32) / 255
    light = (colour[0] + colour[1] + colour[2]) / 3
    rows = [
        light.mean(axis=(0, 2)),
        light.std(axis=2).mean(axis=0),
        light.std(axis=0).mean(axis=1),
        np.abs(colour - light).mean(axis=(0, 1, 3)),
    ]
    places = np.linspace(0, light.shape[1] - 1, 8 * _BANDS).round().astype(int)
    bands = [row[places].reshape(_BANDS, -1).mean(axis=1) for row in rows]
    shape = (outlines / 255).mean(axis=0).reshape(4, 4, 4, 4).mean(axis=(1, 3))
    square = [track.side, track.top + track.side]
    return np.concatenate([*bands, (shape + shape[:, ::-1])[:, :2].ravel() / 2, square]).astype(
        np.float32
    )


def measures(rates_hz: np.ndarray, scenes: np.ndarray | None = None) -> dict[str, list[float]]:
    """What a coach can check about clips: for noticing that the footage has changed."""
    found = {"Frame rate (Hz)": rates_hz}
    if scenes is not None:
        found["Brightness (%)"] = 100 * scenes[:, :_BANDS].mean(axis=1)
        found["Skater's height (% of the frame)"] = 100 * scenes[:, -2] / tracking.SIDE
    return {name: values.astype(float).round(2).tolist() for name, values in found.items()}
