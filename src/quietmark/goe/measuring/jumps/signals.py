"""The finder's input: evenly spaced signals that depend on neither size, side nor position."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from quietmark.goe.measuring.jumps.body import Body, span
from quietmark.goe.measuring.skeletons import ANKLES, EARS, HIPS, KNEES, SHOULDERS, TOES, WRISTS

RATE_HZ = 30
CHANNELS = 26
SEEN = 0  # the channel that says whether the skater was seen; the others are 0 where not
_FARTHEST_FRAME_STEPS = 1.6
_LARGEST_SIGNAL = 4


def even_times(body: Body, slow_motion: float) -> np.ndarray:
    """On the clip's clock, 30 to a real second."""
    step_s = slow_motion / RATE_HZ
    count = round((body.time_s[-1] - body.time_s[0]) / step_s) + 1
    return body.time_s[0] + step_s * np.arange(count)


def signals_of(body: Body, time_s: np.ndarray, slow_motion: float) -> np.ndarray:
    """A row for each of the `even_times`."""
    step_s = slow_motion / RATE_HZ

    def evenly(columns: list[np.ndarray]) -> np.ndarray:
        return _resampled(body.time_s, np.column_stack(columns), time_s, step_s)

    turned = np.unwrap(np.angle(body.heading))
    length_px, turned, facing, camera_is_known = evenly(
        [body.length_px, turned, body.heading.imag, body.camera_is_known]
    ).T
    size_px = _usual_size(length_px)
    shape = evenly(_shape_px(body)) / size_px[:, None]
    speeds = _steps(evenly(_places_px(body))) / size_px[:, None]
    sideways, falling = speeds[:, 0], speeds[:, 1:]
    # A skater who comes nearer sinks steadily in the picture.
    falling = falling - _moving_mean(falling[:, 0].clip(-0.1, 0.1), 45)[:, None]
    turning = _steps(turned)
    signals = np.column_stack(
        [
            np.ones(len(time_s)),
            camera_is_known,
            20 * falling,
            8 * _moving_mean(sideways, 5) * facing * camera_is_known,  # forwards or backwards
            1.5 * turning * np.sign(_moving_mean(turning, 15)),
            np.abs(facing),
            5 * (length_px / size_px - 1),
            4 * shape - _USUAL_SHAPE,
        ]
    )
    is_seen = _distance_to_nearest(body.time_s, time_s) < _FARTHEST_FRAME_STEPS * step_s
    signals = signals.clip(-_LARGEST_SIGNAL, _LARGEST_SIGNAL) * is_seen[:, None]
    return signals.astype(np.float32)


def _places_px(body: Body) -> list[np.ndarray]:
    """Where the body is across the picture, then how far down five of its parts are."""
    heights = [body.middle_px(pair)[:, 1] for pair in (HIPS, SHOULDERS, EARS)]
    lowest = [body.pair_px(pair)[..., 1].max(axis=1) for pair in (ANKLES, TOES)]
    return [body.centre_px[:, 0], *heights, *lowest]


# Roughly each column of `_shape_px` for a gliding skater, as the network sees it.
_USUAL_SHAPE = np.array([-1.4, 1.0, 2.0, 2.2, 0, 0.3, 0.2, 0.5, 0.8, 1.2, 0.8, 0.3, 0.4, 0, 0])


def _shape_px(body: Body) -> list[np.ndarray]:
    """Distances within the body, which stay the same when left and right are swapped."""
    hips = body.middle_px(HIPS)
    shoulders, knees, ankles, toes, wrists = (
        body.pair_px(pair) - hips[:, None] for pair in (SHOULDERS, KNEES, ANKLES, TOES, WRISTS)
    )
    neck = shoulders.mean(axis=1)
    left_is_lower = ankles[:, 0, 1] > ankles[:, 1, 1]
    lower_ankle_x = np.where(left_is_lower, ankles[:, 0, 0], ankles[:, 1, 0])
    upper_ankle_x = np.where(left_is_lower, ankles[:, 1, 0], ankles[:, 0, 0])
    return [
        neck[:, 1],
        *(pair[..., 1].max(axis=1) for pair in (knees, ankles, toes)),
        wrists[..., 1].mean(axis=1),
        *(np.abs(pair[:, 0, 1] - pair[:, 1, 1]) for pair in (ankles, knees)),
        *(span(pair[:, 0] - pair[:, 1]) for pair in (knees, ankles, wrists)),
        np.abs(wrists[..., 0] - neck[:, None, 0]).mean(axis=1),
        np.abs(neck[:, 0]),
        np.abs(lower_ankle_x),
        upper_ankle_x * body.heading.imag,  # the free foot, in front or behind
        neck[:, 0] * body.heading.imag,
    ]


def _resampled(
    time_s: np.ndarray, values: np.ndarray, wanted_s: np.ndarray, step_s: float
) -> np.ndarray:
    """Interpolated. Where several frames fall within a step, their mean, which is less noisy."""
    first, last = np.searchsorted(time_s, [wanted_s - step_s / 2, wanted_s + step_s / 2])
    if (last - first).max() > 2:
        frames = np.searchsorted(time_s, [time_s - step_s / 2, time_s + step_s / 2])
        both = np.column_stack([time_s, values])
        sums = np.vstack([np.zeros(both.shape[1]), both.cumsum(axis=0)])
        means = (sums[frames[1]] - sums[frames[0]]) / (frames[1] - frames[0])[:, None]
        time_s, values = means[:, 0], means[:, 1:]
    return np.column_stack([np.interp(wanted_s, time_s, column) for column in values.T])


def _usual_size(length_px: np.ndarray) -> np.ndarray:
    """The upper quartile over a second, because bending and leaning only ever shorten a body."""
    windows = sliding_window_view(np.pad(length_px, 15, "reflect"), 31)[::5]
    quartiles = np.sort(windows, axis=1)[:, 22]
    return np.interp(np.arange(len(length_px)), 5 * np.arange(len(quartiles)), quartiles)


def _steps(values: np.ndarray) -> np.ndarray:
    return np.diff(values, axis=0, prepend=values[:1])


def _moving_mean(values: np.ndarray, width: int) -> np.ndarray:
    return np.convolve(np.pad(values, width // 2), np.ones(width) / width, "valid")


def _distance_to_nearest(time_s: np.ndarray, wanted_s: np.ndarray) -> np.ndarray:
    after = np.searchsorted(time_s, wanted_s).clip(0, len(time_s) - 1)
    before = (after - 1).clip(0)
    return np.minimum(np.abs(time_s[after] - wanted_s), np.abs(time_s[before] - wanted_s))
