"""The small dilated CNN: one network for the ends of eye movements, and one for releases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from quietmark.core.training.keras_fitting import Trainer, seeded
from quietmark.core.training.keras_import import keras, layers, ops
from quietmark.quiet_eye.measuring.velocities import INPUTS
from quietmark.quiet_eye.training.batches import Batch

Weights = list[np.ndarray]
CURVE_POINTS = 20


@dataclass(frozen=True)
class Shape:
    name: str
    filters: int
    stride: int
    dilations: tuple[int, ...]
    outputs: int


MOVEMENT = Shape("movement", 32, 2, (1, 2, 4, 8, 16, 32, 1, 3), outputs=2)
RELEASE = Shape("release", 24, 4, (1, 2, 4, 8, 16, 32, 1), outputs=1)


@dataclass(frozen=True)
class Running:
    """A `Predictor` over networks that are still being fitted."""

    networks: Mapping[str, keras.Model]
    settings: Mapping[str, Any]

    def run(self, network: str, *inputs: np.ndarray) -> list[np.ndarray]:
        return [ops.convert_to_numpy(self.networks[network](*inputs))]


def build(shape: Shape, length: int, weights: Weights | None = None) -> keras.Model:
    """Logits for each sample. The same weights suit any length."""
    inputs = keras.Input((length, INPUTS))
    x = layers.Reshape((length // shape.stride, shape.stride * INPUTS))(inputs)
    x = layers.Conv1D(shape.filters, 3, padding="same")(x)
    for dilation in shape.dilations:
        start = keras.initializers.VarianceScaling(0.5)
        x = x + layers.Conv1D(
            shape.filters, 3, padding="same", dilation_rate=dilation, kernel_initializer=start
        )(ops.relu(x))
    rare = keras.initializers.Constant(-4.0)
    x = layers.Dense(
        shape.stride * shape.outputs, kernel_initializer="zeros", bias_initializer=rare
    )(ops.relu(x))
    model = keras.Model(inputs, layers.Reshape((length, shape.outputs))(x))
    if weights is not None:
        model.set_weights(weights)
    return model


def _loss(targets: Any, logits: Any) -> Any:
    """Cross-entropy where the target is known. The first output matters most."""
    each = ops.binary_crossentropy(ops.relu(targets), logits, from_logits=True)
    weights = np.array([100, 20], np.float32)[: logits.shape[-1]]
    return ops.sum(ops.where(targets < 0, 0.0, each) * weights, axis=-1)


@cache
def _trainer(shape: Shape, length: int) -> Trainer:
    model = build(shape, length)
    optimizer = keras.optimizers.Adam(beta_2=0.99, global_clipnorm=2.0)
    model.compile(optimizer, _loss, jit_compile=False)
    return Trainer(model)


def train(
    shape: Shape,
    weights: Weights | None,
    draw: Callable[[], Batch],
    steps: int,
    peak_rate: float,
    seed: int,
) -> tuple[Weights, list[float]]:
    """The new weights and the loss curve. The learning rate rises briefly, then falls to zero."""
    batch = draw()
    trainer = _trainer(shape, batch[0].shape[1])
    model = trainer.restarted(
        weights or seeded(build(shape, batch[0].shape[1]), seed).get_weights()
    )
    losses = []
    for step in range(steps):
        share = (step + 0.5) / steps
        model.optimizer.learning_rate = peak_rate * min(share / 0.05, (1 - share) / 0.6, 1)
        losses.append(model.train_on_batch(*batch))
        batch = draw()
    parts = np.array_split(losses, min(steps, CURVE_POINTS))
    return model.get_weights(), [float(part.mean()) for part in parts]
