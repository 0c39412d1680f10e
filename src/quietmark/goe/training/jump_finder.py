"""Fits the jump finder: a small dilated CNN that learns from simulated skeletons first."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from quietmark.core.training.keras_fitting import Trainer, seeded
from quietmark.core.training.keras_import import keras, layers, ops
from quietmark.goe.measuring.jumps import network
from quietmark.goe.measuring.jumps.signals import CHANNELS
from quietmark.goe.measuring.skeletons import Skeletons
from quietmark.goe.training.jump_finder_examples import (
    WINDOW_STEPS,
    Batches,
    Flights,
    labelled_rows,
    simulated_rows,
)

Weights = list[np.ndarray]
Batch = tuple[np.ndarray, np.ndarray]

STANDARD_STEPS, SMOKE_STEPS = 3000, 250
# The least confidence, at the speed of play that is expected and at any other: for a span to be
# tracked in full, and for a jump to be reported.
THRESHOLDS = {
    "likely": {"expected": 0.2, "unexpected": 0.6},
    "sure": {"expected": 0.85, "unexpected": 0.95},
}
_FILTERS, _DILATIONS = 40, (1, 2, 4, 8, 12, 2, 1)
_BATCH, _REAL_IN_BATCH = 32, 12
_STEPS_PER_PRACTICE = 2.5
_COPIES_OF_REAL = 12
_UNKNOWN = -99.0  # in place of NaN, which would spoil the gradient


def fit_jump_finder(
    labelled: Sequence[tuple[Skeletons, Flights]], steps: int, seed: int, cache: Path
) -> tuple[Mapping[str, Any], dict[str, Any]]:
    """The networks and the settings that `find_jumps` reads.

    `labelled` holds real clips at life's speed, each with the take-off and the landing (or None)
    of some of its jumps. With none, the finder rests on simulation alone. That part takes `steps`
    steps and is kept in `cache`; learning from the real clips adds a tenth as many.
    """
    weights = _pretrained(steps, seed, cache)
    rng = np.random.default_rng([seed, 1])
    rows = labelled_rows(labelled, rng, _COPIES_OF_REAL)
    real = None if rows is None else Batches(rows, rng)
    learns_from_real = real is not None and real.has_flights
    if real is not None and learns_from_real:
        tuning_steps = max(steps // 10, 10)
        simulated = _simulated_batches(tuning_steps, rng)

        def mixed() -> Batch:
            parts = real.draw(_REAL_IN_BATCH), simulated.draw(_BATCH - _REAL_IN_BATCH)
            signals, targets = map(np.concatenate, zip(*parts, strict=True))
            return signals, targets

        weights = _train(weights, mixed, tuning_steps, peak_rate=0.001)
    model = _build(None)
    model.set_weights(weights)
    settings = {**THRESHOLDS, "real_clips": len(labelled) if learns_from_real else 0}
    return {network.NETWORK: model}, {network.SETTINGS: settings}


def _pretrained(steps: int, seed: int, cache: Path) -> Weights:
    path = cache / f"jump-finder-{steps}-{seed}.npz"
    if path.exists():
        with np.load(path) as kept:
            return [kept[name] for name in kept.files]
    batches = _simulated_batches(steps, np.random.default_rng(seed))
    start = seeded(_build(WINDOW_STEPS), seed).get_weights()
    weights = _train(start, lambda: batches.draw(_BATCH), steps, peak_rate=0.005)
    cache.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.npz")
    np.savez(unfinished, *weights)
    unfinished.replace(path)
    return weights


def _simulated_batches(steps: int, rng: np.random.Generator) -> Batches:
    return Batches(simulated_rows(rng, max(round(steps / _STEPS_PER_PRACTICE), 10)), rng)


def _build(length: int | None) -> keras.Model:
    """It sees a second to either side. The same weights suit any length."""
    inputs = keras.Input((length, CHANNELS))
    x = layers.Conv1D(_FILTERS, 3, padding="same")(inputs)
    for dilation in _DILATIONS:
        # Shifted copies into a dense layer: a dilated convolution, but quicker on a CPU.
        padded = layers.ZeroPadding1D(dilation)(ops.relu(x))
        taps = [
            padded[:, : -2 * dilation],
            padded[:, dilation:-dilation],
            padded[:, 2 * dilation :],
        ]
        start = keras.initializers.VarianceScaling(0.5)
        x = x + layers.Dense(_FILTERS, kernel_initializer=start)(ops.concatenate(taps, axis=-1))
    usual = keras.initializers.Constant([-2.0, 1.2, 1.2, 0.0, -1.0])
    head = layers.Dense(network.OUTPUTS, kernel_initializer="zeros", bias_initializer=usual)
    return keras.Model(inputs, head(ops.relu(x)))


def _loss(targets: Any, outputs: Any) -> Any:
    """Cross-entropy for the two odds, and the absolute error for the rest, where known."""
    is_odds = np.isin(np.arange(network.OUTPUTS), [network.IN_AIR, network.BACKWARDS])
    entropy = ops.binary_crossentropy(ops.clip(targets, 0, 1), outputs, from_logits=True)
    each = ops.where(is_odds, entropy, ops.abs(outputs - targets))
    weights = np.array([1.0, 1.5, 1.5, 2.0, 0.5], np.float32)
    return ops.sum(ops.where(targets == _UNKNOWN, 0.0, each) * weights, axis=-1)


@cache
def _trainer() -> Trainer:
    model = _build(WINDOW_STEPS)
    optimizer = keras.optimizers.Adam(beta_2=0.99, global_clipnorm=1.0)
    model.compile(optimizer, _loss, jit_compile=True)
    return Trainer(model)


def _train(weights: Weights, draw: Callable[[], Batch], steps: int, peak_rate: float) -> Weights:
    """The learning rate rises briefly, then falls to zero."""
    model = _trainer().restarted(weights)
    for step in range(steps):
        share = (step + 0.5) / steps
        model.optimizer.learning_rate = peak_rate * min(share / 0.05, (1 - share) / 0.7, 1)
        signals, targets = draw()
        model.train_on_batch(signals, np.nan_to_num(targets, nan=_UNKNOWN))
    return model.get_weights()
