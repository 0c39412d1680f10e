"""Keras takes its seeds from Python's shared generator, which other threads draw from too."""

import random

import keras
import numpy as np

from quietmark.core.training.keras_fitting import seeded


def network(seed, stray_draws):
    keras.utils.set_random_seed(seed)
    for _ in range(stray_draws):
        random.random()
    given = keras.Input([4, 3])
    x = keras.layers.Bidirectional(keras.layers.GRU(2, return_sequences=True))(given)
    x = keras.layers.MultiHeadAttention(2, 2)(x, x)
    x = keras.Sequential([keras.layers.SeparableConv1D(8, 2), keras.layers.Dropout(0.5)])(x)
    return seeded(keras.Model(given, x), seed)


def test_other_users_of_random_change_neither_the_starting_weights_nor_the_dropout():
    def answer(model):
        return model(np.arange(12.0).reshape(1, 4, 3), training=True).numpy()

    undisturbed = answer(network(1, stray_draws=0))
    np.testing.assert_array_equal(answer(network(1, stray_draws=3)), undisturbed)
    assert (answer(network(2, stray_draws=0)) != undisturbed).any()


def test_a_frozen_layer_keeps_its_weights():
    model = keras.Sequential([keras.Input([3]), keras.layers.Dense(4, trainable=False)])
    before = model.get_weights()[0]
    np.testing.assert_array_equal(seeded(model, 1).get_weights()[0], before)
