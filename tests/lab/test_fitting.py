import random

import keras
import numpy as np

from quietmark.core.training.keras_fitting import seed_keras


def test_other_users_of_random_do_not_change_the_starting_weights():
    def kernel(seed, stray_draws):
        seed_keras(seed)
        for _ in range(stray_draws):
            random.random()
        return keras.Sequential([keras.Input([3]), keras.layers.Dense(4)]).get_weights()[0]

    np.testing.assert_array_equal(kernel(1, stray_draws=0), kernel(1, stray_draws=3))
    assert (kernel(1, 0) != kernel(2, 0)).all()
