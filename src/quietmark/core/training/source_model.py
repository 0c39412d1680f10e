"""Runs a fresh fit's networks, before they are exported."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from quietmark.core.network import Network
from quietmark.core.task import Fit, Framed

# Keras is given this many rows at once, or more if they hold fewer values together than that.
KERAS_ROWS, KERAS_VALUES = 16, 2**14


class SourceModel:
    """A `Predictor` over the networks as they were trained."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._graphs: dict[int, Network] = {}

    @property
    def settings(self) -> Mapping[str, Any]:
        return self._fit.settings

    def run(self, network: str, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._run(self._fit.networks[network], inputs)

    def _run(self, source: Any, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        batches = [np.asarray(batch, dtype=np.float32) for batch in inputs]
        if isinstance(source, Framed):
            for part in (source.before, source.network, source.after):
                batches = self._run(part, batches)
            return batches
        if is_keras(source):
            return run_keras(source, batches)
        if hasattr(source, "predict_proba"):
            return [source.predict_proba(*batches)]
        if hasattr(source, "predict"):
            return [source.predict(*batches).reshape(len(batches[0]), -1)]
        if id(source) not in self._graphs:
            self._graphs[id(source)] = Network(source.SerializeToString())
        return self._graphs[id(source)](*batches)


def is_keras(network: Any) -> bool:
    return hasattr(network, "predict_on_batch")


def run_keras(model: Any, inputs: list[np.ndarray]) -> list[np.ndarray]:
    from quietmark.core.training.keras_import import keras

    # Each fold's model is traced once, which TensorFlow mistakes for a fault.
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    chunks, size = [], max(KERAS_ROWS, KERAS_VALUES // math.prod(inputs[0].shape[1:]))
    for start in range(0, len(inputs[0]), size):
        batch = [array[start : start + size] for array in inputs]
        outputs = model.predict_on_batch(keras.tree.pack_sequence_as(model.input, batch))
        chunks.append(keras.tree.flatten(outputs))
    return [np.concatenate(output) for output in zip(*chunks, strict=True)]
