"""The paper's signals and its 1,700-sample windows."""

import warnings
from fractions import Fraction

import numpy as np

from quietmark.core.intervals import bridge, runs
from quietmark.core.model import Predictor

RATE_HZ = 200
WINDOW = 1700
WINDOW_S = WINDOW / RATE_HZ
SCENARIOS = ("A", "B", "C")
PAPER_LEAD_S = 2.5
SHORTEST_RUN = RATE_HZ // 10
# The SVM sees one value at a time, so its decision function is kept as a table over these.
SVM_GRID = np.linspace(-8, 8, 801)


def scenario_signals(samples: np.ndarray, rate_hz: float) -> dict[str, np.ndarray]:
    """One channel at 200 Hz: raw (A), band-passed (B), and less its baseline, band-passed (C)."""
    import pywt
    from scipy import signal

    ratio = Fraction(RATE_HZ / rate_hz).limit_denominator(1000)
    filled = bridge(samples)
    raw = signal.resample_poly(
        filled - np.median(filled), ratio.numerator, ratio.denominator, padtype="line"
    )
    # The ratio is only near the true one, and over hours the difference would move the labels.
    clock = np.arange(len(raw)) * (float(ratio) * rate_hz / RATE_HZ)
    raw = np.interp(clock, np.arange(len(raw)), raw)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Level value")  # under 36 s, level 10 is all edge
        approximation, *details = pywt.wavedec(raw, "db4", level=10)
    levelled = pywt.waverec([np.zeros_like(approximation), *details], "db4")[: len(raw)]
    band = signal.butter(4, (0.1, 20), "bandpass", fs=RATE_HZ, output="sos")
    edge = min(len(raw) - 1, 10 * RATE_HZ)
    return {
        "A": raw,
        "B": signal.sosfiltfilt(band, raw, padtype="even", padlen=edge),
        "C": signal.sosfiltfilt(band, levelled, padtype="even", padlen=edge),
    }


def clean_start_s(release_s: np.ndarray) -> np.ndarray:
    """Windows that give away neither event: the release falls anywhere from 5.5 to 8 s in."""
    scatter = np.round(release_s * 1000) * (np.sqrt(5) - 1) / 2 % 1
    return release_s - 5.5 - 2.5 * scatter


def cut(samples: np.ndarray, start_s: np.ndarray) -> np.ndarray:
    """Standardised windows, from seconds since the first sample. The ends repeat as needed."""
    at = np.round(start_s * RATE_HZ).astype(int)[:, None] + np.arange(WINDOW)
    windows = samples.take(at, mode="clip")
    windows = windows - windows.mean(axis=1, keepdims=True)
    spread = windows.std(axis=1, keepdims=True)
    return (windows / np.where(spread > 0, spread, 1)).astype(np.float32)


def to_mask(periods_s: np.ndarray) -> np.ndarray:
    """Ones inside the (onset, offset) periods, in seconds since the window's start."""
    mask = np.zeros(WINDOW, dtype=bool)
    for first, last in np.clip(np.round(periods_s * RATE_HZ), 0, WINDOW).astype(int):
        mask[first:last] = True
    return mask


def to_periods(probability: np.ndarray) -> np.ndarray:
    """The runs above one half, with breaks under 100 ms closed and runs under 100 ms dropped."""
    found = runs(probability > 0.5, join_under=SHORTEST_RUN)
    return found[found[:, 1] - found[:, 0] >= SHORTEST_RUN] / RATE_HZ


def find_periods(model: Predictor, windows: np.ndarray) -> list[np.ndarray]:
    if "decision" in model.settings:
        return [
            to_periods(np.interp(row, SVM_GRID, model.settings["decision"]) > 0) for row in windows
        ]
    return [
        to_periods(row[:, 0])
        for first in range(0, len(windows), 64)
        for row in model.run("mask", windows[first : first + 64, :, None])[0]
    ]


def onsets_before(periods_s: list[np.ndarray], release_s: np.ndarray) -> np.ndarray:
    """How long before each release, given since its window's start, the last period began."""
    before_s = np.full(len(release_s), np.nan)
    for row, periods in enumerate(periods_s):
        lead_s = release_s[row] - periods[:, 0]
        if len(lead_s := lead_s[lead_s >= SHORTEST_RUN / RATE_HZ]):
            before_s[row] = lead_s[-1]
    return before_s
