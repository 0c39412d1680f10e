"""The pieces of a stage that a Dask worker can do alone. Each fills one of the stage's caches."""

from functools import lru_cache
from pathlib import Path

from quietmark.lab import preparation, validation
from quietmark.lab.contest import Contest
from quietmark.lab.job import Job
from quietmark.lab.training import Training
from quietmark.workspace import Workspace


def summarise_recording(root: Path, task: str, folder: Path) -> None:
    validation.keep_summary(Job(Workspace(root), task), folder)


def preprocess_recording(root: Path, task: str, folder: Path, target: Path) -> None:
    preparation.preprocess_one(Job(Workspace(root), task), folder, target)


def fit_fold(root: Path, task: str, origin: str, key: str, candidate: str, fold: int) -> None:
    _training(root, task, origin, key).fit_fold(candidate, fold)


@lru_cache(maxsize=1)
def _training(root: Path, task: str, origin: str, key: str) -> Training:
    """`key` changes with the data and the parameters, as a worker outlives a run."""
    return Training(
        Contest(Job(Workspace(root), task), preparation.Origin.model_validate_json(origin))
    )
