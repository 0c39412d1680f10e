"""A workspace's regressor as a candidate: each picture's features in, the jump's grade out."""

import numpy as np
import onnx

from quietmark.core.examples import Examples
from quietmark.core.task import Fit, Framed, Learner
from quietmark.core.training.onnx_graphs import graph
from quietmark.goe.training import backbones
from quietmark.goe.training.frozen_backbone import FrozenContender
from quietmark.goe.training.guards import with_guards


def fit_workspace_model(learner: Learner, examples: Examples) -> Fit:
    """It takes the place of the ridge regression in the candidate `edges`."""
    contender = FrozenContender(backbones.edges)
    features, grades = contender.features(examples), examples.index["goe"].to_numpy()
    centre = features.mean(axis=0)
    centred, above_mean = features - centre, grades - grades.mean()
    regressor = learner.fit(centred, above_mean)
    unseen = grades.mean() + learner.unseen_outputs(centred, above_mean, examples)[:, 0]
    moments = Framed(_with_each_picture_hidden(centre), regressor, _contributions(len(centre)))
    return with_guards(contender.completed(moments, unseen, examples), examples)


def _with_each_picture_hidden(centre: np.ndarray) -> onnx.ModelProto:
    """A row for the whole clip, and then one for each picture with the average in its place."""
    frames, size = centre.shape
    weights = {
        "less_centre": -centre,
        "one_copy": np.array([-1, 1, frames, size]),
        "shown": np.vstack([np.ones(frames), 1 - np.eye(frames)])[..., None],
        "flat": np.array([-1, frames * size]),
    }
    steps = [
        "centred = Add(features, less_centre)",
        "clips = Reshape(centred, one_copy)",
        "copies = Mul(clips, shown)",
        "rows = Reshape(copies, flat)",
    ]
    signature = f"(float[n, {frames}, {size}] features) => (float[m, {frames * size}] rows)"
    return graph(signature, steps, weights)


def _contributions(frames: int) -> onnx.ModelProto:
    """What each picture adds: the grade lost by hiding it, and an even share of what is left."""
    whole = np.eye(frames + 1)[:, :1]
    lost = whole - np.eye(frames + 1)[:, 1:]
    left = whole - lost.sum(axis=1, keepdims=True)
    return graph(
        f"(float[m, 1] grades) => (float[n, {frames}] moments)",
        ["clips = Reshape(grades, shape)", "moments = MatMul(clips, shares)"],
        {"shape": np.array([-1, frames + 1]), "shares": lost + left / frames},
    )
