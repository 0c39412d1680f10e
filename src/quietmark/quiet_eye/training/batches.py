"""Training batches for the dilated CNN, cut at random from labelled windows."""

from dataclasses import dataclass

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.intervals import covered
from quietmark.quiet_eye.measuring.detect import GUARD, SHADOW
from quietmark.quiet_eye.measuring.trace import TRACE_HZ, stretches, to_trace
from quietmark.quiet_eye.measuring.velocities import (
    LEAST_CONTRAST,
    SEEN,
    WINDOW,
    network_inputs,
    scale_of,
)
from quietmark.quiet_eye.simulation.archers import MONTAGES, simulate_session
from quietmark.quiet_eye.simulation.physiology import Rng
from quietmark.quiet_eye.simulation.pretraining_signals import practice_signal
from quietmark.quiet_eye.training.examples import shot_windows

# Inputs (n, time, INPUTS), and targets (n, time, outputs).
Batch = tuple[np.ndarray, np.ndarray]
UNKNOWN = -1
# In samples of the trace.
MOVEMENT_CROP, RELEASE_CROP = 384, 640
RELEASE_REACH = 4


@dataclass
class BatchSource:
    windows: np.ndarray  # (n, WINDOW)
    targets: np.ndarray  # (n, WINDOW, outputs): 0, 1 or UNKNOWN
    stops: np.ndarray  # (n, 2): the range in which a crop may end
    crop: int

    def __post_init__(self) -> None:
        self._scale = scale_of(self.windows)

    def draw(self, rng: Rng, count: int) -> Batch:
        rows = rng.integers(len(self.windows), size=count)
        first, last = self.stops[rows].T
        at = rng.integers(first, last + 1)[:, None] + np.arange(-self.crop, 0)
        crops = self.windows[rows[:, None], at]
        inputs = network_inputs(crops, self._scale[rows].varied(rng.lognormal(0, 0.1, (2, count))))
        inputs[rng.random(count) < 0.5, :, :-2] *= -1
        targets = self.targets[rows[:, None], at].astype(np.float32)
        if targets.shape[-1] == 2:
            _as_hazard(targets[..., 0], targets[..., 1])
        targets[np.isnan(crops)] = UNKNOWN
        return inputs, targets


def _as_hazard(ends: np.ndarray, moving: np.ndarray) -> None:
    """In place. A movement still under way at a crop's end is taken to end there."""
    ends[(moving[:, -3:] == 1).all(axis=1), -1] = 1
    so_far = np.cumsum(np.pad(ends == 1, [(0, 0), (0, SHADOW)]), axis=1)
    ends[so_far[:, SHADOW:] > so_far[:, :-SHADOW]] = UNKNOWN


def _anywhere(count: int, crop: int) -> np.ndarray:
    return np.tile([crop, WINDOW], (count, 1))


def simulated_movements(rng: Rng, count: int) -> BatchSource:
    windows = np.empty((count, WINDOW), dtype=np.float32)
    targets = np.zeros((count, WINDOW, 2), dtype=np.int8)
    for row in range(count):
        signal = practice_signal(rng)
        spans = np.rint(signal.movements).astype(int)
        windows[row] = signal.window
        targets[row, spans[spans[:, 1] < WINDOW, 1], 0] = 1
        targets[row, :, 1] = covered(spans, WINDOW)
    return BatchSource(windows, targets, _anywhere(count, MOVEMENT_CROP), MOVEMENT_CROP)


def labelled_movements(examples: Examples) -> BatchSource | None:
    """A label says that a movement ends at the onset, and that none follows before the release."""
    windows = shot_windows(examples)
    duration_s = (examples.index.time_s - examples.index.qe_onset_s).to_numpy()
    onsets = WINDOW - 1 + GUARD - np.rint(duration_s * TRACE_HZ).astype(int)
    windows, onsets = windows[onsets > WINDOW - SEEN], onsets[onsets > WINDOW - SEEN]
    # Of two channels, the label is about the one in which the movement shows.
    scale = scale_of(windows)
    before = np.take_along_axis(windows, onsets[:, None, None] + np.arange(-SHADOW, 1), axis=-1)
    size = np.nan_to_num(np.ptp(before, axis=-1) / scale.noise) * (scale.contrast >= LEAST_CONTRAST)
    rows = np.flatnonzero(size.max(axis=1) > 0)
    if not len(rows):
        return None
    windows, onsets = windows[rows, size[rows].argmax(axis=1)], onsets[rows]
    since = np.arange(WINDOW) - onsets[:, None]
    targets = np.stack(
        [np.where(since < 0, UNKNOWN, since == 0), np.where(since < 0, UNKNOWN, 0)], axis=-1
    )
    # Crops that all ended at the release would teach that nothing moves near a crop's end.
    stops = np.column_stack([onsets + 5, np.minimum(WINDOW, onsets + 2 * MOVEMENT_CROP)])
    return BatchSource(windows, targets.astype(np.int8), stops, MOVEMENT_CROP)


def _release_batches(windows: np.ndarray, is_release: np.ndarray, stops: np.ndarray) -> BatchSource:
    """`windows` is (n, channels, WINDOW), and each channel that holds anything is drawn from."""
    targets = np.zeros(is_release.shape, dtype=np.int8)
    for row, at in np.argwhere(is_release):
        targets[row, max(0, at - RELEASE_REACH) : at + RELEASE_REACH + 1] = 1
    rows, channels = np.nonzero(np.isfinite(windows).any(axis=-1))
    return BatchSource(windows[rows, channels], targets[rows, :, None], stops[rows], RELEASE_CROP)


def simulated_releases(rng: Rng, archers: int) -> BatchSource:
    windows, is_release = [], []
    for number in range(archers):
        recording, shots = simulate_session(rng, 3, MONTAGES[number % 2], rest_s=(2, 10))
        values = to_trace(recording.samples, recording.rate_hz).values
        marks = np.zeros_like(values)
        marks[0, np.rint(shots.release_s * TRACE_HZ).astype(int)] = 1
        stops = np.arange(values.shape[1], WINDOW // 2, -WINDOW * 3 // 4)
        windows.append(stretches(values, stops, WINDOW))
        is_release.append(stretches(marks, stops, WINDOW)[:, 0] == 1)
    stops = _anywhere(sum(map(len, windows)), RELEASE_CROP)
    return _release_batches(np.concatenate(windows), np.concatenate(is_release), stops)


def labelled_releases(examples: Examples) -> BatchSource:
    """Crops that hold a shot's release, and crops of the rest before it."""
    shots, rests = examples.arrays["trace"][..., -WINDOW:], examples.arrays["rest"]
    marks = examples.arrays["is_release"][:, -WINDOW:]
    # These stay within the 10 s that a split by time leaves between its sides.
    near = np.tile([WINDOW - 400, WINDOW], (len(shots), 1))
    rest_length = np.isfinite(rests).any(axis=1).sum(axis=1)
    inside = np.column_stack([np.minimum(WINDOW - rest_length + RELEASE_CROP, WINDOW), near[:, 1]])
    return _release_batches(
        np.concatenate([shots, rests]),
        np.concatenate([marks, np.zeros_like(marks)]),
        np.concatenate([near, inside]),
    )
