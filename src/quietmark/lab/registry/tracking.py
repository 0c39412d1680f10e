"""MLflow's runs: one for each model's contest, with its candidates and trials inside."""

import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mlflow
from mlflow.entities import Metric, Param, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from quietmark.core.model import Card, Score, model_hash
from quietmark.lab.files import lock
from quietmark.lab.git import git_output
from quietmark.lab.registry.moving import follow_move
from quietmark.workspace import Workspace

# Where MLflow itself looks, so that `mlflow.pyfunc.load_model` needs no set-up in a workspace.
DATABASE_FILE = "mlflow.db"
MANIFEST_FILE = "manifest.json"
MODEL_HASH_TAG = "model_hash"
GIT_COMMIT_TAG = "mlflow.source.git.commit"
_KIND_TAG = ("mlflow.experimentKind", "custom_model_development")


def tracking_address(workspace: Workspace) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{workspace.home / DATABASE_FILE}"


def run_tags(card: Card, folder: Path) -> dict[str, str]:
    return {
        "model": card.name,
        "data": card.data,
        "data_hash": card.data_hash,
        "profile": card.profile,
        MODEL_HASH_TAG: model_hash(folder),
    }


class RunStore:
    def __init__(self, workspace: Workspace) -> None:
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        # MLflow's own defaults keep a user waiting for minutes on a server that has gone.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
        self.workspace = workspace
        self.address = tracking_address(workspace)
        self.is_shared = self.address.startswith(("http://", "https://"))
        self._artifacts = workspace.state / "artifacts"
        with lock(workspace, "tracking"):
            self.client = mlflow.MlflowClient(self.address, self.address)
            database = workspace.home / DATABASE_FILE
            if self.address == f"sqlite:///{database}":
                follow_move(self.client, database, self._artifacts)

    @contextmanager
    def run(self, task: str, name: str, tags: Mapping[str, str]) -> Iterator["Run"]:
        tags = {**tags, **_provenance(self.workspace)}
        with _running(self.client, self._experiment(task), name, tags, None) as run:
            yield run

    @contextmanager
    def run_of(self, task: str, name: str, tags: Mapping[str, str]) -> Iterator["Run"]:
        """The run that trained the model in `tags`, or a new one if it was trained elsewhere."""
        experiment = self._experiment(task)
        query = f"tags.{MODEL_HASH_TAG} = '{tags[MODEL_HASH_TAG]}'"
        if found := self.client.search_runs([experiment], query, max_results=1):
            shared = {key: value for key, value in tags.items() if key != MODEL_HASH_TAG}
            yield Run(
                self.client, experiment, found[0].info.run_id, shared | _provenance(self.workspace)
            )
        else:
            with self.run(task, name, tags) as run:
                yield run

    def runs(self) -> Iterator[Any]:
        """All of Quietmark's, also those in MLflow's bin and those of tasks that are gone."""
        experiments = [each.experiment_id for each in self.client.search_experiments(ViewType.ALL)]
        ours = " AND ".join(f"tags.{tag} LIKE '%'" for tag in ("model", "data_hash", "profile"))
        token = None
        while experiments:
            page = self.client.search_runs(experiments, ours, ViewType.ALL, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def erase(self, run: Any) -> None:
        """Its files go for good. Its parameters and overall scores go to MLflow's bin."""
        if self.client.list_artifacts(run.info.run_id):
            get_artifact_repository(run.info.artifact_uri, self.address).delete_artifacts()
        if run.info.lifecycle_stage != "deleted":
            self.client.delete_run(run.info.run_id)

    def runs_page(self, tasks: Sequence[str]) -> str:
        """Where MLflow's page lists these tasks' runs. Its own start page is about traces."""
        experiments = [self._experiment(task) for task in tasks]
        for experiment in experiments:
            self.client.set_experiment_tag(experiment, *_KIND_TAG)
        return f"/#/experiments/{experiments[0]}/runs?workflowType=machine_learning"

    def _experiment(self, task: str) -> str:
        with lock(self.workspace, "tracking"):
            if experiment := self.client.get_experiment_by_name(task):
                if experiment.lifecycle_stage == "deleted":
                    self.client.restore_experiment(experiment.experiment_id)
                return experiment.experiment_id
            location = None if self.is_shared else str(self._artifacts / task)
            return self.client.create_experiment(task, location, dict([_KIND_TAG]))


@dataclass(frozen=True)
class Run:
    client: Any
    experiment: str
    id: str
    tags: Mapping[str, str]

    @contextmanager
    def child(self, name: str) -> Iterator["Run"]:
        tags = {key: value for key, value in self.tags.items() if key != MODEL_HASH_TAG}
        with _running(self.client, self.experiment, name, tags, self.id) as run:
            yield run

    def log(
        self,
        parameters: Mapping[str, Any] = {},
        metrics: Mapping[str, float | None] = {},
        curves: Mapping[str, list[float]] = {},
    ) -> None:
        now_ms = int(time.time() * 1000)
        series = {name: [value] for name, value in metrics.items() if value is not None}
        self.client.log_batch(
            self.id,
            metrics=[
                Metric(name, float(value), now_ms, step)
                for name, values in {**series, **curves}.items()
                for step, value in enumerate(values)
            ],
            params=[Param(name, str(value)) for name, value in parameters.items()],
        )

    def log_scores(self, prefix: str, scores: Mapping[str, Score]) -> None:
        self.log(
            metrics={
                f"{prefix}_{name}{suffix}": value
                for name, score in scores.items()
                for suffix, value in (("", score.value), ("_low", score.low), ("_high", score.high))
            }
        )

    def log_trial(
        self, name: str, parameters: Mapping[str, Any], scores: Mapping[str, float]
    ) -> None:
        with self.child(name) as trial:
            trial.log(parameters, scores)

    def log_files(self, path: Path, folder: str | None = None) -> None:
        log = self.client.log_artifacts if path.is_dir() else self.client.log_artifact
        log(self.id, str(path), folder)

    def log_text(self, text: str, file: str) -> None:
        self.client.log_text(self.id, text, file)

    def tag(self, name: str, value: str) -> None:
        self.client.set_tag(self.id, name, value)


@contextmanager
def _running(
    client: Any, experiment: str, name: str, tags: Mapping[str, str], parent: str | None
) -> Iterator[Run]:
    nesting = {"mlflow.parentRunId": parent} if parent else {}
    run_id = client.create_run(experiment, tags={**tags, **nesting}, run_name=name).info.run_id
    try:
        yield Run(client, experiment, run_id, tags)
    except BaseException:
        with suppress(MlflowException):  # the server may be what failed
            client.set_terminated(run_id, "FAILED")
        raise
    client.set_terminated(run_id)


def _provenance(workspace: Workspace) -> dict[str, str]:
    changed = git_output(workspace, "status", "--porcelain", "--", ".", ":!dvc.lock", ":!*.json")
    tags = {
        GIT_COMMIT_TAG: git_output(workspace, "rev-parse", "--verify", "--quiet", "HEAD"),
        "uncommitted_changes": "yes" if changed else "no",
        "dvc_experiment": os.environ.get("DVC_EXP_NAME", ""),
    }
    return {name: value for name, value in tags.items() if value}
