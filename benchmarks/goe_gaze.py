"""Predicted gaze against real viewers' on Find-Who-to-Look-at, with clips held out.

python benchmarks/goe_gaze.py DATA

The score is NSS: the map, standardised over the frame, at each viewer's fixation.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import quietmark  # noqa: F401  (quietens TensorFlow)

# isort: split
import keras
import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import gaussian_filter

from quietmark.core.network import Network
from quietmark.goe.measuring.picture_sampling import pictures
from quietmark.goe.training import backbones, gaze_vgg, pretrained
from quietmark.goe.training.frozen_backbone import fit_gaze
from quietmark.goe.training.gaze_targets import heat_maps
from quietmark.lab.training.scoring import bootstrap
from quietmark.readers.skating.video import read_clip

SIZE_PX, FRAMES, VIEWERS, FOLDS = 128, 20, 39, 4
EPOCHS, BATCH, BRANCH_WIDTH = 10, 4, 16

# From which clips to learn from, to maps of the other clips' frames.
Method = Callable[[np.ndarray], np.ndarray]


def load(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """(clips, frames, size, size, 3) pictures, and (clips, frames, viewers, 2) fixations."""
    fixations = pd.read_csv(folder / "fixations.csv", dtype={"video": str})
    frames, gaze = [], []
    for name, own in fixations.groupby("video"):
        clip = read_clip(folder / "videos" / f"{name}.mp4")
        time_s = np.linspace(0.5, clip.duration_s - 0.5, FRAMES)
        whole = np.tile([0, 0, clip.width_px / clip.height_px, 1], (FRAMES, 1))
        frames.append(pictures(clip, time_s, whole, SIZE_PX))
        places = np.full((FRAMES, VIEWERS, 2), np.nan, np.float32)
        for row in own.itertuples():
            since_ms = 1000 * time_s - row.start_ms
            place = row.x / clip.width_px, row.y / clip.height_px
            if min(place) >= 0 and max(place) < 1:
                places[(since_ms >= 0) & (since_ms < row.duration_ms), row.viewer - 1] = place
        gaze.append(places)
    return np.array(frames), np.array(gaze)


def nss(maps: np.ndarray, gaze: np.ndarray) -> float:
    values = []
    for heat, places in zip(maps, gaze, strict=True):
        image = Image.fromarray(heat.astype(np.float32))
        full = np.asarray(image.resize((SIZE_PX, SIZE_PX), Image.Resampling.BILINEAR))
        x, y = (SIZE_PX * places[np.isfinite(places[:, 0])]).astype(int).T
        values.extend((full[y, x] - full.mean()) / (full.std() + 1e-9))
    return float(np.mean(values))


def flat(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1, *array.shape[2:])


def priors(gaze: np.ndarray) -> Iterator[tuple[str, Method]]:
    def prior(shape: Callable[[np.ndarray], np.ndarray]) -> Method:
        def method(known: np.ndarray) -> np.ndarray:
            places = gaze[known].reshape(-1, 2)
            heat = shape(places[np.isfinite(places[:, 0])])
            return np.broadcast_to(heat, ((~known).sum() * FRAMES, SIZE_PX, SIZE_PX))

        return method

    def bell(places: np.ndarray) -> np.ndarray:
        axis = (np.arange(SIZE_PX) + 0.5) / SIZE_PX
        offsets = np.stack(np.meshgrid(axis, axis), axis=-1) - places.mean(axis=0)
        return np.exp(-0.5 * np.sum(offsets @ np.linalg.inv(np.cov(places.T)) * offsets, axis=-1))

    def density(places: np.ndarray) -> np.ndarray:
        counts = np.histogram2d(*places.T[::-1], SIZE_PX, [(0, 1)] * 2)[0]
        return gaussian_filter(counts, SIZE_PX / 16)

    yield "centre prior (fitted Gaussian)", prior(bell)
    yield "centre prior (smoothed fixations)", prior(density)


def read_out(frames: np.ndarray, gaze: np.ndarray) -> Iterator[tuple[str, Method]]:
    network = backbones.resnet18(pretrained.weights_file(pretrained.RESNET18))
    backbone = Network(network.SerializeToString())
    maps = np.array([backbone(clip)[0] for clip in frames])

    def method(known: np.ndarray) -> np.ndarray:
        layer, prior = fit_gaze(lambda own: own, maps[known], gaze[known])
        looks = Network(layer.SerializeToString())(maps[~known].reshape(-1, maps.shape[-1]))[0]
        return (looks.reshape(-1, *maps.shape[2:4]) + prior).clip(0)

    yield "resnet18's linear read-out", method


def branches(frames: np.ndarray, gaze: np.ndarray) -> Iterator[tuple[str, Method]]:
    """The paper's gaze branch and focal loss, over VGG16's ImageNet features, which stay frozen."""
    flow = start = keras.Input(frames.shape[2:])
    outputs = {position: (flow := gaze_vgg.block(flow, position, 64)) for position in (1, 2, 3, 4)}
    stack = keras.Model(start, [outputs[position] for position in (2, 3, 4)])
    gaze_vgg.load_imagenet(stack)
    found = stack.predict(np.float32(flat(frames)), batch_size=BATCH, verbose=0)
    for position, features in zip((2, 3, 4), found, strict=True):

        def method(known: np.ndarray, features: np.ndarray = features) -> np.ndarray:
            keras.utils.set_random_seed(0)
            given = keras.Input(features.shape[1:])
            branch = keras.Model(given, gaze_vgg.gaze_branch(given, BRANCH_WIDTH))
            branch.compile("adam", gaze_vgg.focal_loss, jit_compile=False)
            rows = known.repeat(FRAMES)
            heat = heat_maps(flat(gaze[known]), features.shape[1])[..., None]
            branch.fit(features[rows], heat, BATCH, EPOCHS, verbose=0)
            return keras.ops.convert_to_numpy(branch(features[~rows]))[..., 0]

        yield f"gaze branch at P{position}", method


def main(data: Path) -> None:
    frames, gaze = load(data / "gaze" / "findwho")
    clips, baseline = np.arange(len(frames)), None
    for methods in (priors(gaze), read_out(frames, gaze), branches(frames, gaze)):
        for name, method in methods:
            scores = np.empty(len(clips))
            for fold in range(FOLDS):
                known = clips % FOLDS != fold
                maps = np.split(method(known), (~known).sum())
                scores[~known] = list(map(nss, maps, gaze[~known]))
            baseline = scores if baseline is None else baseline
            table = pd.DataFrame({"group": clips, "nss": scores, "prior": baseline})
            found = bootstrap(
                lambda c: {"NSS": c["nss"].mean(), "ratio": c["nss"].mean() / c["prior"].mean()},
                table,
                seed=0,
            )
            print(
                name,
                *(f"{key} {score.text()}" for key, score in found.items()),
                sep="; ",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
