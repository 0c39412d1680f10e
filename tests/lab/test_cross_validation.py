"""Cross-validation and export, on a straight line with a known slope."""

import json
import threading
from functools import partial

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from hyperopt import hp
from sklearn.linear_model import Ridge

from quietmark.core.examples import Examples
from quietmark.core.model import CARD_FILE, Card, Model
from quietmark.core.task import Candidate, Fit
from quietmark.errors import Refusal
from quietmark.lab.training.cross_validation import CachedCrossValidator
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE, export
from quietmark.lab.training.scoring import bootstrap

CARD = Card(
    name="line", task="line", domain="", candidate="ridge", data="simulated", profile="smoke",
    data_hash="0", athletes=6, examples=60, split="by athlete",
)  # fmt: skip


class Line:
    objective, higher_is_better = "error", False

    def predict(self, model, examples):
        return pd.DataFrame({"predicted": model.run("line", examples.arrays["x"])[0].ravel()})

    def score(self, columns):
        return {"error": np.abs(columns["predicted"] - columns["y"]).mean()}


@pytest.fixture
def examples():
    x = np.random.default_rng(0).normal(size=(60, 1))
    athletes = [f"a{row % 6}" for row in range(60)]
    index = {"y": 3 * x[:, 0], "athlete": athletes, "recording": athletes, "group": athletes}
    return Examples(pd.DataFrame(index), {"x": x})


def searched_ridge(seen):
    def fit(rows, drawn):
        seen.append(set(rows.index["athlete"]))
        return Fit({"line": Ridge(drawn["penalty"]).fit(rows.arrays["x"], rows.index["y"])}, {})

    return Candidate("ridge", fit, space={"penalty": hp.choice("penalty", [1e-6, 1e3])}, trials=6)


def test_the_search_finds_the_better_value_without_the_held_out_athletes(examples, tmp_path):
    validator, seen = CachedCrossValidator(Line(), 0, tmp_path), []
    fold = validator.folds(examples, 3)[0]
    trial = validator.cross_validate(searched_ridge(seen), examples, [fold])
    assert trial.hyperparameters == [{"penalty": 1e-6}]
    np.testing.assert_allclose(trial.table["predicted"], trial.table["y"], atol=1e-4)
    assert set().union(*seen).isdisjoint(trial.table["athlete"])


def test_finished_fits_are_kept_until_the_data_changes(examples, tmp_path):
    validator, seen = CachedCrossValidator(Line(), 0, tmp_path), []
    folds = validator.folds(examples, 2)
    first = validator.cross_validate(searched_ridge(seen), examples, folds)
    fits = len(seen)
    pd.testing.assert_frame_equal(
        validator.cross_validate(searched_ridge(seen), examples, folds).table, first.table
    )
    assert len(seen) == fits
    examples.arrays["x"][:] += 1
    validator.cross_validate(searched_ridge(seen), examples, folds)
    assert len(seen) == 2 * fits


def test_the_bootstrap_draws_whole_athletes():
    # Two athletes with 500 examples each are two observations, not a thousand.
    table = pd.DataFrame({"value": [0.0] * 500 + [1.0] * 500, "group": ["a"] * 500 + ["b"] * 500})
    score = bootstrap(lambda columns: {"mean": columns["value"].mean()}, table, 0)["mean"]
    assert (score.low, score.value, score.high) == (0, 0.5, 1)


def test_an_export_that_differs_from_its_source_is_caught(examples, tmp_path):
    ridge = Ridge().fit(examples.arrays["x"], examples.index["y"])
    faithful = export(Line(), Fit({"line": ridge}, {}), CARD, examples, tmp_path / "a")
    ridge.predict = lambda x: Ridge.predict(ridge, x) + 0.1  # which the converter cannot see
    unfaithful = export(Line(), Fit({"line": ridge}, {}), CARD, examples, tmp_path / "b")
    assert faithful.export_error < PARITY_TOLERANCE < unfaithful.export_error


def test_a_damaged_or_newer_model_folder_is_refused(examples, tmp_path):
    ridge = Ridge().fit(examples.arrays["x"], examples.index["y"])
    export(Line(), Fit({"line": ridge}, {}), CARD, examples, tmp_path)
    (tmp_path / "line.onnx").write_bytes(b"broken")
    with pytest.raises(Refusal, match="damaged"):
        Model(tmp_path).load_networks()
    (tmp_path / CARD_FILE).write_text(json.dumps({"format": 99}))
    with pytest.raises(Refusal, match="Upgrade"):
        Model(tmp_path)


@pytest.mark.parametrize("rows_each", [(20, 20, 20), (50, 4, 3, 3), (58, 1, 1), (1, 1, 1)])
def test_a_search_runs_where_a_fold_leaves_one_athlete(examples, tmp_path, rows_each):
    athletes = np.repeat(list("abcd")[: len(rows_each)], rows_each)
    examples = examples.take(np.arange(len(athletes))).assign(
        athlete=athletes, recording=athletes, group=athletes, time_s=30.0 * np.arange(len(athletes))
    )
    validator, seen = CachedCrossValidator(Line(), 0, tmp_path), []
    trial = validator.cross_validate(searched_ridge(seen), examples, validator.folds(examples, 2))
    assert min(map(len, seen)) == 1
    assert list(trial.table["athlete"]) == list(athletes)
    assert trial.table["predicted"].notna().all()


def test_the_same_weights_are_exported_as_the_same_bytes(examples, tmp_path):
    import keras

    def exported(folder):
        given = keras.Input([1])
        branches = [keras.layers.Dense(2, kernel_initializer="ones")(given) for _ in range(2)]
        joined = keras.layers.Concatenate()(branches)
        network = keras.Model(given, keras.layers.Dense(1, kernel_initializer="ones")(joined))
        card = export(Line(), Fit({"line": network}, {}), CARD, examples, folder)
        assert card.export_error < PARITY_TOLERANCE
        return Model(folder).hash

    assert exported(tmp_path / "first") == exported(tmp_path / "second")


def test_a_studys_folds_can_be_sent_to_a_worker(examples, tmp_path):
    def elsewhere(calls):
        with this_process:
            for call in cloudpickle.loads(cloudpickle.dumps(calls)):
                call()

    this_process, seen = threading.Lock(), []
    validator = CachedCrossValidator(Line(), 0, tmp_path, run_ahead=elsewhere)
    folds, inner_folds = validator.folds(examples, 2), partial(validator.folds, count=2)
    trial = validator.cross_validate(searched_ridge(seen), examples, folds, inner_folds)
    np.testing.assert_allclose(trial.table["predicted"], trial.table["y"], atol=1e-4)
    assert not seen  # every fit was made by the copy
