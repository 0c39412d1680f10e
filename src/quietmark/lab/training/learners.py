"""Fits a workspace's own scikit-learn estimator or Keras network to the rows that a task gives."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.model import Predictor
from quietmark.core.task import Fit, WorkspaceCandidate
from quietmark.errors import Refusal
from quietmark.lab import workspace_code
from quietmark.lab.training.folds import clean_folds
from quietmark.lab.training.onnx_export import SourceModel

UNSEEN_FOLDS = 3
_TRIED_ROWS = 8


@dataclass(frozen=True)
class WorkspaceLearner(ABC):
    """A `Learner`. It holds no code of the workspace's, so it can be sent to a worker."""

    name: str
    entry: WorkspaceCandidate
    root: Path
    classifies: bool
    seed: int

    def build(self, *shape: Any, **arguments: Any) -> Any:
        return workspace_code.load(self.root, self.entry.address)(*shape, **arguments)

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> Any:
        width = int(targets.max()) + 1 if self.classifies else 1
        rows = inputs.reshape(len(inputs), -1).astype(np.float32)
        try:
            network = self._fitted(rows, targets, inputs.shape[1:], width)
            outputs = _outputs(network, rows[:_TRIED_ROWS])
        except Exception as error:  # somebody else's code may raise anything
            raise self._refusal(
                f"fails with {workspace_code.described(error, self.root)}"
            ) from error
        if not np.isfinite(outputs).all():
            raise self._refusal("gives NaN, which standardise: true may prevent")
        if self.classifies and not np.allclose(np.abs(outputs).sum(axis=1), 1, atol=1e-3):
            raise self._refusal("gives no probabilities, as a softmax at its end would")
        return network

    def unseen_outputs(
        self, inputs: np.ndarray, targets: np.ndarray, examples: Examples
    ) -> np.ndarray:
        folds = clean_folds(examples.index, UNSEEN_FOLDS)
        if self.classifies:
            folds = [fold for fold in folds if set(targets[fold[0]]) == set(targets)]
        if sum(len(held_out) for _, held_out in folds) < len(inputs):
            # Too few examples to leave any out. The contest's own folds still judge the result.
            return _outputs(self.fit(inputs, targets), inputs)
        parts = [
            _outputs(self.fit(inputs[seen], targets[seen]), inputs[held_out])
            for seen, held_out in folds
        ]
        order = np.concatenate([held_out for _, held_out in folds])
        return np.concatenate(parts)[np.argsort(order)]

    def predictor(self, fit: Fit) -> Predictor:
        return SourceModel(fit)

    @abstractmethod
    def _fitted(
        self, rows: np.ndarray, targets: np.ndarray, shape: tuple[int, ...], width: int
    ) -> Any:
        """`rows` are flat, and had this `shape`. The network gives `width` values for each."""

    def _refusal(self, fault: str) -> Refusal:
        return Refusal(
            f"The candidate {self.name} ({self.entry.address}) {fault}. Put it right, or take it "
            "out of params.yaml."
        )


class EstimatorLearner(WorkspaceLearner):
    def _fitted(
        self, rows: np.ndarray, targets: np.ndarray, shape: tuple[int, ...], width: int
    ) -> Any:
        from sklearn.base import clone
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        # A clone forgets any earlier fit, which could have seen the held-out athletes.
        estimator = clone(self.build(**self.entry.arguments))
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))
        if self.entry.standardise:
            estimator = make_pipeline(StandardScaler(), estimator)
        return estimator.fit(rows, targets)


class KerasLearner(WorkspaceLearner):
    def _fitted(
        self, rows: np.ndarray, targets: np.ndarray, shape: tuple[int, ...], width: int
    ) -> Any:
        from quietmark.core.training.keras_fitting import seeded
        from quietmark.core.training.keras_import import keras, layers

        entry = self.entry
        keras.utils.set_random_seed(self.seed)  # for the order of the rows
        given = flat = keras.Input(rows.shape[1:])
        if entry.standardise:
            deviation = rows.std(axis=0)
            scale = 1 / np.where(deviation > 1e-6, deviation, 1)
            # Keras's own Normalization layer does not survive the export.
            flat = layers.Rescaling(scale.tolist(), (-rows.mean(axis=0) * scale).tolist())(given)
        outputs = self.build(shape, width, **entry.arguments)(layers.Reshape(shape)(flat))
        if outputs.shape[1:] != (width,):
            raise ValueError(f"its output has the shape {outputs.shape[1:]}, not ({width},)")
        model = seeded(keras.Model(given, outputs), self.seed)
        loss = "sparse_categorical_crossentropy" if self.classifies else "mean_squared_error"
        model.compile(keras.optimizers.Adam(entry.learning_rate), loss, jit_compile=False)
        model.fit(rows, targets, batch_size=entry.batch_size, epochs=entry.epochs, verbose=0)
        return model


def _outputs(network: Any, inputs: np.ndarray) -> np.ndarray:
    return SourceModel(Fit({"own": network}, {})).run("own", inputs.reshape(len(inputs), -1))[0]
