"""What every model learns beside the grade: where a jump takes off, and what its clips are like."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from quietmark.core.analysis import training_ranges
from quietmark.core.examples import Examples
from quietmark.core.task import Fit
from quietmark.core.training.onnx_graphs import affine
from quietmark.goe.measuring.prediction import finder_windows
from quietmark.goe.measuring.scanning import WINDOW_S, measures
from quietmark.goe.training.metrics import COVERAGE, conformal_bound
from quietmark.readers.signals import HIGHEST_MARK, LOWEST_MARK

_WHOLE_SCALE = HIGHEST_MARK - LOWEST_MARK
_TAKEOFF_SD_S = 0.1
_FINDER_PENALTY = 0.02
# Differences in the scene that are smaller than this come from encoding alone.
_LEAST_SCENE_SD = 0.01
# The limits lie this far beyond the held-out clips' 98th percentile.
_ACCEPTED, _NOVELTY_MARGIN, _EVIDENCE_MARGIN = 0.98, 1.3, 0.6
# A model finds take-offs by itself only if it found nine in ten held-out ones this closely.
FOUND_WITHIN_S = 0.15


def with_guards(fit: Fit, examples: Examples) -> Fit:
    scene = examples.arrays["scene"].astype(float)
    inputs = measures(examples.index["rate_hz"].to_numpy(), scene)
    settings: dict[str, Any] = {
        "scene_mean": scene.mean(axis=0).round(5).tolist(),
        "scene_sd": (scene.std(axis=0) + _LEAST_SCENE_SD).round(5).tolist(),
        "training_ranges": training_ranges(inputs, 2),
    }
    if "skeletons" in examples.arrays and np.isfinite(examples.arrays["skeletons"]).any():
        settings["squares"] = "pose"
    networks = {**fit.networks, "takeoff": _fit_finder(examples.arrays["outlines"])}
    return Fit(networks, {**fit.settings, **settings}, fit.curves)


def calibrated(settings: Mapping[str, Any], held_out: pd.DataFrame) -> dict[str, Any]:
    """Add the intervals' reach and the limits of what is graded, from out-of-fold predictions."""

    def reach(column: str, rows: pd.DataFrame) -> float:
        bound = conformal_bound((rows[column] - rows["goe"]).abs().to_numpy(), COVERAGE)
        return _WHOLE_SCALE if bound is None else round(bound, 4)

    def utmost(values: pd.Series) -> float:
        bound = conformal_bound(values.to_numpy(), _ACCEPTED)
        return float(values.max() if bound is None else bound)

    final = {
        **settings,
        "reach": reach("predicted", held_out[held_out["uses_kinematics"]]),
        "reach_from_video": reach("predicted_from_video", held_out),
        "novelty_limit": round(_NOVELTY_MARGIN * utmost(held_out["novelty"]), 4),
    }
    if "jump_evidence" in held_out:  # a model of the pose reads no outlines
        least = -utmost(-held_out["jump_evidence"])
        found = held_out["takeoff_error_s"].abs() <= FOUND_WITHIN_S
        final["least_evidence"] = round(least - (1 - _EVIDENCE_MARGIN) * abs(least), 4)
        final["finds_takeoff"] = bool(found.mean() >= 0.9)
    if final["reach"] == _WHOLE_SCALE:
        final.pop("kinematics", None)  # too few held-out jumps had them to say how far they help
    return final


def _fit_finder(outlines: np.ndarray) -> Any:
    """Ridge regression from the outlines around a moment to a bell curve at the take-off."""
    target = np.exp(-0.5 * (WINDOW_S / _TAKEOFF_SD_S) ** 2).astype(np.float32)
    size = finder_windows(outlines[0]).shape[1]
    products, fits = np.zeros((size, size)), np.zeros(size)
    for windows in map(finder_windows, outlines):
        products += windows.T @ windows
        fits += target @ windows
    penalty = _FINDER_PENALTY * np.trace(products) / size + 1e-6
    return affine(np.linalg.solve(products + penalty * np.eye(size), fits)[:, None], 0.0)
