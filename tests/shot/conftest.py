from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from quietmark.core.examples import Examples
from quietmark.core.model import Card, Model
from quietmark.core.task import Context
from quietmark.lab.training.cross_validation import CachedCrossValidator
from quietmark.lab.training.onnx_export import export
from quietmark.readers.tables.table import write_table
from quietmark.shot.simulation.shooters import (
    SimulateSettings,
    draw_shooter,
    simulate,
    simulate_series,
)
from quietmark.shot.training.data import DATA
from quietmark.shot.training.settings import TrainSettings
from quietmark.shot.training.task import TASK

SETTINGS = TrainSettings(
    folds=2,
    inner_folds=2,
    forest_trees=25,
    forest_trials=1,
    false_alarms_per_hold=0.2,
    minimum_warning_auc=0.55,
    study_folds=2,
    study_inner_folds=2,
    study_trials=1,
    study_trees=5,
)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """Simulated examples, the contest's candidates, and a way to ship one."""
    root = tmp_path_factory.mktemp("lab")
    recordings = {
        draft.id: draft.store(root / "imu" / draft.id, athlete, "train")
        for athlete, draft in simulate(
            root, SimulateSettings(athletes=14, series_per_athlete=2), seed=1
        )
    }
    examples = Examples.concat(
        [
            part.assign(recording=name, athlete=recordings[name].about.athlete)
            for name, part in DATA.features(
                recordings, lambda name: DATA.preprocess(recordings[name]), None
            )
        ]
    )
    examples = examples.assign(group=examples.index["athlete"])
    context = Context("pistol", "simulated", 1, root)
    validator = CachedCrossValidator(TASK, 1, root, inner_fold_count=2)
    candidates = {each.name: each for each in TASK.candidates(SETTINGS, context)}

    def held_out(name):
        return validator.cross_validate(
            candidates[name], examples, validator.folds(examples, 2)
        ).table

    def ship(name, folder, data="simulated", **changed):
        candidate = candidates[name]
        fit = candidate.fit(examples, validator.search(candidate, examples))
        settings, notes = TASK.finish(fit, held_out(name), SETTINGS, context)
        card = Card(
            name="shot-pistol",
            task="shot",
            domain="pistol",
            candidate=name,
            data=data,
            profile="smoke",
            data_hash="",
            athletes=14,
            examples=len(examples),
            split="by athlete",
            notes=notes,
        )
        export(
            TASK, type(fit)(fit.networks, {**settings, **changed}), card, examples, root / folder
        )
        return {card.name: Model(root / folder)}

    return SimpleNamespace(
        recordings=recordings,
        examples=examples,
        validator=validator,
        context=context,
        settings=SETTINGS,
        candidates=candidates,
        held_out=held_out,
        ship=ship,
    )


@pytest.fixture(scope="session")
def models(lab):
    return lab.ship("impact", "demo")


@pytest.fixture(scope="session")
def series():
    def make(seed=0, skill="intermediate", **options):
        rng = np.random.default_rng(seed)
        return simulate_series(rng, draw_shooter(rng, skill), **options)

    return make


@pytest.fixture
def write(tmp_path):
    def save(name, table, simulated=False):
        write_table(tmp_path / name, pd.DataFrame(table), simulated, decimals=6)
        return tmp_path / name

    return save
