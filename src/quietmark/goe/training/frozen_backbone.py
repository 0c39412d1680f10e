"""For a few dozen clips: a frozen backbone on the skater, and ridge regression on its output."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import onnx

from quietmark.core.examples import Examples
from quietmark.core.network import Network
from quietmark.core.task import Fit
from quietmark.core.training.onnx_graphs import affine, graph
from quietmark.goe.measuring.grades import KINEMATICS
from quietmark.goe.measuring.picture_sampling import Sampling
from quietmark.goe.measuring.prediction import OUTLINE_FEATURES, describe
from quietmark.goe.training.examples import sampling_of
from quietmark.goe.training.gaze_targets import NOT_WATCHED, heat_maps

_PENALTIES = 10.0 ** np.arange(-1.5, 2.1, 0.5)
_BACKBONE_SHARES = (0.2, 0.5, 0.9)  # beside the outline
# Neighbouring pictures share weights, as no two jumps keep the same time.
_SMOOTHING_PICTURES = 1.5
LEAST_WITH_KINEMATICS = 12


class FrozenContender:
    """Keeps each clip's features between folds: no label has shaped them."""

    def __init__(self, make_backbone: Callable[[], onnx.ModelProto]) -> None:
        self._make_backbone = make_backbone
        self._kept: dict[bytes, np.ndarray] = {}

    @cached_property
    def _backbone(self) -> onnx.ModelProto:
        return self._make_backbone()

    @cached_property
    def _network(self) -> Network:
        return Network(self._backbone.SerializeToString())

    def fit(self, examples: Examples, parameters: Mapping[str, Any]) -> Fit:
        features, grades = self.features(examples), examples.index["goe"].to_numpy()
        centre = features.mean(axis=0)
        groups = examples.index["group"].to_numpy()
        weights, unseen = _fit_moments(features - centre, grades, groups)
        return self.completed(_moments(centre, weights), unseen, examples)

    def features(self, examples: Examples) -> np.ndarray:
        """(clips, pictures, features)"""
        sampling = sampling_of(examples, "frozen")
        clips = zip(examples.arrays["frozen_pictures"], examples.arrays["outlines"], strict=True)
        return np.stack([self._features(*clip, sampling) for clip in clips])

    def completed(self, moments: Any, unseen: np.ndarray, examples: Examples) -> Fit:
        """A fit around the network that grades the features, given its grades of unseen clips."""
        pictures, sampling = examples.arrays["frozen_pictures"], sampling_of(examples, "frozen")
        networks = {"backbone": self._backbone, "moments": moments}
        settings: dict[str, Any] = {
            "family": "frozen",
            "view": "frozen",
            "sampling": sampling.model_dump(),
            "timeline": "contribution",
        }
        if reading := fit_gaze(self._maps, pictures, examples.arrays["frozen_gaze"]):
            networks["gaze"], settings["gaze_prior"] = reading
        return with_kinematics(Fit(networks, settings), examples, unseen)

    def _maps(self, pictures: np.ndarray) -> np.ndarray:
        return self._network(pictures)[0]

    def _features(
        self, pictures: np.ndarray, outlines: np.ndarray, sampling: Sampling
    ) -> np.ndarray:
        key = hashlib.sha256(pictures.tobytes() + outlines.tobytes()).digest()
        if key not in self._kept:
            self._kept[key] = describe(self._maps(pictures), outlines, sampling)
        return self._kept[key]


def _fit_moments(
    centred: np.ndarray, grades: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A weight for each feature of each picture, and each clip's grade with its group left out."""
    order = np.arange(centred.shape[1], dtype=np.float32)
    smoothing = np.exp(-0.5 * ((order[:, None] - order) / _SMOOTHING_PICTURES) ** 2)
    spread = np.sqrt(np.mean(centred**2, axis=(0, 1)))
    scale = 1 / (spread + 0.3 * spread[OUTLINE_FEATURES:].mean() + 1e-6)
    scale[:OUTLINE_FEATURES] = 1
    parts = np.split(smoothing @ (centred * scale), [OUTLINE_FEATURES], axis=2)
    rows = [part.reshape(len(grades), -1) for part in parts]
    products = np.array([each @ each.T for each in rows], dtype=float)
    sizes = products.trace(axis1=1, axis2=2) + 1e-6
    mixes = [np.array([1 - share, share]) * len(grades) / sizes for share in _BACKBONE_SHARES]
    mix, duals, unseen = min(
        ((mix, *_ridge(np.tensordot(mix, products, 1), grades, groups)) for mix in mixes),
        key=lambda trial: np.sum((trial[2] - grades) ** 2),
    )
    weights = [gain * np.tensordot(duals, part, 1) for gain, part in zip(mix, parts, strict=True)]
    return smoothing @ np.hstack(weights) * scale, unseen


def with_kinematics(fit: Fit, examples: Examples, from_video: np.ndarray | None) -> Fit:
    """Add a second step, from the video's grade and the kinematics to the final grade.

    `from_video` holds grades for clips that the first step had not seen, or None for no video.
    """
    grades, kinematics = examples.index["goe"].to_numpy(), examples.index[list(KINEMATICS)]
    known = kinematics.notna().all(axis=1).to_numpy()
    settings = {**fit.settings, "mean_grade": float(grades.mean())}
    if known.sum() < LEAST_WITH_KINEMATICS:
        return Fit(fit.networks, settings)
    first = np.full(len(grades), grades.mean()) if from_video is None else from_video
    inputs, missed = np.column_stack([first, kinematics])[known], (grades - first)[known]
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    standard = (inputs - centre) / spread
    groups = examples.index["group"].to_numpy()[known]
    weights = _ridge(standard @ standard.T, missed, groups)[0] @ standard / spread
    network = affine((weights + np.eye(4)[0])[:, None], missed.mean() - centre @ weights)
    settings["kinematics"] = centre[1:].tolist(), spread[1:].tolist()
    return Fit({**fit.networks, "kinematics": network}, settings)


def fit_gaze(
    maps_of: Callable[[np.ndarray], np.ndarray], pictures: np.ndarray, gaze: np.ndarray
) -> tuple[onnx.ModelProto, list[list[float]]] | None:
    """A linear read-out of each cell's features, and what each place adds; None with no gaze."""
    products: Any = 0
    sums: Any = 0
    count = 0
    for clip, places in zip(pictures, gaze, strict=True):
        if np.isnan(places).all():
            continue
        maps = maps_of(clip)
        heat = heat_maps(places, maps.shape[1])
        watched = heat[:, 0, 0] != NOT_WATCHED
        both = np.concatenate([maps, heat[..., None]], axis=-1)[watched]
        rows = both.reshape(-1, both.shape[-1])
        products = products + (rows.T @ rows).astype(float)
        sums, count = sums + both.sum(axis=0, dtype=float), count + len(both)
    if not count:
        return None
    means = (sums / count).reshape(-1, sums.shape[-1])
    # Each place has an intercept of its own, so the read-out learns what place does not explain.
    products -= count * means.T @ means
    size = len(products) - 1
    penalty = 0.01 * np.trace(products[:size, :size]) / size + 1e-9
    weights = np.linalg.solve(products[:size, :size] + penalty * np.eye(size), products[:size, -1])
    prior = (means[:, -1] - means[:, :-1] @ weights).reshape(sums.shape[:2])
    return affine(weights[:, None], 0.0), prior.round(4).tolist()


def _ridge(
    products: np.ndarray, targets: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weights for centred rows, and each target as predicted with its group left out.

    The penalty is the one that does best on left-out groups, which takes no refitting.
    """
    unit = np.trace(products) / len(targets) + 1e-9
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    if len(members) == 1:
        members = list(np.arange(len(targets))[:, None])
    # The large constant stands for an intercept that is not penalised.
    values, vectors = np.linalg.eigh(products.astype(float) / unit + 1e3)
    tried = []
    for penalty in _PENALTIES:
        inverse = vectors / (values + penalty) @ vectors.T
        duals, missed = inverse @ targets, np.empty(len(targets))
        for rows in members:
            missed[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
        tried.append((float(missed @ missed), duals / unit, targets - missed))
    return min(tried, key=lambda trial: trial[0])[1:]


def _moments(centre: np.ndarray, weights: np.ndarray) -> onnx.ModelProto:
    """What each picture adds to the mean grade."""
    frames, size = weights.shape
    return graph(
        f"(float[n, {frames}, {size}] features) => (float[n, {frames}] moments)",
        [
            "weighted = Mul(features, weights)",
            "sums = ReduceSum<keepdims = 0>(weighted, axis)",
            "moments = Sub(sums, usual)",
        ],
        {"weights": weights, "axis": np.array([2]), "usual": (centre * weights).sum(axis=1)},
    )
