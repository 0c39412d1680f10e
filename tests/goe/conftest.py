"""A small simulated study, taken through the task to a model folder."""

import dataclasses

import pandas as pd
import pytest

from quietmark.core.examples import Examples
from quietmark.core.model import Card, Model
from quietmark.core.task import Context
from quietmark.goe.simulation.jumps import SimulateSettings, film_skater, simulate
from quietmark.goe.training.data import DATA
from quietmark.goe.training.examples import FeatureSettings
from quietmark.goe.training.settings import TrainSettings
from quietmark.goe.training.task import TASK
from quietmark.lab.training.cross_validation import CachedCrossValidator
from quietmark.lab.training.onnx_export import export


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    drafts = simulate(root, SimulateSettings(skaters=10, jumps_each=3, watched=8), seed=3)
    recordings = {
        draft.id: draft.store(root / draft.kind / draft.id, athlete, "train")
        for athlete, draft in drafts
    }
    sampling = {"focus": 0.5, "follow": True}
    settings = FeatureSettings(
        frozen={"frames": 16, "size_px": 64, **sampling},
        vgg={"frames": 4, "size_px": 32, **sampling},
    )
    parts = DATA.features(recordings, lambda name: DATA.preprocess(recordings[name]), settings)
    return Examples.concat(
        [part.assign(recording=name, group=recordings[name].about.athlete) for name, part in parts]
    )


@pytest.fixture(scope="session")
def training():
    vgg = {"width": 2, "pretrained": False, "position": 2, "epochs": 2, "batch_size": 2}
    vgg |= {"learning_rate": 0.001, "gaze_weight": 0.01}
    return TrainSettings(folds=5, contenders=["edges", "gaze-vgg"], vgg=vgg, paper_jumps=0)


@pytest.fixture(scope="session")
def context(tmp_path_factory):
    return Context("2a", "simulated", 3, tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def validator(context):
    return CachedCrossValidator(TASK, context.seed, context.cache)


@pytest.fixture(scope="session")
def contenders(training, context):
    return {candidate.name: candidate for candidate in TASK.candidates(training, context)}


@pytest.fixture(scope="session")
def held_out(validator, contenders, examples) -> pd.DataFrame:
    return validator.cross_validate(
        contenders["edges"], examples, validator.folds(examples, 5)
    ).table


@pytest.fixture(scope="session")
def ship(tmp_path_factory, contenders, examples, held_out, training, context):
    def shipped(name, data="simulated"):
        fit = contenders[name].fit(examples, {})
        settings, notes = TASK.finish(fit, held_out, training, context)
        card = Card(
            name="goe-2a", task="goe", domain="2a", candidate=name, data=data, profile="smoke",
            data_hash="", athletes=10, examples=len(examples), split="by athlete", notes=notes,
        )  # fmt: skip
        folder = tmp_path_factory.mktemp("model")
        export(TASK, dataclasses.replace(fit, settings=settings), card, examples, folder)
        return Model(folder)

    return shipped


@pytest.fixture(scope="session")
def demo(ship):
    return ship("edges")


@pytest.fixture(scope="session")
def unseen(tmp_path_factory):
    """The drafts of a skater who is in no training set."""
    folder = tmp_path_factory.mktemp("unseen")
    return [each.draft for each in film_skater(folder, seed=99, number=0, jumps=2)]
