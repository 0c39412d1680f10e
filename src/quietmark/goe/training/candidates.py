"""The contest: two baselines, two frozen backbones, and the paper's network."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.task import Candidate, Fit
from quietmark.goe.measuring.grades import KINEMATICS
from quietmark.goe.training import backbones, pretrained
from quietmark.goe.training.examples import sampling_of
from quietmark.goe.training.frozen_backbone import (
    LEAST_WITH_KINEMATICS,
    FrozenContender,
    with_kinematics,
)
from quietmark.goe.training.guards import with_guards
from quietmark.goe.training.settings import TrainSettings, VggSettings

log = logging.getLogger(__name__)

Fitter = Callable[[Examples, Mapping[str, Any]], Fit]


@dataclass(frozen=True)
class Variant:
    """What the paper's network is given: a row of its Table 10."""

    kinematics: bool = True
    video: bool = True
    gaze: Literal["judges", "skaters", "all"] | None = "all"
    attention: bool = True


def candidates(settings: TrainSettings, seed: int) -> list[Candidate]:
    fitters: dict[str, Fitter] = {"constant": fit_constant, "kinematics": fit_kinematics}
    baselines = list(fitters)
    if "edges" in settings.contenders:
        fitters["edges"] = FrozenContender(backbones.edges).fit
    if "resnet18" in settings.contenders and (path := pretrained.weights_file(pretrained.RESNET18)):
        fitters["resnet18"] = FrozenContender(partial(backbones.resnet18, path)).fit
    if "gaze-vgg" in settings.contenders and "gaze-vgg" not in _unavailable(settings):
        fitters["gaze-vgg"] = partial(fit_vgg, Variant(), settings.vgg, seed)
    for note in left_out(settings):
        log.warning(note)
    return [
        Candidate(name, partial(_guarded, fitter), baseline=name in baselines)
        for name, fitter in fitters.items()
    ]


def left_out(settings: TrainSettings) -> list[str]:
    return [
        f"The candidate {name} was left out: its weights, {weights}, could not be downloaded. "
        "To add it, connect to huggingface.co and run: dvc repro -f -s train@goe && dvc repro"
        for name, weights in _unavailable(settings).items()
    ]


def _unavailable(settings: TrainSettings) -> dict[str, str]:
    needs = {"resnet18": pretrained.RESNET18}
    if settings.vgg.pretrained:
        needs["gaze-vgg"] = pretrained.VGG16
    return {
        name: weights
        for name, weights in needs.items()
        if name in settings.contenders and not pretrained.weights_file(weights)
    }


def _guarded(fitter: Fitter, examples: Examples, parameters: Mapping[str, Any]) -> Fit:
    return with_guards(fitter(examples, parameters), examples)


def fit_constant(examples: Examples, parameters: Mapping[str, Any]) -> Fit:
    mean = float(examples.index["goe"].mean())
    return Fit({}, {"family": "constant", "mean_grade": mean})


def fit_kinematics(examples: Examples, parameters: Mapping[str, Any]) -> Fit:
    return with_kinematics(Fit({}, {"family": "kinematics"}), examples, None)


def fit_vgg(
    variant: Variant,
    settings: VggSettings,
    seed: int,
    examples: Examples,
    parameters: Mapping[str, Any],
) -> Fit:
    from quietmark.goe.training import gaze_vgg

    sampling, gaze = sampling_of(examples, "vgg"), examples.arrays["vgg_gaze"]
    if variant.gaze in ("judges", "skaters"):
        chosen = examples.arrays["viewers"][:, :, 0] == (variant.gaze == "judges")
        gaze = np.where(chosen[:, None, :, None], gaze, np.nan)
    position = settings.position if variant.gaze and np.isfinite(gaze).any() else None
    design = gaze_vgg.Design(
        sampling.frames,
        sampling.size_px,
        settings.width,
        position,
        variant.attention,
        variant.video,
    )
    kinematics = examples.index[list(KINEMATICS)].to_numpy()
    known = np.isfinite(kinematics).all(axis=1)
    known &= variant.kinematics and known.sum() >= LEAST_WITH_KINEMATICS
    sample = kinematics[known] if known.any() else np.zeros((1, 3))
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    # A jump without kinematics is given the average ones.
    standard = np.where(known[:, None], (kinematics - centre) / spread, 0)
    inputs = examples.arrays["vgg_pictures"], standard
    model, losses = gaze_vgg.train(
        design, settings, seed, inputs, examples.index["goe"].to_numpy(), gaze
    )
    return Fit(
        {"vgg": model},
        {
            "family": "vgg",
            "view": "vgg",
            "sampling": sampling.model_dump(),
            "timeline": "attention",
            **({"kinematics": (centre.tolist(), spread.tolist())} if known.any() else {}),
        },
        {"loss": losses},
    )
