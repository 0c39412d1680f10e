"""Runs a fresh fit, writes it as a model folder, and checks that the two agree."""

import contextlib
import io
import logging
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.model import CARD_FILE, Card, Model
from quietmark.core.network import Network
from quietmark.core.task import Fit, Framed, Task
from quietmark.errors import Refusal

# Of an output's value, or of 1 where that is smaller.
PARITY_TOLERANCE = 1e-3
PARITY_EXAMPLES = 32
_OLDEST_OPSET = 9
# Keras is given this many rows at once, or more if they hold fewer values together than that.
KERAS_ROWS, KERAS_VALUES = 16, 2**14


class ExportError(Exception):
    """A network has no ONNX form, or none that runs. The message says why, in a line."""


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
        if _is_keras(source):
            return _run_keras(source, batches)
        if hasattr(source, "predict_proba"):
            return [source.predict_proba(*batches)]
        if hasattr(source, "predict"):
            return [source.predict(*batches).reshape(len(batches[0]), -1)]
        if id(source) not in self._graphs:
            self._graphs[id(source)] = Network(source.SerializeToString())
        return self._graphs[id(source)](*batches)


def export(task: Task, fit: Fit, card: Card, examples: Examples, folder: Path) -> Card:
    """Write the model folder. The card's `export_error` is measured on some of `examples`."""
    folder.mkdir(parents=True, exist_ok=True)
    card = card.model_copy(update={"networks": sorted(fit.networks), "settings": fit.settings})
    write_card = partial((folder / CARD_FILE).write_text, encoding="utf-8")
    write_card(card.model_dump_json(indent=1))
    source = SourceModel(fit)
    rows = np.unique(np.linspace(0, len(examples) - 1, PARITY_EXAMPLES).astype(int))
    for name, network in fit.networks.items():
        path = folder / f"{name}.onnx"
        with _as_export_error():
            graph = _to_onnx(network, path).SerializeToString()
        path.write_bytes(graph)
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
        with _as_export_error():
            outputs = self._exported.run(network, *inputs)
        for wanted, got in zip(self._source.run(network, *inputs), outputs, strict=True):
            error = np.abs(got.reshape(wanted.shape) - wanted) / np.maximum(1, np.abs(wanted))
            worst = np.nan_to_num(error, nan=1.0).max(initial=0)
            self.worst_error = max(self.worst_error, float(worst))
        return outputs


@contextlib.contextmanager
def _as_export_error() -> Iterator[None]:
    try:
        yield
    except OSError:  # a full disk is no fault of the network's
        raise
    except Exception as error:  # the converters' errors share no narrower base
        cause = error.__cause__ if isinstance(error, Refusal) else error
        first_sentence = " ".join(str(cause).split()).split(". ")[0]
        raise ExportError(first_sentence[:200].rstrip(".") or type(cause).__name__) from error


def _is_keras(network: Any) -> bool:
    return hasattr(network, "predict_on_batch")


def _run_keras(model: Any, inputs: list[np.ndarray]) -> list[np.ndarray]:
    from quietmark.core.training.keras_import import keras

    # Each fold's model is traced once, which TensorFlow mistakes for a fault.
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    chunks, size = [], max(KERAS_ROWS, KERAS_VALUES // math.prod(inputs[0].shape[1:]))
    for start in range(0, len(inputs[0]), size):
        batch = [array[start : start + size] for array in inputs]
        outputs = model.predict_on_batch(keras.tree.pack_sequence_as(model.input, batch))
        chunks.append(keras.tree.flatten(outputs))
    return [np.concatenate(output) for output in zip(*chunks, strict=True)]


def _to_onnx(network: Any, scratch: Path) -> Any:
    import onnx

    from quietmark.lab.training.canonical_onnx import canonical

    if isinstance(network, Framed):
        inner = _to_onnx(network.network, scratch)
        return canonical(_joined(network.before, inner, network.after))
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        if _is_keras(network):
            logging.getLogger("tf2onnx").setLevel(logging.ERROR)
            # Keras exports only a model that has been called.
            shapes = [[size or 256 for size in node.shape[1:]] for node in network.inputs]
            _run_keras(network, [np.zeros((1, *shape), np.float32) for shape in shapes])
            network.export(str(scratch), format="onnx", verbose=False)
            exported = onnx.load(scratch)
            if len(exported.graph.input) > len(network.inputs):
                raise ValueError("a layer holds tensors that are no weights, as Normalization does")
            network = canonical(exported)
        elif hasattr(network, "predict"):
            network = canonical(_from_scikit_learn(network))
    return network


def _joined(before: Any, network: Any, after: Any) -> Any:
    from onnx import compose, helper

    whole, *rest = (
        compose.add_prefix_graph(part.graph, f"part{number}_")
        for number, part in enumerate((before, network, after))
    )
    for graph in rest:
        whole = compose.merge_graphs(whole, graph, [(whole.output[0].name, graph.input[0].name)])
    versions = {each.domain: each.version for each in network.opset_import}
    # A network of one tree ensemble, say, names no usable set of the standard operators.
    versions[""] = max(versions.get("", 0), _OLDEST_OPSET)
    opsets = [helper.make_opsetid(*each) for each in versions.items()]
    ir_version = max(network.ir_version, before.ir_version)
    return helper.make_model(whole, opset_imports=opsets, ir_version=ir_version)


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
