"""Scores of predictions. A good shot is the positive class, as in the paper."""

import numpy as np
import pandas as pd

from quietmark.core.task import Columns
from quietmark.shot.measuring.prediction import MOMENTS

CALIBRATION_BINS = 10


def score(columns: Columns) -> dict[str, float]:
    good = columns["good"].astype(bool)
    chances = {each: columns[f"p_good_{each}"] for each in MOMENTS if f"p_good_{each}" in columns}
    scores = {"brier": np.mean([np.mean((chance - good) ** 2) for chance in chances.values()])}
    sessions = Sessions(columns)
    for moment, chance in chances.items():
        scores[f"auc_{moment}"] = auc(good, chance)
        scores[f"session_auc_{moment}"] = sessions.auc(good, chance)
        scores[f"calibration_error_{moment}"] = calibration_error(good, chance)
    if "expected_miss" in columns:
        miss = columns["miss"]
        scores["miss_error"] = np.mean(np.abs(columns["expected_miss"] - miss))
        scores["interval_coverage"] = np.mean(
            (columns["miss_low"] <= miss) & (miss <= columns["miss_high"])
        )
    else:
        scores |= paper_scores(good, chances["before"] >= 0.5)
    return {name: float(value) for name, value in scores.items()}


def paper_scores(good: np.ndarray, called_good: np.ndarray) -> dict[str, float]:
    hits, calls, truths = (good & called_good).sum(), called_good.sum(), good.sum()
    return {
        "accuracy": np.mean(good == called_good),
        "precision": hits / calls if calls else np.nan,
        "recall": hits / truths if truths else np.nan,
        "f1": 2 * hits / (calls + truths) if calls + truths else np.nan,
    }


def auc(good: np.ndarray, chance: np.ndarray) -> float:
    return float(_group_aucs(good, chance, np.zeros(len(good), dtype=int))[0])


class Sessions:
    """Compares shots of one recording only, where knowing the shooter is no help."""

    def __init__(self, columns: Columns) -> None:
        self._codes = pd.factorize(columns["recording"])[0]
        # A bootstrap repeats whole sessions, and each copy must count.
        shots = np.unique(self._codes + 1j * columns["time_s"]).real.astype(int)
        self._copies = np.bincount(self._codes) / np.bincount(shots)

    def auc(self, good: np.ndarray, chance: np.ndarray) -> float:
        """The mean over the sessions that have both good and bad shots."""
        aucs = _group_aucs(good, chance, self._codes)
        known = np.isfinite(aucs)
        return (
            float(np.average(aucs[known], weights=self._copies[known])) if known.any() else np.nan
        )


def calibration_bins(good: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Rows of each filled bin's count, mean chance and share of good shots."""
    bins = np.minimum(chance * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    sums = np.array([np.bincount(bins, weights) for weights in (None, chance, good)])
    counts, chances, goods = sums[:, sums[0] > 0]
    return np.array([counts, chances / counts, goods / counts])


def calibration_error(good: np.ndarray, chance: np.ndarray) -> float:
    counts, promised, kept = calibration_bins(good, chance)
    return float(np.average(np.abs(promised - kept), weights=counts))


def _group_aucs(good: np.ndarray, chance: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """From rank sums. Chances lie within 0 and 1, so one sort ranks every group."""
    _, places, ties = np.unique(2.0 * groups + chance, return_inverse=True, return_counts=True)
    sizes, goods = np.bincount(groups), np.bincount(groups, good)
    ranks = (ties.cumsum() - (ties - 1) / 2)[places] - (sizes.cumsum() - sizes)[groups]
    wins = np.bincount(groups, ranks * good) - goods * (goods + 1) / 2
    pairs = goods * (sizes - goods)
    return np.divide(wins, pairs, out=np.full(len(pairs), np.nan), where=pairs > 0)
