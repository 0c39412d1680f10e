"""Scores of onsets given releases, and the paper's scores of periods found without them."""

from functools import lru_cache

import numpy as np

from quietmark.core.intervals import matched_errors
from quietmark.core.task import Columns
from quietmark.quiet_eye.measuring.fixed_windows import WINDOW, WINDOW_S, to_mask
from quietmark.quiet_eye.training.periods import decode_periods

TOLERANCE_S = 0.1
# 1 for an exact onset, falling to 0 at 100 ms. The plain share would often tie on clean signals.
OBJECTIVE = "onset_closeness"


def onset_scores(found_s: np.ndarray, true_s: np.ndarray) -> dict[str, float]:
    """A missing answer is a miss, and an error larger than any other in the median."""
    error_ms = np.nan_to_num(1000 * np.abs(found_s - true_s), nan=np.inf, posinf=np.inf)
    median_ms = float(np.median(error_ms))
    return {
        OBJECTIVE: float(np.mean(np.maximum(0, 1 - error_ms / (1000 * TOLERANCE_S)))),
        "onsets_within_100_ms": float(np.mean(error_ms <= 1000 * TOLERANCE_S + 1e-6)),
        "median_error_ms": median_ms if np.isfinite(median_ms) else np.nan,
    }


def score(columns: Columns) -> dict[str, float]:
    counts = np.sum(
        [
            _window_counts(*pair)
            for pair in zip(columns["found_periods"], columns["periods"], strict=True)
        ],
        axis=0,
    )
    samples, onsets, offsets = counts[:3], counts[3:8], counts[8:]
    hits, found, true = samples
    total = WINDOW * len(columns["periods"])
    scores = onset_scores(columns["found_onset_s"], columns["qe_onset_s"])
    scores["sample_accuracy"] = float(1 - (found + true - 2 * hits) / total)
    scores |= detection_scores("sample", *samples)
    hits, found, true = onsets[:3] + offsets[:3]
    # Events have no true negatives.
    scores["event_accuracy"] = _ratio(hits, found + true - hits)
    scores |= detection_scores("event", hits, found, true)
    for name, (hits, _, _, signed_ms, absolute_ms) in (("onset", onsets), ("offset", offsets)):
        scores[f"{name}_bias_ms"] = _ratio(signed_ms, hits)
        scores[f"{name}_mae_ms"] = _ratio(absolute_ms, hits)
    hits, found, true = offsets[:3]
    scores["release_f1"] = _ratio(2 * hits, found + true + columns["false_releases"].sum())
    return scores


def detection_scores(kind: str, hits: float, found: float, true: float) -> dict[str, float]:
    return {
        f"{kind}_ppv": _ratio(hits, found),
        f"{kind}_sensitivity": _ratio(hits, true),
        f"{kind}_f1": _ratio(2 * hits, found + true),
    }


@lru_cache(maxsize=20_000)  # the bootstrap draws each window hundreds of times
def _window_counts(found_cell: str, true_cell: str) -> np.ndarray:
    found_s, true_s = decode_periods(found_cell), decode_periods(true_cell)
    found, true = to_mask(found_s), to_mask(true_s)
    counts = [(found & true).sum(), found.sum(), true.sum()]
    for found_edges_s, true_edges_s in zip(found_s.T, true_s.T, strict=True):
        # Where the window's own edge cuts a period, there is no event.
        events_s = [
            times[(times > 0) & (times < WINDOW_S)] for times in (found_edges_s, true_edges_s)
        ]
        errors_ms = 1000 * np.array(matched_errors(events_s[0], events_s[1], TOLERANCE_S))
        counts += [len(errors_ms), *map(len, events_s), errors_ms.sum(), np.abs(errors_ms).sum()]
    return np.array(counts, dtype=float)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
