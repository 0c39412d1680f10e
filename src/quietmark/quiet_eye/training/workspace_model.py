"""A workspace's classifier as a candidate: it says what the eye does at each moment of a trace."""

from typing import Any

import numpy as np
import onnx

from quietmark.core.analysis import training_ranges
from quietmark.core.examples import Examples
from quietmark.core.task import Context, Fit, Framed, Learner
from quietmark.core.training.onnx_graphs import graph
from quietmark.quiet_eye.measuring.velocities import INPUTS, SEEN, input_measures
from quietmark.quiet_eye.training import batches
from quietmark.quiet_eye.training.batches import UNKNOWN, Batch
from quietmark.quiet_eye.training.examples import shot_windows
from quietmark.quiet_eye.training.onset_lag import constant_lag, tuning_set

STILL, MOVING, ENDING = range(3)
# A moment is shown with its neighbours, this many samples of the trace away.
NEIGHBOURS = np.array([-12, -8, -4, -2, 0, 2, 4, 8, 12])
SIMULATED_SIGNALS, SIMULATED_CROPS, LABELLED_CROPS = 150, 450, 300
# Nearly all moments are still. Only this share of those is learnt from, to save time.
STILL_SHARE = 0.1
_LEAST_CHANCE = 1e-4


def fit_workspace_model(learner: Learner, examples: Examples, context: Context) -> Fit:
    """It stands in for the dilated CNN's movement network, so the club decodes the two alike."""
    # The spawn key keeps this stream apart from those of the data set's archers.
    rng = np.random.default_rng(np.random.SeedSequence(context.seed, spawn_key=(0, 0)))
    crops = [batches.simulated_movements(rng, SIMULATED_SIGNALS).draw(rng, SIMULATED_CROPS)]
    if labelled := batches.labelled_movements(examples):
        crops.append(labelled.draw(rng, LABELLED_CROPS))
    inputs, classes = zip(*(_moments(batch, rng) for batch in crops), strict=True)
    classifier = learner.fit(np.concatenate(inputs), np.concatenate(classes))

    networks = {"movement": Framed(_to_moments(), classifier, _to_logits())}
    settings: dict[str, Any] = {"method": "dilated", "from_workspace": True, "lag_s": 0.0}
    lag_s = constant_lag(learner.predictor(Fit(networks, settings)), *tuning_set(examples))[0]
    ranges = training_ranges(input_measures(shot_windows(examples)), 2)
    return Fit(networks, settings | {"lag_s": lag_s, "training_ranges": ranges})


def _neighbours(length: int) -> np.ndarray:
    return np.clip(np.arange(length)[:, None] + NEIGHBOURS, 0, length - 1)


def _moments(batch: Batch, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The moments whose class is known, as (moments, neighbours, INPUTS), and their classes."""
    inputs, targets = batch
    ends, moving = targets[..., 0], targets[..., 1]
    classes = np.select([ends == 1, moving == 1, moving == 0], [ENDING, MOVING, STILL], UNKNOWN)
    is_kept = np.where(classes == STILL, rng.random(classes.shape) < STILL_SHARE, classes >= 0)
    crops, samples = np.nonzero(is_kept)
    return inputs[crops[:, None], _neighbours(inputs.shape[1])[samples]], classes[is_kept]


def _to_moments() -> onnx.ModelProto:
    width = len(NEIGHBOURS) * INPUTS
    return graph(
        f"(float[n, {SEEN}, {INPUTS}] trace) => (float[moments, {width}] rows)",
        ["around = Gather<axis = 1>(trace, neighbours)", "rows = Reshape(around, shape)"],
        {"neighbours": _neighbours(SEEN), "shape": np.array([-1, width])},
    )


def _to_logits() -> onnx.ModelProto:
    """The log-odds that a movement ends rather than the eye is still, and that one is under way."""
    weights = {
        "least": np.array(_LEAST_CHANCE),
        "sampling": np.array([1 / STILL_SHARE, 1, 1]),  # undoes the thinning of still moments
        "against_still": np.array([[-1.0, -1.0], [0, 1], [1, 0]]),
        "shape": np.array([-1, SEEN, 2]),
    }
    steps = [
        "positive = Add(chances, least)",
        "corrected = Mul(positive, sampling)",
        "logarithms = Log(corrected)",
        "rows = MatMul(logarithms, against_still)",
        "logits = Reshape(rows, shape)",
    ]
    return graph(f"(float[moments, 3] chances) => (float[n, {SEEN}, 2] logits)", steps, weights)
