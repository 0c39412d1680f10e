"""Taking an athlete out: first their recordings, then the models and runs that rest on them."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from mlflow.entities.model_registry import ModelVersion

from quietmark.core.recording import Recording
from quietmark.errors import Refusal
from quietmark.lab.data.manifest import Manifest, recording_folders, unpulled_pointers
from quietmark.lab.files import lock
from quietmark.lab.job import Job, all_jobs
from quietmark.lab.params import read_params
from quietmark.lab.registry.champions import Champions
from quietmark.lab.registry.lineage import data_set_of, entries_of, same_athlete
from quietmark.lab.registry.versions import CHAMPION
from quietmark.workspace import Workspace


@dataclass(frozen=True)
class Remains:
    """What MLflow holds of data sets that an athlete was in."""

    versions: list[ModelVersion]
    runs: list[Any]


def recordings_of(workspace: Workspace, athlete: str) -> list[Recording]:
    if unpulled_pointers(workspace.raw, ["*"]):
        raise Refusal("Some recordings are not here, and may be this athlete's. Run: dvc pull")
    recordings = map(Recording.open, recording_folders(workspace.raw, ["*"]))
    return [each for each in recordings if same_athlete(each.about.athlete, athlete)]


def withdraw(workspace: Workspace, recordings: list[Recording]) -> None:
    """Delete the recordings, and what this clone kept from earlier runs on them."""
    with lock(workspace, "raw"):
        for recording in recordings:
            shutil.rmtree(recording.folder)
            recording.folder.with_suffix(".dvc").unlink(missing_ok=True)
        forget_kept_work(workspace)


def forget_kept_work(workspace: Workspace) -> None:
    """Delete what may rest on an athlete, and is made again when it is next needed."""
    state = workspace.state
    folders = [
        state / "cache",
        state / "data-docs",
        workspace.versions,
        workspace.root / "dvc_plots",
    ]
    # No later run replaces what the stages of a deleted task once wrote.
    deleted = _deleted_jobs(workspace)
    for job in deleted:
        folders += [job.preprocessed, job.features, job.contests, job.models, job.results]
    for folder in folders:
        if folder.exists():
            shutil.rmtree(folder)
    for job in deleted:
        job.manifest.unlink()


def find_remains(champions: Champions, athlete: str) -> Remains:
    """Refused until the athlete is out of the data, and of each champion that can be replaced."""
    workspace, registry = champions.workspace, champions.registry
    if recordings_of(workspace, athlete):
        raise Refusal(f"data/raw still holds {athlete!r}. First run: quietmark withdraw")
    jobs = all_jobs(workspace)
    if not all(job.manifest.exists() for job in jobs):
        raise Refusal("This workspace has not been reproduced yet. First run: dvc repro")
    data_sets = [each for job in jobs for each in Manifest.read(job).data_sets]
    if any(entries_of(each, athlete) for each in data_sets):
        raise Refusal(f"This workspace's models still rest on {athlete!r}. First run: dvc repro")

    by_data = defaultdict(list)
    for run in registry.store.runs():
        by_data[run.data.tags["model"], run.data.tags["data_hash"]].append(run)
    runs = []
    for (name, _), own in by_data.items():
        # Only the top runs have the manifest. They go last, so that a second try finds the rest.
        own.sort(key=_is_top)
        tops = (run.info.run_id for run in own if _is_top(run))
        if any(entries_of(data_set_of(registry, name, top), athlete) for top in tops):
            runs += own

    run_ids = {run.info.run_id for run in runs}
    for name in (each.name for each in data_sets):
        if (champion := registry.aliased(name, CHAMPION)) and champion.run_id in run_ids:
            raise Refusal(
                f"The champion of {name} still rests on {athlete!r}. "
                f'First run: quietmark promote {name} --force --reason "withdrawal"'
            )
    return Remains([each for each in registry.all_versions() if each.run_id in run_ids], runs)


def purge(champions: Champions, remains: Remains) -> None:
    for version in remains.versions:
        champions.registry.purge(version)
    for run in remains.runs:
        champions.registry.store.erase(run)
    forget_kept_work(champions.workspace)
    champions.settle()


def _deleted_jobs(workspace: Workspace) -> list[Job]:
    """Of the tasks that have run here, and are no longer in `params.yaml`."""
    tasks = read_params(workspace.root).tasks
    manifests = (workspace.root / "data" / "validated").glob("*.json")
    return [Job(workspace, path.stem) for path in manifests if path.stem not in tasks]


def _is_top(run: Any) -> bool:
    return "mlflow.parentRunId" not in run.data.tags
