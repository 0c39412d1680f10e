"""Any candidate's answer for a batch of examples."""

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.model import Predictor
from quietmark.quiet_eye.measuring import detect, fixed_windows
from quietmark.quiet_eye.measuring.fixed_windows import WINDOW_S
from quietmark.quiet_eye.measuring.trace import TRACE_HZ
from quietmark.quiet_eye.training.examples import AFTER, BEFORE, shot_windows
from quietmark.quiet_eye.training.periods import encode_periods


def predict(model: Predictor, examples: Examples) -> pd.DataFrame:
    """The onset given the release, and the periods found in the paper's window without it."""
    release_s = examples.index["time_s"].to_numpy()
    lead_s = release_s - examples.index["window_s"].to_numpy()
    count, method = len(examples), model.settings["method"]
    confidence, false_releases = np.full(count, np.nan), np.zeros(count, dtype=int)
    if method == "constant":
        before_s = np.full(count, model.settings["duration_s"])
        periods_s = [np.array([model.settings["period_s"]])] * count
    elif method == "paper":
        periods_s = fixed_windows.find_periods(model, examples.arrays[model.settings["scenario"]])
        before_s = fixed_windows.onsets_before(periods_s, lead_s)
    else:
        traces = examples.arrays["trace"]
        onsets = detect.last_movement(model, shot_windows(examples))
        before_s = onsets.before_s
        starts_s = BEFORE / TRACE_HZ - lead_s
        if method == "dilated":
            confidence = onsets.confidence
        if "releases" in model.settings:  # it has a network that finds them
            periods_s = _periods_at_releases(model, traces, starts_s)
            false_releases = np.array(
                [len(detect.releases(model, rest)) for rest in examples.arrays["rest"]]
            )
        else:
            periods_s = [
                _longest_fixation(model, *pair) for pair in zip(traces, starts_s, strict=True)
            ]
    return pd.DataFrame(
        {
            "found_onset_s": np.where(
                before_s >= detect.SHORTEST_QUIET_EYE_S, release_s - before_s, np.nan
            ),
            "confidence": confidence,
            "found_periods": list(map(encode_periods, periods_s)),
            "false_releases": false_releases,
        }
    )


def _periods_at_releases(
    model: Predictor, traces: np.ndarray, starts_s: np.ndarray
) -> list[np.ndarray]:
    periods_s = []
    for trace, start_s in zip(traces, starts_s, strict=True):
        skipped = BEFORE + AFTER - 2 * (detect.SEEN - 2 * detect.MARGIN)
        found = skipped + detect.releases(model, trace[:, skipped:])
        offset_s = found / TRACE_HZ - start_s
        within = (offset_s > 0) & (offset_s < WINDOW_S)
        before_s = detect.last_movement(model, detect.windows_before(trace, found[within])).before_s
        periods_s.append(
            np.column_stack([offset_s[within] - np.nan_to_num(before_s), offset_s[within]])
        )
    return periods_s


def _longest_fixation(model: Predictor, trace: np.ndarray, start_s: float) -> np.ndarray:
    periods_s = np.clip(detect.fixations(model, trace) - start_s, 0, WINDOW_S)
    return periods_s[np.argsort(np.diff(periods_s)[:, 0])[-1:]]
