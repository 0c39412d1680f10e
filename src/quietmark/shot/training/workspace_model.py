"""A workspace's classifier as a candidate: a shot's features in, bad or good out."""

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.task import Fit, Learner
from quietmark.shot.measuring import features
from quietmark.shot.measuring.prediction import MOMENTS
from quietmark.shot.training.candidates import (
    Trained,
    calibrated_fit,
    with_answers,
    with_both_classes,
)
from quietmark.shot.training.impact_model import fit_impact_model


def fit_workspace_model(learner: Learner, examples: Examples) -> Fit:
    """One fit for each moment. The expected miss stays the impact model's."""
    index = examples.index
    good = index["good"].to_numpy(int)
    trained: dict[str, Trained] = {}
    for moment in MOMENTS:
        vectors = examples.arrays[moment]
        network = learner.fit(*with_both_classes(vectors, good))
        if good.min() == good.max():  # there is nothing to calibrate
            trained[moment] = network, np.full(len(good), 0.5)
        else:
            trained[moment] = network, learner.unseen_outputs(vectors, good, examples)[:, 1]
    at_firing = examples.arrays["after"]
    impacts, misses = index[["x", "y"]].to_numpy(), index["miss"].to_numpy()
    impact_model = fit_impact_model(at_firing, impacts, misses, with_habit=True)
    trained["miss"] = with_answers(impact_model.network("miss"), at_firing)
    return calibrated_fit(examples, np.arange(features.COUNT), trained)
