"""The paper's network: a VGG whose features are multiplied by a gaze map that it predicts."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from quietmark.core.training.keras_fitting import Trainer, seeded
from quietmark.core.training.keras_import import keras, layers, ops
from quietmark.errors import Refusal
from quietmark.goe.training import pretrained
from quietmark.goe.training.gaze_targets import heat_maps
from quietmark.goe.training.settings import VggSettings

# VGG16: each block's convolutions, and its channels as a multiple of the first block's.
BLOCKS = ((2, 1), (2, 2), (3, 4), (3, 8), (3, 8))
FOCAL_ALPHA, FOCAL_BETA = 2, 4
_GAZE_PRIOR = -2.19  # CenterNet starts every cell at 0.1


@dataclass(frozen=True)
class Design:
    frames: int
    size_px: int
    width: int
    position: int | None  # None for no gaze
    attention: bool
    video: bool = True

    @property
    def gaze_cells(self) -> int:
        return math.ceil(self.size_px / 2 ** (self.position or 0))


def gaze_branch(features: Any, channels: int) -> Any:
    """One map from 0 to 1. The dilated layer lets a shallow position see a whole body part."""
    for dilation in (1, 2):
        features = layers.Conv2D(
            channels,
            3,
            padding="same",
            dilation_rate=dilation,
            activation="relu",
            kernel_initializer="he_normal",
        )(features)
    bias = keras.initializers.Constant(_GAZE_PRIOR)
    return layers.Conv2D(1, 1, activation="sigmoid", bias_initializer=bias)(features)


def block(features: Any, number: int, width: int) -> Any:
    """Block 1 takes RGB pictures from 0 to 255."""
    if number == 1:
        mean, deviation = pretrained.IMAGENET_MEAN, pretrained.IMAGENET_SD
        scaling = layers.Rescaling((1 / deviation).tolist(), (-mean / deviation).tolist())
        features = scaling(features)
    depth, multiple = BLOCKS[number - 1]
    for layer in range(depth):
        features = layers.Conv2D(
            width * multiple,
            3,
            padding="same",
            activation="relu",
            kernel_initializer="he_normal",
            name=f"vgg{number}_{layer}",
        )(features)
    return layers.MaxPooling2D(padding="same")(features)


def build(design: Design) -> keras.Model:
    """Pictures and standardised kinematics in; the grade, attention and any gaze maps out."""
    frames, size_px = design.frames, design.size_px
    pictures, kinematics = keras.Input((frames, size_px, size_px, 3)), keras.Input((3,))
    features, gaze = ops.reshape(pictures, (-1, size_px, size_px, 3)), []
    for number in range(1, len(BLOCKS) + 1):
        features = block(features, number, design.width) if design.video else features
        if number == design.position:
            mask = gaze_branch(features, design.width)
            features = features * mask
            gaze = [ops.reshape(mask, (-1, frames, design.gaze_cells, design.gaze_cells))]
    features = ops.reshape(ops.mean(features, axis=(1, 2)), (-1, frames, features.shape[-1]))
    # With no attention every score is the same, which leaves the mean over time.
    scores = layers.Dense(1)(features) if design.attention else 0 * features[:, :, :1]
    attention = ops.softmax(scores, axis=1)
    joined = kinematics
    if design.video:
        joined = ops.concatenate([ops.sum(attention * features, axis=1), kinematics], axis=1)
    hidden = layers.Dense(max(16, 2 * design.width), activation="relu")(joined)
    grade = layers.Dense(1, name="grade")(hidden)
    return keras.Model([pictures, kinematics], [grade, attention, *gaze])


def load_imagenet(model: keras.Model) -> None:
    path = pretrained.weights_file(pretrained.VGG16)
    if path is None:
        raise Refusal(
            f"{pretrained.VGG16} cannot be downloaded. Set tasks.goe.train.vgg.pretrained to false."
        )
    stored = pretrained.read_weights(path, ("features",))
    numbers = sorted({int(name.split(".")[1]) for name in stored})
    convolutions = [layer for layer in model.layers if layer.name.startswith("vgg")]
    for layer, number in zip(convolutions, numbers, strict=False):
        kernel = stored[f"features.{number}.weight"].transpose(2, 3, 1, 0)
        layer.set_weights([kernel, stored[f"features.{number}.bias"]])


def rmse_loss(truth: Any, predicted: Any) -> Any:
    return ops.sqrt(ops.mean(ops.square(truth - predicted)) + 1e-8)


def focal_loss(heat: Any, predicted: Any) -> Any:
    """The paper's equation, over the batch's key points. Unwatched pictures add nothing."""
    predicted = ops.clip(predicted, 1e-4, 1 - 1e-4)
    peaks = ops.cast(heat == 1, "float32")
    hit = peaks * (1 - predicted) ** FOCAL_ALPHA * ops.log(predicted)
    miss = (1 - heat) ** FOCAL_BETA * predicted**FOCAL_ALPHA * ops.log(1 - predicted)
    total = ops.sum(ops.where(heat < 0, 0.0, hit + miss))
    return -total / ops.maximum(ops.sum(peaks), 1.0)


def train(
    design: Design,
    settings: VggSettings,
    seed: int,
    inputs: tuple[np.ndarray, np.ndarray],
    grades: np.ndarray,
    gaze: np.ndarray,
) -> tuple[keras.Model, list[float]]:
    """A model of its own, and each epoch's loss. `gaze` is (jumps, frames, viewers, 2)."""
    whole, compiled, start = _trainer(design, settings, seed)
    trainer = compiled.restarted(start)
    # Starting from the mean grade, the few steps that there are go to the differences.
    trainer.get_layer("grade").bias.assign([grades.mean()])
    rng, steps = np.random.default_rng(seed), math.ceil(len(grades) / settings.batch_size)
    losses = np.zeros((settings.epochs, steps))
    for epoch in losses:
        # The last batch is filled up from the first, so that one compiled step serves all.
        order = np.resize(rng.permutation(len(grades)), (steps, settings.batch_size))
        for step, rows in enumerate(order):
            targets = [grades[rows, None].astype(np.float32)]
            if design.position:
                targets.append(heat_maps(gaze[rows], design.gaze_cells))
            batch = [array[rows].astype(np.float32) for array in inputs]
            epoch[step] = trainer.train_on_batch(batch, targets, return_dict=True)["loss"]
    model = build(design)
    model.set_weights(whole.get_weights())
    model.run_eagerly = True  # tracing would cost more than a fold's few predictions
    return model, losses.mean(axis=1).tolist()


@lru_cache(maxsize=1)
def _trainer(
    design: Design, settings: VggSettings, seed: int
) -> tuple[keras.Model, Trainer, list[np.ndarray]]:
    """A network, its compiled outputs and their starting weights, for all of a design's folds."""
    whole = seeded(build(design), seed)
    if settings.pretrained and design.video:
        load_imagenet(whole)
    grade, _, *gaze = whole.outputs
    trainer = keras.Model(whole.inputs, [grade, *gaze])
    trainer.compile(
        keras.optimizers.Adam(settings.learning_rate),
        loss=[rmse_loss, focal_loss][: len(trainer.outputs)],
        loss_weights=[1.0, settings.gaze_weight][: len(trainer.outputs)],
        jit_compile=False,
    )
    return whole, Trainer(trainer), trainer.get_weights()
