"""What every Keras fit needs: a start that depends on the seed alone, and a quick restart."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from quietmark.core.training.keras_import import keras

# The attribute that holds a layer's initializer, and those that may hold the weights drawn by it.
_WEIGHTS_OF = {
    "kernel_initializer": ("kernel",),
    "recurrent_initializer": ("recurrent_kernel",),
    "depthwise_initializer": ("depthwise_kernel", "kernel"),
    "pointwise_initializer": ("pointwise_kernel",),
    "embeddings_initializer": ("embeddings",),
    "bias_initializer": ("bias",),
}


def seeded(model: keras.Model, seed: int) -> keras.Model:
    """The model, with its random weights and its dropout drawn anew from this seed alone.

    Keras seeds each layer from Python's shared generator, which a background thread may draw from
    at any moment, so `keras.utils.set_random_seed` is not enough. Frozen layers are left alone.
    """
    generator = random.Random(seed)
    for layer in _layers_in(model):
        for initializer, weights in _random_weights(layer):
            config = initializer.get_config() | {"seed": generator.randint(1, 10**9)}
            weights.assign(type(initializer).from_config(config)(weights.shape, weights.dtype))
        if getattr(layer, "seed_generator", None):
            layer.seed_generator.state.assign([generator.randint(1, 10**9), 0])
    return model


def _layers_in(layer: keras.Layer) -> Iterator[keras.Layer]:
    """Itself, and the trainable layers inside it at any depth."""
    if not layer.trainable:
        return
    yield layer
    if isinstance(layer, keras.Model):
        inside = layer.layers
    else:
        inside = [part for part in vars(layer).values() if isinstance(part, keras.Layer)]
    for part in inside:
        yield from _layers_in(part)


def _random_weights(layer: keras.Layer) -> Iterator[tuple[keras.Initializer, keras.Variable]]:
    for attribute, names in _WEIGHTS_OF.items():
        initializer = getattr(layer, attribute, None)
        if not hasattr(initializer, "seed"):
            continue
        for name in names:
            if isinstance(weights := getattr(layer, name, None), keras.Variable):
                yield initializer, weights


class Trainer:
    """One compiled model for all folds, because tracing takes longer than a short training."""

    def __init__(self, compiled: keras.Model) -> None:
        compiled.optimizer.build(compiled.trainable_variables)
        self._model = compiled
        self._fresh_optimizer = [variable.numpy() for variable in compiled.optimizer.variables]

    def restarted(self, weights: Sequence[np.ndarray]) -> keras.Model:
        self._model.set_weights(weights)
        self._model.optimizer.set_weights(self._fresh_optimizer)
        self._model.reset_metrics()
        return self._model
