"""One example for each labelled shot: the paper's windows, and the trace around the release."""

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.task import Columns
from quietmark.quiet_eye.measuring import fixed_windows
from quietmark.quiet_eye.measuring.detect import windows_before
from quietmark.quiet_eye.measuring.fixed_windows import PAPER_LEAD_S, SCENARIOS, WINDOW_S
from quietmark.quiet_eye.measuring.trace import MAX_CHANNELS, TRACE_HZ, stretches
from quietmark.quiet_eye.measuring.velocities import WINDOW
from quietmark.quiet_eye.training.periods import encode_periods

# The `trace` array holds this many samples before the release and after it.
BEFORE, AFTER = WINDOW + 256, 512
# The `rest` array keeps this far from any release.
CLEARANCE_S = 2.0


def build_examples(arrays: Columns) -> Examples:
    """From `preprocess`'s arrays for one recording."""
    start_s = float(arrays["start_s"])
    all_periods_s = np.column_stack([arrays["qe_onset_s"], arrays["release_s"]]) - start_s
    periods_s = all_periods_s[np.isfinite(all_periods_s[:, 0])]
    onset_s, release_s = periods_s.T
    clean_s, paper_s = fixed_windows.clean_start_s(release_s), onset_s - PAPER_LEAD_S

    def periods_in(window_s: float) -> str:
        periods = periods_s - window_s
        return encode_periods(periods[(periods[:, 1] > 0) & (periods[:, 0] < WINDOW_S)])

    index = pd.DataFrame(
        {
            "time_s": start_s + release_s,
            "qe_onset_s": start_s + onset_s,
            "window_s": start_s + clean_s,
            "periods": list(map(periods_in, clean_s)),
            "paper_window_s": start_s + paper_s,
            "paper_periods": list(map(periods_in, paper_s)),
        }
    )
    values = np.full((MAX_CHANNELS, arrays["trace"].shape[1]), np.nan, dtype=np.float32)
    values[: len(arrays["trace"])] = arrays["trace"]
    every_release = np.rint(all_periods_s[:, 1] * TRACE_HZ).astype(int)
    is_release = np.zeros((1, values.shape[1] + 2), dtype=np.float32)
    is_release[0, every_release] = 1
    stops = np.rint(release_s * TRACE_HZ).astype(int) + AFTER
    return Examples(
        index,
        {name: fixed_windows.cut(arrays[name], clean_s) for name in SCENARIOS}
        | {
            "paper_C": fixed_windows.cut(arrays["C"], paper_s),
            "trace": stretches(values, stops, BEFORE + AFTER),
            "is_release": stretches(is_release, stops, BEFORE + AFTER)[:, 0] == 1,
            "rest": _rests(values, np.sort(every_release), stops - AFTER),
        },
    )


def _rests(values: np.ndarray, every_release: np.ndarray, releases: np.ndarray) -> np.ndarray:
    """The middle of the pause before each shot, where any release found is a false one."""
    clearance = round(CLEARANCE_S * TRACE_HZ)
    firsts = np.r_[0, every_release + clearance][np.searchsorted(every_release, releases)]
    lasts = releases - round(WINDOW_S * TRACE_HZ)
    lengths = np.clip(lasts - firsts, 0, WINDOW)
    rests = stretches(values, (firsts + lasts + lengths) // 2, WINDOW)
    return np.where(np.arange(WINDOW) >= WINDOW - lengths[:, None, None], rests, np.nan)


def shot_windows(examples: Examples) -> np.ndarray:
    """What the detector sees of each shot: (n, channels, WINDOW)."""
    traces = examples.arrays["trace"]
    rows = windows_before(traces.reshape(-1, BEFORE + AFTER), np.array([BEFORE]))
    return rows.reshape(len(traces), MAX_CHANNELS, WINDOW)


def as_paper_protocol(examples: Examples) -> Examples:
    """With windows cut around the labelled onset, as the paper cuts them."""
    index = examples.index
    return Examples(
        index.assign(window_s=index.paper_window_s, periods=index.paper_periods),
        {"C": examples.arrays["paper_C"]},
    )
