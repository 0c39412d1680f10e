"""The paper's six models. Each marks every sample of a window as Quiet Eye or not."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from quietmark.core.training.keras_fitting import Trainer, seeded
from quietmark.core.training.keras_import import keras, layers
from quietmark.quiet_eye.measuring.fixed_windows import RATE_HZ, SVM_GRID, WINDOW
from quietmark.quiet_eye.training.settings import PaperSettings

POOLS = (5, 4)
LARGEST_SHIFT = RATE_HZ // 4
NOISE = 0.02  # of a window's standard deviation
SVM_SAMPLES = 2000


def _convolve(x: Any, filters: int, width: int) -> Any:
    return layers.Conv1D(filters, width, padding="same", activation="relu")(x)


def _front(x: Any, normalise: bool) -> Any:
    for filters, width, pool in zip((64, 128), (5, 3), POOLS, strict=True):
        x = _convolve(x, filters, width)
        if normalise:
            # Keras's 0.99 would still be near its starting values after a few hundred steps.
            x = layers.BatchNormalization(momentum=0.8)(x)
        x = layers.MaxPooling1D(pool)(x)
    return x


def _stretch(x: Any, times: int) -> Any:
    """`UpSampling1D`, which splits its input into single steps and is many times slower."""
    return keras.ops.reshape(keras.ops.tile(x, (1, 1, times)), (-1, x.shape[1] * times, x.shape[2]))


def _mask(x: Any) -> Any:
    """Linear upsampling and a sigmoid unit. The unit's sum goes first: the same, for less work."""
    steps = x.shape[1]
    at = (np.arange(WINDOW) + 0.5) * steps / WINDOW - 0.5
    upsampling = np.array(
        [np.interp(at, np.arange(steps), row) for row in np.eye(steps)], "float32"
    )
    logits = keras.ops.matmul(layers.Flatten()(layers.Dense(1)(x)), upsampling)
    return layers.Activation("sigmoid")(layers.Reshape((WINDOW, 1))(logits))


def _cnn(x: Any) -> Any:
    return _mask(_front(x, normalise=False))


def _transformer(x: Any) -> Any:
    x = layers.LayerNormalization()(layers.MaxPooling1D(10)(_convolve(x, 64, 3)))
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 16)(x, x))
    x = x + layers.Dense(64)(layers.Dense(128, activation="relu")(x))
    return _mask(x)


def _unet(x: Any) -> Any:
    fine = _convolve(x, 64, 3)
    middle = _convolve(layers.MaxPooling1D(POOLS[0])(fine), 128, 3)
    x = _convolve(layers.MaxPooling1D(POOLS[1])(middle), 256, 3)
    x = _convolve(layers.Concatenate()([_stretch(x, POOLS[1]), middle]), 32, 3)
    x = _convolve(layers.Concatenate()([_stretch(x, POOLS[0]), fine]), 8, 3)
    return layers.Conv1D(1, 1, activation="sigmoid")(x)


def _recurrent(x: Any, layer: Any, sizes: tuple[int, ...]) -> Any:
    x = _front(x, normalise=True)
    for units in sizes:
        penalty = keras.regularizers.L2(0.001)
        x = layers.Bidirectional(layer(units, return_sequences=True, kernel_regularizer=penalty))(x)
    return _mask(x)


NETWORKS: dict[str, Callable[[Any], Any]] = {
    "1d-cnn": _cnn,
    "transformer": _transformer,
    "unet": _unet,
    "cnn-gru": lambda x: _recurrent(x, layers.GRU, (100, 50)),
    "cnn-lstm": lambda x: _recurrent(x, layers.LSTM, (200, 100, 50)),
}


def build(name: str) -> keras.Model:
    window = keras.Input((WINDOW, 1))
    return keras.Model(window, NETWORKS[name](window))


@cache
def _trainer(name: str) -> Trainer:
    model = build(name)
    optimizer = keras.optimizers.Adam(0.001)
    model.compile(optimizer, "binary_crossentropy", metrics=["binary_accuracy"], jit_compile=False)
    return Trainer(model)


def augment(
    rng: np.random.Generator, windows: np.ndarray, masks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each window shifted in time with its mask, and with Gaussian noise."""
    shifts = rng.integers(-LARGEST_SHIFT, LARGEST_SHIFT + 1, (len(windows), 1))
    at = np.clip(np.arange(WINDOW) + shifts, 0, WINDOW - 1)
    noise = NOISE * rng.standard_normal(windows.shape, dtype=np.float32)
    return np.take_along_axis(windows, at, 1) + noise, np.take_along_axis(masks, at, 1)


def fit_network(
    name: str, windows: np.ndarray, masks: np.ndarray, settings: PaperSettings, seed: int
) -> tuple[keras.Model, dict[str, list[float]]]:
    """The trained network and its learning curves. The last eighth of the rows only draws those."""
    compiled = _trainer(name)
    model = seeded(build(name), seed)
    trainer = compiled.restarted(model.get_weights())

    rng = np.random.default_rng(seed)
    masks = masks.astype(np.float32)
    count = len(windows) - max(1, len(windows) // 8)
    watched = slice(count, count + settings.batch)
    batches = -(-min(count, settings.windows_per_epoch) // settings.batch)
    curves: dict[str, list[float]] = {}
    for _ in range(settings.epochs):
        learnt = []
        # Full batches only: another shape would be traced again.
        for rows in np.resize(rng.permutation(count), (batches, settings.batch)):
            x, y = augment(rng, windows[rows], masks[rows])
            learnt.append(trainer.train_on_batch(x[..., None], y[..., None]))
        checked = trainer.test_on_batch(windows[watched, :, None], masks[watched, :, None])
        names = ("loss", "accuracy", "validation_loss", "validation_accuracy")
        for curve, value in zip(names, [*np.mean(learnt, axis=0), *checked], strict=True):
            curves.setdefault(curve, []).append(float(value))
    model.set_weights(trainer.get_weights())
    return model, curves


def fit_svm(windows: np.ndarray, masks: np.ndarray, seed: int) -> list[float]:
    """An RBF machine's decision function, from as many samples of Quiet Eye as of the rest."""
    rng = np.random.default_rng(seed)
    values, labels = (array.ravel() for array in augment(rng, windows, masks))
    rows = np.concatenate(
        [rng.choice(np.flatnonzero(labels == side), SVM_SAMPLES // 2) for side in (False, True)]
    )
    machine = make_pipeline(StandardScaler(), SVC(kernel="rbf"))
    machine.fit(values[rows, None], labels[rows])
    return machine.decision_function(SVM_GRID[:, None]).round(4).tolist()
