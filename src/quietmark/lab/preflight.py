"""The first stage: refuse wrong parameters before any work, and tell DVC which code changed."""

import logging
from pathlib import Path

from quietmark.core.catalogue import all_sports
from quietmark.core.hashing import hash_values
from quietmark.core.sport import (
    DATA_MODULE,
    PLOTS_MODULE,
    SIMULATOR_MODULE,
    TABLES_MODULE,
    TASK_MODULE,
)
from quietmark.core.task import WorkspaceCandidate
from quietmark.errors import Refusal
from quietmark.lab.data import preparation, simulation, studies, validation
from quietmark.lab.data.manifest import Manifest, require_pulled
from quietmark.lab.files import empty_folder, write_text
from quietmark.lab.fingerprint import candidate_hash, code_hash
from quietmark.lab.job import BLOCKS, Job, all_jobs
from quietmark.lab.reporting import evaluation
from quietmark.lab.scaffold import has_first_pipeline, make_raw_folders
from quietmark.lab.training import candidate_runs
from quietmark.lab.training.workspace_candidates import check_workspace_candidates
from quietmark.workspace import Workspace

log = logging.getLogger(__name__)

# The module of the lab that does each stage's work, and the parts of a sport that it runs. Flows
# and the registry only start that work and record it.
STAGE_CODE = {
    "simulate": (simulation.__name__, SIMULATOR_MODULE),
    "validate": (validation.__name__, DATA_MODULE),
    "preprocess": (preparation.__name__, DATA_MODULE),
    "features": (preparation.__name__, DATA_MODULE),
    "train": (candidate_runs.__name__, TASK_MODULE),
    "evaluate": (evaluation.__name__, TASK_MODULE, PLOTS_MODULE, TABLES_MODULE),
}


def preflight(workspace: Workspace) -> None:
    folder, jobs = empty_folder(workspace.root / "build" / "code"), all_jobs(workspace)
    has_one_hash = has_first_pipeline(workspace)
    if has_one_hash:
        log.info("This dvc.yaml reruns more than it must. To upgrade it, run: quietmark migrate")
    for job in jobs:
        hashes = stage_hashes(job)
        _check_once(job, hashes)
        require_pulled(job)
        for stage, code in hashes.items():
            write_text(folder / job.name / f"{stage}.txt", code + "\n")
        if has_one_hash:
            write_text(job.whole_code_file, hash_values(hashes, job.params.profile))
    make_raw_folders(workspace)
    _prepare_studies(workspace, folder, [job.name for job in jobs])


def stage_hashes(job: Job) -> dict[str, str]:
    for module in (SIMULATOR_MODULE, DATA_MODULE, TASK_MODULE):
        if not job.sport.has(module):
            raise Refusal(
                f"The package {job.sport.package} has no module {module}, so {job.name} cannot be "
                "trained. Install a later version of it, or take the task out of params.yaml."
            )
    hashes = {stage: code_hash(job, *modules) for stage, modules in STAGE_CODE.items()}
    # Only a task that has candidates pays for loading its settings.
    if job.task_params.train.get("candidates"):
        entries: dict[str, WorkspaceCandidate] = job.settings("train").candidates
        own = [candidate_hash(job, entry) for entry in entries.values()]
        for stage in ("train", "evaluate"):
            hashes[stage] = hash_values(hashes[stage], own)
    return hashes


def _check_once(job: Job, hashes: dict[str, str]) -> None:
    """The check loads the sport and the workspace's own models, which may take seconds."""
    passed, state = job.cache / "checked.txt", hash_values(hashes, repr(job.task_params))
    if passed.exists() and passed.read_text(encoding="utf-8") == state:
        return
    for block in BLOCKS:
        job.settings(block)
    check_workspace_candidates(job)
    write_text(passed, state)


def _prepare_studies(workspace: Workspace, folder: Path, chosen: list[str]) -> None:
    """DVC cannot leave a stage out, so the study of a task that was not chosen runs as a blank."""
    for sport in all_sports().values():
        job = Job(workspace, sport.name)
        for stage, module in sport.study_modules.items():
            code = code_hash(job, studies.__name__, module) if job.name in chosen else "not chosen"
            write_text(folder / f"{stage}.txt", code + "\n")
            if job.name not in chosen and not job.manifest.exists():
                empty = Manifest(code="", recordings_hash="", data_sets=[], missing_examples={})
                write_text(job.manifest, empty.model_dump_json())  # the stage depends on it
