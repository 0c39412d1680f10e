"""Releases and promotions, through DVC, MLflow and the Bento."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from mlflow import MlflowClient

from quietmark.core.model import Model
from quietmark.errors import Refusal
from quietmark.lab.registry.champions import Champions
from quietmark.lab.registry.fetching import fetch_version
from quietmark.lab.registry.ledger import new_promotion, write_history
from quietmark.lab.registry.promotion import promote
from quietmark.lab.registry.references import version_named
from quietmark.lab.registry.versions import Registry, hash_of
from quietmark.lab.registry.withdrawal import Remains, purge
from quietmark.workspace import Workspace
from tests.workbench import write_throws


def registry_of(workbench):
    address = f"sqlite:///{workbench.root / 'mlflow.db'}"
    return MlflowClient(address, address)


def answering_hash(workbench):
    recording = write_throws(workbench.root.parent / "inbox", 1).with_name("0.csv")
    return workbench.json("darts", recording)["model"]["hash"]


def replace_darts_with_an_untrained_task(workbench):
    with workbench.params() as params:
        params["tasks"] = {"shot": params["tasks"]["darts"]}
    manifest = json.loads((workbench.root / "data/validated/darts.json").read_text())
    empty = manifest | {"data_sets": [], "missing_examples": {}}
    (workbench.root / "data/validated/shot.json").write_text(json.dumps(empty))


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


def test_a_promotion_that_was_cut_short_is_finished_and_not_taken_for_a_moved_alias(challenged):
    workspace = Workspace(challenged.root)
    champions = Champions(workspace)
    history, second = champions.history("darts"), version_named(champions.registry, "darts:2")
    history.append(new_promotion(workspace, history, hash_of(second), "promoted", ""))
    write_history(workspace, "darts", history)
    champions.settle()
    assert champions.history("darts") == history
    assert version_named(champions.registry, "darts@champion").version == second.version
    assert workspace.open_champions()["darts"].info.version == 2
    assert champions.unsettled() == []


def test_an_alias_moved_to_a_damaged_version_is_refused_and_can_be_put_back(challenged):
    workspace = Workspace(challenged.root)
    champions = Champions(workspace)
    second = version_named(champions.registry, "darts:2")
    (Path(second.source) / "artifacts/darts/miss.onnx").write_bytes(b"damaged")
    champions.registry.set_alias(second, "champion")
    with pytest.raises(Refusal, match="missing or changed"):
        champions.settle()
    assert workspace.open_champions()["darts"].info.version == 1
    promote(champions, "darts", 1, force=False, reason=None)
    assert champions.unsettled() == []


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
    assert f">{rmse_mm['constant'] - rmse_mm['ridge']:.3g}<" in page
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


def test_compare_says_what_the_gates_would_and_changes_nothing(challenged):
    def state():
        versions = Registry(Workspace(challenged.root)).versions("darts")
        files = [
            (challenged.root / name).read_text() for name in ("champions.json", "bento/tag.txt")
        ]
        aliases = registry_of(challenged).get_registered_model("darts").aliases
        return [version.tags for version in versions], aliases, files

    before = state()
    review = challenged.json("compare", "darts")
    assert (review["champion"]["version"], review["challenger"]["version"]) == (1, 2)
    assert review["challenger"]["data"] == "simulated"
    assert review["champion"]["latency_ms"] > 0
    score = review["comparison"]["scores"]["rmse_mm"]
    gain = score["challenger"]["value"] - score["champion"]["value"]
    assert score["difference"]["value"] == pytest.approx(gain, abs=1e-3)
    assert score["difference"]["high"] < 0
    assert review["objections"] == []

    table = challenged.run("quietmark", "compare", "darts@challenger", "darts:1")
    assert "the gates would refuse version 1: it scores worse" in table
    assert state() == before


def test_a_version_is_fetched_by_name_checked_and_deleted_with_its_purge(challenged):
    workspace = Workspace(challenged.root)
    folder = fetch_version(workspace, "darts:2")
    second = Model(folder).info
    assert second.version == 2
    assert fetch_version(workspace, "darts@challenger") == folder
    assert fetch_version(workspace, second.hash) == folder
    assert Model(fetch_version(workspace, "darts")).info.version == 1

    (folder / "miss.onnx").write_bytes(b"damaged")
    assert Model(fetch_version(workspace, "darts:2")).hash == second.hash
    with pytest.raises(Refusal, match="darts:1, darts:2, darts@champion, darts@challenger"):
        fetch_version(workspace, "darts:3")
    with pytest.raises(Refusal, match=r"no model 'dart'\. Choose from: darts"):
        fetch_version(workspace, "dart:1")

    champions = Champions(workspace)
    purge(champions, Remains([champions.registry.find("darts", second.hash)], []))
    assert not folder.exists()
    with pytest.raises(Refusal, match="has no darts:2"):
        fetch_version(workspace, "darts:2")


def test_a_tasks_name_will_do_until_it_has_two_models(darts):
    workspace, client = Workspace(darts.root), registry_of(darts)
    client.rename_registered_model("darts", "darts-steel")
    registry = Registry(workspace)
    assert version_named(registry, "darts:1").name == "darts-steel"
    client.create_registered_model("darts-soft", tags={"product": "quietmark"})
    with pytest.raises(Refusal, match="Name one: darts-soft, darts-steel"):
        version_named(registry, "darts:1")


def test_a_copied_workspace_uses_its_own_files(darts, tmp_path):
    Registry(Workspace(darts.root))
    copy = darts.copy_to(tmp_path / "copy" / "it's 100%")
    registry = Registry(Workspace(copy.root))
    (version,) = registry.versions("darts")
    addresses = [run.info.artifact_uri for run in registry.store.runs()]
    addresses.append(registry.client.get_experiment_by_name("darts").artifact_location)
    assert all(address.startswith(str(copy.root)) for address in [*addresses, version.source])
    shutil.rmtree(darts.root)
    copy.run(
        sys.executable, "-c", "import mlflow; mlflow.pyfunc.load_model('models:/darts@champion')"
    )


def test_a_release_with_nothing_to_do_asks_for_no_prefect_server(challenged):
    challenged.run("quietmark", "package")  # this test's Bento store starts empty
    del challenged.environment["PREFECT_API_URL"]
    assert "has a challenger" in challenged.run("quietmark", "stage", "release")
    assert not (challenged.root / ".quietmark" / "prefect").exists()


def test_a_deleted_and_uninstalled_task_keeps_its_champion_and_ships_none(challenged):
    ledger = (challenged.root / "champions.json").read_text()
    replace_darts_with_an_untrained_task(challenged)
    del challenged.environment["PYTHONPATH"]
    refusal = challenged.run("quietmark", "promote", "darts", fails=True)
    assert "not in params.yaml" in refusal

    # With the registry lost too, nothing could register the champion again.
    (challenged.root / "mlflow.db").unlink()
    summary = challenged.run("quietmark", "stage", "release")
    assert "darts" not in summary
    assert "serve" not in summary
    workspace = Workspace(challenged.root)
    assert workspace.bento_tag is None
    assert list(workspace.open_champions()) == ["darts"]
    assert (challenged.root / "champions.json").read_text() == ledger


def test_purge_reaches_a_task_that_was_deleted(darts):
    replace_darts_with_an_untrained_task(darts)
    assert "Deleted 1 version(s)" in darts.run("quietmark", "purge", "thrower-0", "--yes")
    assert not list(darts.root.glob("[!b]*/**/miss.onnx"))
    assert not (darts.root / "data/features/darts").exists()
