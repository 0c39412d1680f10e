"""A contest's folds for a Dask worker, which reads the examples once and not with each fold."""

from functools import lru_cache
from pathlib import Path

from quietmark.lab.data import preparation
from quietmark.lab.job import Job
from quietmark.lab.training.candidate_runs import Training
from quietmark.lab.training.contest import Contest
from quietmark.workspace import Workspace


def fit_fold(root: Path, task: str, origin: str, key: str, candidate: str, fold: int) -> None:
    _training(root, task, origin, key).fit_fold(candidate, fold)


@lru_cache(maxsize=1)
def _training(root: Path, task: str, origin: str, key: str) -> Training:
    """`key` changes with the data, the parameters and the code, as a worker outlives a run."""
    return Training(
        Contest(Job(Workspace(root), task), preparation.Origin.model_validate_json(origin))
    )
