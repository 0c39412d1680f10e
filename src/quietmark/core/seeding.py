"""Starting weights that depend on the seed alone."""

import random


def seed_keras(seed: int) -> None:
    import keras
    from keras.src.random import seed_generator

    keras.utils.set_random_seed(seed)
    # Keras seeds each layer from Python's shared generator, which any background thread may draw
    # from at any moment. This gives it the same sequence to itself.
    seed_generator.python_random = random.Random(seed)
