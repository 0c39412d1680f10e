"""What every Keras fit needs: a start that depends on the seed alone, and a quick restart."""

import random
from collections.abc import Sequence

import numpy as np

from quietmark.core.training.keras_import import keras


def seed_keras(seed: int) -> None:
    from keras.src.random import seed_generator

    keras.utils.set_random_seed(seed)
    # Keras seeds each layer from Python's shared generator, which any background thread may draw
    # from at any moment. This gives it the same sequence to itself.
    seed_generator.python_random = random.Random(seed)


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
