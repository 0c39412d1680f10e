"""Runs a fresh fit, writes it as a model folder, and checks that the two agree."""

import contextlib
import io
import logging
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.model import CARD_FILE, Card, Model
from quietmark.core.network import Network
from quietmark.core.task import Fit, Task

# Of an output's value, or of 1 where that is smaller.
PARITY_TOLERANCE = 1e-3
PARITY_EXAMPLES = 32
KERAS_BATCH = 16


class SourceModel:
    """A `Predictor` over the networks as they were trained."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._graphs: dict[str, Network] = {}

    @property
    def settings(self) -> Mapping[str, Any]:
        return self._fit.settings

    def run(self, network: str, *inputs: np.ndarray) -> list[np.ndarray]:
        source = self._fit.networks[network]
        batches = [np.asarray(batch, dtype=np.float32) for batch in inputs]
        if _is_keras(source):
            return _run_keras(source, batches)
        if hasattr(source, "predict_proba"):
            return [source.predict_proba(*batches)]
        if hasattr(source, "predict"):
            return [source.predict(*batches).reshape(len(batches[0]), -1)]
        if network not in self._graphs:
            self._graphs[network] = Network(source.SerializeToString())
        return self._graphs[network](*batches)


def export(task: Task, fit: Fit, card: Card, examples: Examples, folder: Path) -> Card:
    """Write the model folder. The card's `export_error` is measured on some of `examples`."""
    folder.mkdir(parents=True, exist_ok=True)
    card = card.model_copy(update={"networks": sorted(fit.networks), "settings": fit.settings})
    write_card = partial((folder / CARD_FILE).write_text, encoding="utf-8")
    write_card(card.model_dump_json(indent=1))
    source = SourceModel(fit)
    rows = np.unique(np.linspace(0, len(examples) - 1, PARITY_EXAMPLES).astype(int))
    for name, network in fit.networks.items():
        _write_onnx(network, folder / f"{name}.onnx")
    both = _SideBySide(source, Model(folder))
    task.predict(both, examples.take(rows))
    card.export_error = float(f"{both.worst_error:.1e}")
    write_card(card.model_dump_json(indent=1))
    return card


class _SideBySide:
    """A `Predictor` that feeds a source and its export the same inputs and notes the worst gap."""

    def __init__(self, source: SourceModel, exported: Model) -> None:
        self._source, self._exported = source, exported
        self.worst_error = 0.0

    @property
    def settings(self) -> Mapping[str, Any]:
        return self._exported.settings

    def run(self, network: str, *inputs: np.ndarray) -> list[np.ndarray]:
        outputs = self._exported.run(network, *inputs)
        for wanted, got in zip(self._source.run(network, *inputs), outputs, strict=True):
            error = np.abs(got.reshape(wanted.shape) - wanted) / np.maximum(1, np.abs(wanted))
            worst = np.nan_to_num(error, nan=1.0).max(initial=0)
            self.worst_error = max(self.worst_error, float(worst))
        return outputs


def _is_keras(network: Any) -> bool:
    return hasattr(network, "predict_on_batch")


def _run_keras(model: Any, inputs: list[np.ndarray]) -> list[np.ndarray]:
    from quietmark.core.training.keras_import import keras

    # Each fold's model is traced once, which TensorFlow mistakes for a fault.
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    chunks = []
    for start in range(0, len(inputs[0]), KERAS_BATCH):
        batch = [array[start : start + KERAS_BATCH] for array in inputs]
        outputs = model.predict_on_batch(keras.tree.pack_sequence_as(model.input, batch))
        chunks.append(keras.tree.flatten(outputs))
    return [np.concatenate(output) for output in zip(*chunks, strict=True)]


def _write_onnx(network: Any, path: Path) -> None:
    import onnx

    from quietmark.lab.training.canonical_onnx import canonical

    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        if _is_keras(network):
            logging.getLogger("tf2onnx").setLevel(logging.ERROR)
            # Keras exports only a model that has been called.
            shapes = [[size or 256 for size in node.shape[1:]] for node in network.inputs]
            _run_keras(network, [np.zeros((1, *shape), np.float32) for shape in shapes])
            network.export(str(path), format="onnx", verbose=False)
            network = canonical(onnx.load(path))
        elif hasattr(network, "predict"):
            network = canonical(_from_scikit_learn(network))
    path.write_bytes(network.SerializeToString())


def _from_scikit_learn(estimator: Any) -> Any:
    from skl2onnx import to_onnx

    is_classifier = hasattr(estimator, "predict_proba")
    model = to_onnx(
        estimator,
        np.zeros((1, estimator.n_features_in_), np.float32),
        name="estimator",
        options={"zipmap": False} if is_classifier else None,
    )
    if is_classifier:
        del model.graph.output[0]  # the label; the probabilities remain
    return model
