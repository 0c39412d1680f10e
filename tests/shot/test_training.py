import numpy as np
import pandas as pd
import pytest
from onnxruntime import InferenceSession

from quietmark import api
from quietmark.core.examples import Examples
from quietmark.core.task import columns_of
from quietmark.errors import Refusal
from quietmark.lab.training.onnx_export import SourceModel
from quietmark.shot.measuring import features
from quietmark.shot.options import AddOptions
from quietmark.shot.paper.tables import outlier_kinds, paper_tables
from quietmark.shot.training.data import DATA
from quietmark.shot.training.impact_model import ImpactModel, fit_impact_model
from quietmark.shot.training.task import TASK
from tests.own_candidates import NETWORK, own_candidate, shipped_own


def test_the_network_gives_a_normal_impacts_chance_and_miss():
    model = ImpactModel(np.eye(2), np.zeros((2, 2)), np.log([0.7, 0.4]))
    means = np.array([[0, 0], [0.8, -0.3], [-2, 1]], np.float32)
    draws = means[:, None] + np.random.default_rng(0).normal(0, [0.7, 0.4], (100_000, 2))
    radii = np.linalg.norm(draws, axis=2)
    chance, miss = (
        InferenceSession(model.network(head).SerializeToString()).run(None, {"features": means})[0]
        for head in ("chance", "miss")
    )
    assert chance[:, 1] == pytest.approx((radii <= 1).mean(axis=1), abs=0.005)
    assert miss[:, 0] == pytest.approx(radii.mean(axis=1), rel=0.08)  # an approximation


def test_the_fit_finds_a_planted_mean_and_scatter():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(4000, features.COUNT))
    scatter = np.exp(0.4 * vectors[:, features.SPREADS[:1]] - 1)
    impacts = -vectors[:, features.OFFSETS[:, 5]] + scatter * rng.normal(size=(4000, 2))
    model = fit_impact_model(vectors, impacts, np.hypot(*impacts.T))
    assert model.mean_weights[features.OFFSETS[:, 5]] == pytest.approx(-np.eye(2), abs=0.03)
    assert model.scatter_weights[features.SPREADS[0]] == pytest.approx([0.4, 0.4], abs=0.08)


def test_motion_beats_the_baselines_on_unseen_shooters(lab):
    brier = {
        name: TASK.score(columns_of(lab.held_out(name)))["brier"]
        for name in ("impact", "constant", "earlier-scores")
    }
    assert brier["impact"] < min(brier["constant"], brier["earlier-scores"])


@pytest.mark.parametrize("name", ["constant", "paper-forest", "impact"])
def test_a_shipped_model_answers_a_file_as_it_did_in_training(lab, name):
    models = lab.ship(name, name)
    model = models["shot-pistol"]
    assert model.card.export_error < 1e-4
    recording_id, recording = next(iter(lab.recordings.items()))
    own = lab.examples.take((lab.examples.index["recording"] == recording_id).to_numpy())
    wanted = TASK.predict(model, Examples(own.index[[]], own.arrays))
    shots = api.analyse("shot", recording.files, models, {"warn": True}).shots
    for column in ("p_good_before", "p_good_after"):
        assert [getattr(shot, column) for shot in shots] == pytest.approx(wanted[column], abs=1e-5)
    threshold = model.settings["warning"]["threshold"]
    assert [shot.warned for shot in shots] == (wanted["lowest_p_good"] < threshold).tolist()


def test_a_constant_has_no_skill_and_its_card_says_so(lab):
    model = lab.ship("constant", "flat")["shot-pistol"]
    assert not model.settings["warning"]["has_skill"]
    assert "off by default" in " ".join(model.card.notes)


@pytest.mark.parametrize("labels", [{"good": False}, {"x": np.nan, "y": np.nan}])
def test_every_candidate_learns_from_one_class_or_from_scores_alone(lab, labels):
    examples = lab.examples.assign(**labels)
    for candidate in lab.candidates.values():
        fit = candidate.fit(examples, {"min_samples_leaf": 5, "max_features": 0.3})
        assert np.isfinite(TASK.predict(SourceModel(fit), examples)).all(axis=None)


def test_the_outlier_rules():
    index = pd.DataFrame(
        {
            "good": [True] * 100 + [False] * 3,
            "movement_deg": [*np.linspace(0.01, 1, 100), 0.5, 2, 2],
            "trigger_error": [False] * 102 + [True],
        }
    )
    assert outlier_kinds(index)[94:].tolist() == [
        "kept", *["lucky shot"] * 5, "aiming error", "kept", "trigger error",
    ]  # fmt: skip


def test_the_study_scores_every_shot_only_under_the_clean_protocol(lab):
    exhibits = paper_tables(lab.validator, lab.examples, {}, lab.settings, lab.context)
    table = next(each.content for each in exhibits if each.name == "paper-classifiers")
    shots = table.pivot(index="classifier", columns="protocol", values="shots")
    assert set(shots.index) == {"majority", "LR", "SVM", "DT", "KNN", "RF", "AdaBoost", "GBDT"}
    assert (shots["clean"] == len(lab.examples)).all()
    assert (shots["paper protocol"] < len(lab.examples) / 5).all()


def test_adding_stores_the_pairing_as_times(series, write, tmp_path):
    table, impacts = series(3)
    labels = write("impacts.csv", impacts.assign(shot=range(1, 6), fired_s=np.nan).drop(index=2))
    (draft,) = DATA.drafts([write("imu.csv", table)], AddOptions(labels=labels, distance_m=10))
    recording = draft.store(tmp_path / "imu" / draft.id, "a", "train")
    assert DATA.summarise(recording)["usable_share"] == 0.8
    wanted_s = impacts["fired_s"].drop(index=2)
    assert DATA.preprocess(recording)["time_s"] == pytest.approx(wanted_s, abs=0.008)


def test_adding_refuses_impacts_that_might_be_shifted(series, write):
    table, impacts = series(3)
    labels = write("impacts.csv", impacts[["x_mm", "y_mm"]][1:])
    with pytest.raises(Refusal, match="5 shots and the impacts count 4"):
        DATA.drafts([write("imu.csv", table)], AddOptions(labels=labels, distance_m=10))


@pytest.mark.parametrize(
    "entry",
    [
        {"estimator": "sklearn.ensemble.RandomForestClassifier", "arguments": {"n_estimators": 20}},
        NETWORK,
    ],
    ids=["estimator", "keras"],
)
def test_a_workspaces_classifier_judges_shots_the_same_way_each_time(entry, lab, tmp_path):
    model = shipped_own(tmp_path, "shot", "pistol", entry, lab.examples)
    table = lab.examples.index.join(TASK.predict(model, lab.examples))
    assert TASK.score(columns_of(table))["auc_after"] > 0.7
    (tmp_path / "again").mkdir()
    assert shipped_own(tmp_path / "again", "shot", "pistol", entry, lab.examples).hash == model.hash


def test_a_workspaces_network_that_cannot_be_fitted_is_named(lab, tmp_path):
    candidate = own_candidate(tmp_path, "shot", NETWORK | {"arguments": {"units": -1}})[2]
    with pytest.raises(Refusal, match=r"candidate own .*ValueError.*network\.py, line"):
        candidate.fit(lab.examples, {})
