"""Two people and a scheduled run, on servers that they share by configuration alone."""

import json

import httpx
import pytest

from tests.compose import DOT_ENV, KEYS
from tests.workbench import Workbench, wait_for, write_throws


@pytest.fixture
def clone(tmp_path, darts_path):
    def make(name, variables):
        workbench = Workbench.at(tmp_path / name / "workspace", PYTHONPATH=darts_path, **variables)
        workbench.root.mkdir(parents=True)
        workbench.run("git", "clone", tmp_path / "origin.git", ".")
        return workbench

    return make


def publish(workbench):
    workbench.commit()
    workbench.run("dvc", "push")
    workbench.run("git", "push", "--set-upstream", "origin", "main")


def fits(journal):
    return sum(event == "fit" for event, _ in journal)


def test_two_people_and_a_schedule(
    new_darts, darts, clone, start_mlflow, prefect_server, s3, tmp_path
):
    first = new_darts
    first.run("git", "init", "--bare", "--initial-branch=main", tmp_path / "origin.git")
    first.run("git", "remote", "add", "origin", tmp_path / "origin.git")
    first.run("dvc", "remote", "add", "--default", "team", "s3://dvc")
    first.run("dvc", "remote", "modify", "team", "endpointurl", s3.meta.endpoint_url)
    study = write_throws(tmp_path / "inbox", 5)
    recording = study.with_name("0.csv")

    with start_mlflow() as tracking:
        variables = KEYS | prefect_server | tracking | {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
        first.environment |= variables
        first.run("quietmark", "add", "darts", "--from", study)
        process, _, hold = first.hold_at("fit", 5)
    # The tracking server has gone in the midst of training.
    hold.unlink()
    output = process.communicate()[0]
    assert process.returncode and "MLflow failed" in output and "Traceback" not in output, output

    with start_mlflow():
        first.run("dvc", "repro")
        unbroken = json.loads((darts.root / "build/journal.json").read_text())
        assert fits(first.journal()) == fits(unbroken)
        publish(first)
        assert not (first.root / "mlflow.db").exists()
        stored = s3.list_objects_v2(Bucket="mlflow")["Contents"]
        assert any(each["Key"].endswith("miss.onnx") for each in stored)

        # A stranger gets no data, and a colleague's browser can use MLflow's page.
        assert httpx.get(f"{s3.meta.endpoint_url}/dvc", trust_env=False).status_code == 403
        address = tracking["MLFLOW_TRACKING_URI"]
        shared_name = f"{DOT_ENV['LISTEN']}:{httpx.URL(address).port}"
        httpx.post(
            f"{address}/ajax-api/2.0/mlflow/runs/search",
            json={"experiment_ids": ["1"]},
            headers={"Host": shared_name, "Origin": f"http://{shared_name}"},
            trust_env=False,
        ).raise_for_status()

        second = clone("second", variables)
        second.run("dvc", "pull", "--allow-missing")
        assert "stage train" not in second.run("dvc", "repro")
        assert second.json("darts", recording) == first.json("darts", recording)

        # New data arrives. The scheduled run finds it, and leaves a challenger.
        robot = clone("robot", variables)
        first.run("quietmark", "add", "darts", "--from", write_throws(tmp_path / "new", 3, first=5))
        publish(first)
        with robot.background("quietmark", "schedule", "--cron", "0 0 29 2 *", ready=None):
            wait_for(lambda: "refresh" in robot.run("prefect", "deployment", "ls"))
            robot.run("prefect", "deployment", "run", "refresh/workspace", "--watch")
        assert robot.aliases() == (1, 2)
        assert "difference" in robot.json("lineage", "darts:2")["against version 1"]

        # Someone who has not pulled that data still finds the challenger.
        second.run("quietmark", "promote", "darts", "--force", "--reason", "more throwers")
        with second.served() as client:
            served = client.post("/api/darts", files={"file": recording.read_bytes()}).json()
        robot.run("quietmark", "package")
        assert served == robot.json("darts", recording)
        assert served["model"]["version"] == 2
        # Both hold the one record of it, so their commits merge.
        assert len({(each.root / "champions.json").read_text() for each in (second, robot)}) == 1
