"""How close predicted grades are to the panel's."""

import numpy as np
from scipy.stats import rankdata

from quietmark.core.task import Columns

COVERAGE = 0.9


def errors(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    varies = np.ptp(truth) > 0 and np.ptp(predicted) > 0
    return {
        "rmse": float(np.sqrt(np.mean((predicted - truth) ** 2))),
        "spearman": np.corrcoef(rankdata([truth, predicted], axis=1))[0, 1] if varies else np.nan,
        "mae": float(np.mean(np.abs(predicted - truth))),
    }


def score(columns: Columns) -> dict[str, float]:
    truth = columns["goe"]
    scores = errors(truth, columns["predicted"])
    scores["rmse_without_kinematics"] = float(
        np.sqrt(np.mean((columns["predicted_from_video"] - truth) ** 2))
    )
    # Only a finished model has intervals and limits, as they come from cross-validation.
    if "low" in columns:
        scores["coverage"] = float(np.mean((columns["low"] <= truth) & (truth <= columns["high"])))
        scores["accepted"] = float(np.mean(columns["accepted"]))
    return scores


def conformal_bound(values: np.ndarray, share: float) -> float | None:
    """What a new value stays under with this chance; None if too few have been seen to say."""
    rank = int(np.ceil((len(values) + 1) * share - 1e-9))
    return float(np.sort(values)[rank - 1]) if rank <= len(values) else None
