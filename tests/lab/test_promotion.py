"""Releases and promotions, through DVC, MLflow and the Bento."""

import json
import shutil

import pytest
from mlflow import MlflowClient

from tests.workbench import write_throws


def registry_of(workbench):
    address = f"sqlite:///{workbench.root / 'mlflow.db'}"
    return MlflowClient(address, address)


def answering_hash(workbench):
    recording = write_throws(workbench.root.parent / "inbox", 1).with_name("0.csv")
    return workbench.json("darts", recording)["model"]["hash"]


@pytest.fixture
def challenged(built_once, darts):
    """Version 1 is the champion, and a better version 2 the challenger."""

    def build(folder):
        workbench = darts.copy_to(folder / "workspace")
        with workbench.params() as params:
            params["tasks"]["darts"]["train"]["penalty"] = 0.01
        assert "quietmark promote darts" in workbench.run("dvc", "repro")

    folder = built_once("challenged", build)
    shutil.rmtree(darts.root)
    shutil.copytree(folder / "workspace", darts.root)
    return darts


def test_promote_roll_back_and_lose_the_registry(challenged):
    workbench, first = challenged, answering_hash(challenged)
    racing = [workbench.start("quietmark", "promote", "darts") for _ in range(2)]
    outputs = sorted((process.communicate()[0] for process in racing), key=len)
    assert "is the champion already" in outputs[0]
    assert "difference  -" in outputs[1]
    assert answering_hash(workbench) != first

    # The file from before the promotion does not undo it.
    workbench.run("git", "checkout", "champions.json")
    refusal = workbench.run("quietmark", "promote", "darts", "--version", 1, fails=True)
    assert "scores worse" in refusal
    workbench.run("quietmark", "rollback", "darts", "--reason", "coaches complained")
    history = json.loads((workbench.root / "champions.json").read_text())["history"]["darts"]
    assert [entry["action"] for entry in history] == ["automatic", "promoted", "rolled back"]
    tags = registry_of(workbench).get_model_version("darts", 1).tags
    assert "coaches complained" in tags["champion 3"]

    (workbench.root / "mlflow.db").unlink()
    shutil.rmtree(workbench.root / ".quietmark" / "champions")
    workbench.run("dvc", "repro")
    with workbench.served() as client:
        assert [model["hash"] for model in client.get("/api/models").json()] == [first]


def test_an_alias_moved_in_mlflow_is_honoured_and_a_slow_model_needs_force(challenged):
    workbench, first = challenged, answering_hash(challenged)
    workbench.run("quietmark", "models")  # follows the move of the folder
    registry_of(workbench).set_registered_model_alias("darts", "champion", 2)
    assert "record version 2 as champion" in workbench.run("dvc", "repro")
    card = json.loads((workbench.root / "bento/champions/darts/release.json").read_text())
    assert card["version"] == 2

    with workbench.params() as params:
        params["tasks"]["darts"]["latency_budget_ms"] = 1e-6
    back = ("quietmark", "promote", "darts", "--version", 1)
    assert "over its 1e-06 ms" in workbench.run(*back, fails=True)
    assert "needs --reason" in workbench.run(*back, "--force", fails=True)
    workbench.run(*back, "--force", "--reason", "a trial week")
    assert answering_hash(workbench) == first


def test_a_champion_that_is_nowhere_is_named_and_not_replaced(challenged):
    (challenged.root / "mlflow.db").unlink()
    shutil.rmtree(challenged.root / ".quietmark")
    assert "the recorded champion cannot be restored" in challenged.run("dvc", "repro")
    assert challenged.aliases() == (None, 1)
    assert "No Bento" in challenged.run("quietmark", "serve", fails=True)


def test_a_queued_experiment_logs_its_runs_and_moves_no_alias(darts):
    del darts.environment["PREFECT_API_URL"]  # its copy of the workspace must start its own
    change = "tasks.darts.train.penalty=0.01"
    darts.run("dvc", "exp", "run", "--queue", "--name", "light", "--set-param", change)
    darts.run("dvc", "exp", "run", "--run-all")
    assert darts.aliases() == (1, 1)
    client = registry_of(darts)
    experiment = client.get_experiment_by_name("darts").experiment_id
    (run,) = client.search_runs(
        [experiment], "tags.dvc_experiment = 'light' AND tags.winner = 'ridge'"
    )
    assert run.data.params["train.penalty"] == "0.01"
    assert "report" in [artifact.path for artifact in client.list_artifacts(run.info.run_id)]
    assert "darts.simulated.rmse_mm" in darts.run("dvc", "metrics", "diff", "HEAD", "light")


def test_the_runs_report_compares_the_winner_with_the_baseline(darts):
    page = (darts.root / "results" / "index.html").read_text()
    scores = json.loads((darts.root / "results/darts/reports/darts/scores.json").read_text())
    rmse_mm = {name: own["rmse_mm"]["value"] for name, own in scores["cross_validation"].items()}
    assert f">{rmse_mm['constant'] - rmse_mm['ridge']:.3g} (" in page
    assert all(part in page for part in ("thrower-0", "Hardest recordings", "Provenance"))


def test_a_later_automatic_champion_does_not_outrank_a_colleagues_promotion(darts):
    path = darts.root / "champions.json"
    ledger = json.loads(path.read_text())
    theirs = {"hash": "0" * 16, "action": "promoted", "at": "2020-01-01T00:00:00Z"}
    ledger["history"]["darts"][0] |= theirs
    path.write_text(json.dumps(ledger))
    assert "no champion to package" in darts.run("quietmark", "package", fails=True)
    assert json.loads(path.read_text()) == ledger


def test_purge_waits_for_a_run_that_shows_which_champions_can_be_replaced(new_darts):
    assert "dvc repro" in new_darts.run("quietmark", "purge", "A01", "--yes", fails=True)
