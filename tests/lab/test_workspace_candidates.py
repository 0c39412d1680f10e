"""A workspace enters models of its own in a contest."""

import json
import re

import pytest
import yaml
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR, LinearSVR

from quietmark.core.task import Context
from quietmark.errors import Refusal
from quietmark.lab.job import Job
from quietmark.lab.preflight import preflight
from quietmark.lab.scaffold import default_params
from quietmark.lab.training.workspace_candidates import keeps_examples
from quietmark.workspace import Workspace
from tests.workbench import write_throws

OWN_CODE = """\
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge

from tuning import PENALTY


def shrunk():
    return Ridge(PENALTY)


class Unconvertible(RegressorMixin, BaseEstimator):
    def fit(self, rows, targets):
        self.n_features_in_, self.line_ = 1, np.polyfit(rows[:, 0], targets, 1)
        return self

    def predict(self, rows):
        return np.polyval(self.line_, rows[:, 0])
"""


def test_one_wins_and_answers_through_the_command_and_the_bento(darts, tmp_path):
    (darts.root / "own.py").write_text(OWN_CODE)
    (darts.root / "tuning.py").write_text("PENALTY = 20")
    with darts.params() as params:
        params["tasks"]["darts"]["train"]["candidates"] = {
            "shrunk": {"estimator": "own.py:shrunk"},
            "unconvertible": {"estimator": "own.py:Unconvertible"},
            "kernel": {"estimator": "sklearn.svm.SVR", "arguments": {"kernel": "linear"}},
        }
    output = darts.run("dvc", "repro")
    assert re.findall(r"Running stage '(\w+)@darts'", output) == ["train", "evaluate"]
    assert "unconvertible is passed over: it cannot be exported to ONNX" in output
    assert "kernel is only compared" in output
    assert "shrunk wins" in output
    scores = json.loads((darts.root / "results/darts/reports/darts/scores.json").read_text())
    assert list(scores["cross_validation"]).index("shrunk") == 2  # behind those two

    darts.run("quietmark", "promote", "darts")
    recording = write_throws(tmp_path / "inbox", 1).with_name("0.csv")
    answer = darts.json("darts", recording)
    assert answer["model"]["candidate"] == "shrunk"
    with darts.served() as client:
        assert client.post("/api/darts", files={"file": recording.read_bytes()}).json() == answer
    bundled = {path.name for path in (darts.root / "bento").rglob("*")}
    assert "miss.onnx" in bundled and not bundled & {"own.py", "tuning.py"}

    # An edit to what its file imports refits it, and none of the task's own candidates.
    darts.journal()
    (darts.root / "tuning.py").write_text("PENALTY = 2e9")
    assert "ridge wins" in darts.run("dvc", "repro", "train@darts")
    two_folds_of_two, refits = 2 * 2, 2  # of the winner and the baseline
    assert len(darts.journal()) == two_folds_of_two + refits
    assert not list(darts.root.rglob("own*.pyc"))


@pytest.mark.parametrize(
    ("name", "entry", "named"),
    [
        ("mine", {"estimator": "sklearn.ensemble.Forest"}, "Forest is not installed"),
        ("mine", {"estimator": "absent.py:build"}, "has no file absent.py"),
        ("mine", {"estimator": "../own.py:build"}, "has no file ../own.py"),
        ("mine", {"estimator": "own.py:absent"}, "defines no 'absent'"),
        ("mine", {"estimator": "broken.py:build"}, r"ZeroDivisionError.*broken.py, line 1"),
        ("mine", {"estimator": "own.py:build"}, "gives no scikit-learn estimator"),
        ("mine", {"keras": "own.py:build"}, "a function of input_shape, outputs"),
        ("mine", {"keras": "own.py:build", "reads": ["weights.h5"]}, "no file weights.h5"),
        ("mine", {"estimator": "sklearn.linear_model.Ridge"}, "is no classifier"),
        ("mine", {"estimator": "sklearn.svm.LinearSVC"}, "gives no probabilities"),
        ("mine", {"estimator": "sklearn.svm.SVC", "arguments": {"c": 1}}, "Check its arguments"),
        ("mine", {"estimator": "sklearn.svm.SVC", "epochs": 3}, "under arguments"),
        ("mine", {}, "either estimator or keras"),
        ("impact", {"estimator": "sklearn.svm.SVC"}, "a candidate of that name"),
        ("../mine", {"estimator": "sklearn.svm.SVC"}, "Rename it"),
    ],
)
def test_a_wrong_entry_is_named_before_any_training(tmp_path, name, entry, named):
    root, values = tmp_path / "workspace", yaml.safe_load(default_params(["shot"]))
    values["tasks"]["shot"]["train"]["candidates"] = {name: entry}
    root.mkdir()
    (root / "params.yaml").write_text(yaml.safe_dump(values))
    (root / "broken.py").write_text("1 / 0")
    for folder in (root, tmp_path):
        (folder / "own.py").write_text("def build(): pass")
    with pytest.raises(Refusal, match=f"tasks.shot.train.candidates.{name}: .*{named}"):
        preflight(Workspace(root))


@pytest.mark.parametrize(
    ("estimator", "keeps"),
    [
        (KNeighborsRegressor(), True),
        (GaussianProcessRegressor(), True),
        (make_pipeline(Nystroem(), Ridge()), True),
        (BaggingRegressor(SVR()), True),
        (GridSearchCV(make_pipeline(Ridge()), {"ridge": [KNeighborsRegressor()]}), True),
        (LinearSVR(), False),
        (make_pipeline(RandomForestRegressor()), False),
    ],
)
def test_which_estimators_would_hold_athletes_rows(estimator, keeps):
    assert keeps_examples(estimator) == keeps


@pytest.mark.parametrize("task", ["quiet-eye", "shot", "goe"])
def test_a_task_reserves_its_own_candidates_names(task, tmp_path):
    (tmp_path / "params.yaml").write_text(default_params([task]).replace("resnet18, ", ""))
    job = Job(Workspace(tmp_path), task)
    candidates = job.task.candidates(job.settings("train"), Context("", "real", 0, tmp_path))
    assert {each.name for each in candidates} <= set(job.task.contract.taken_names)
