"""What `train` hands to `evaluate`: each candidate's held-out predictions and scores."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from quietmark.core.examples import Examples
from quietmark.core.hashing import hash_values
from quietmark.core.model import Score
from quietmark.core.sport import TABLES_MODULE, TASK_MODULE
from quietmark.core.task import Context, Trial
from quietmark.lab.data.manifest import Manifest
from quietmark.lab.data.preparation import Origin
from quietmark.lab.fingerprint import candidate_hash, code_hash
from quietmark.lab.job import Job
from quietmark.lab.training import cross_validation
from quietmark.lab.training.cross_validation import (
    CachedCrossValidator,
    RunAhead,
    TrialLog,
    leave_undone,
)


class Standing(BaseModel):
    candidate: str
    baseline: bool
    ships: bool
    export_error: float | None = None
    export_failure: str | None = None  # why it has no ONNX form
    cross_validation: dict[str, Score]
    hyperparameters: list[dict[str, Any]]
    curves: list[dict[str, list[float]]]


@dataclass(frozen=True)
class Contest:
    """One registered model's contest."""

    job: Job
    origin: Origin

    @property
    def model_folder(self) -> Path:
        return self.job.models / self.origin.name

    @property
    def code(self) -> str:
        """A hash of the code behind its fits, the workspace's own included."""
        job = self.job
        entries = job.settings("train").candidates.values()
        shared = code_hash(job, cross_validation.__name__, TASK_MODULE)
        return hash_values(shared, [candidate_hash(job, entry) for entry in entries])

    @property
    def key(self) -> str:
        """Differs between any two runs that could give different results."""
        settings = self.job.task_params.model_dump()
        return hash_values(self.origin.model_dump(), self.job.params.seed, settings, self.code)

    @property
    def context(self) -> Context:
        return self._context(TASK_MODULE)

    @property
    def paper_context(self) -> Context:
        """The paper's tables keep their fits apart, as their code shapes them too."""
        return self._context(TASK_MODULE, TABLES_MODULE)

    def manifest(self) -> str:
        """As JSON, with no athlete or recording but this model's own."""
        whole = Manifest.read(self.job)
        own = [each for each in whole.data_sets if each.name == self.origin.name]
        return whole.model_copy(update={"data_sets": own, "excluded": {}}).model_dump_json(indent=1)

    def validator(
        self, context: Context, log_trial: TrialLog, run_ahead: RunAhead = leave_undone
    ) -> CachedCrossValidator:
        inner_folds = self.job.settings("train").inner_folds
        return CachedCrossValidator(
            self.job.task, context.seed, context.cache, inner_folds, log_trial, run_ahead
        )

    def sides(self) -> tuple[Examples, Examples]:
        """The training athletes' examples, and the test athletes'."""
        examples = Examples.load(self.job.features / self.origin.name)
        is_training = (examples.index["side"] == "train").to_numpy()
        return examples.take(is_training), examples.take(~is_training)

    def save(self, standing: Standing, table: pd.DataFrame) -> None:
        folder = self._folder(standing.candidate)
        folder.mkdir(parents=True, exist_ok=True)
        table.to_parquet(folder / "held-out.parquet")
        (folder / "standing.json").write_text(standing.model_dump_json(), encoding="utf-8")

    def standings(self) -> list[Standing]:
        """Best first. A baseline wins a tie."""
        task = self.job.task

        def rank(standing: Standing) -> tuple[bool, float, bool, str]:
            value = standing.cross_validation[task.objective].value
            loss = (value or 0.0) * (-1 if task.higher_is_better else 1)
            return value is None, loss, not standing.baseline, standing.candidate

        files = (self.job.contests / self.origin.name).glob("*/standing.json")
        return sorted((Standing.model_validate_json(path.read_bytes()) for path in files), key=rank)

    def held_out_file(self, candidate: str) -> Path:
        return self._folder(candidate) / "held-out.parquet"

    def test_file(self, candidate: str) -> Path:
        return self._folder(candidate) / "test.parquet"

    def trial(self, standing: Standing) -> Trial:
        table = pd.read_parquet(self.held_out_file(standing.candidate))
        return Trial(table, standing.hyperparameters, standing.curves)

    def _context(self, *parts: str) -> Context:
        job, origin = self.job, self.origin
        # How a page looks shapes no fit.
        code = code_hash(job, cross_validation.__name__, *parts, without=("quietmark.reports",))
        # A workspace's candidates have versions of their own, so adding one refits no other.
        settings = job.settings("train").model_dump(mode="json", exclude={"candidates"})
        key = hash_values(code, settings, job.params.seed, origin.domain, origin.source)
        cache = job.cache / "training" / key
        cache.mkdir(parents=True, exist_ok=True)
        return Context(origin.domain, origin.source, job.params.seed, cache)

    def _folder(self, candidate: str) -> Path:
        return self.job.contests / self.origin.name / candidate.replace("/", "-")
