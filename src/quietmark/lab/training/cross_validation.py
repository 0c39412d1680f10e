"""Nested cross-validation. Each finished fit is kept, so an interrupted run resumes."""

import hashlib
import json
import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.hashing import hash_values
from quietmark.core.model import Card, Score
from quietmark.core.task import Candidate, Fit, Fold, Task, Trial, columns_of
from quietmark.lab.files import replacing
from quietmark.lab.training.folds import clean_folds
from quietmark.lab.training.onnx_export import ExportError, SourceModel, export
from quietmark.lab.training.scoring import bootstrap

InnerFolds = Callable[[Examples], Sequence[Fold]]
# Takes a run's name, its parameters and its scores.
TrialLog = Callable[[str, Mapping[str, Any], Mapping[str, float]], None]
Curves = dict[str, list[float]]
# Work that fills a cache, and a way to have some of it done elsewhere before it is needed.
Call = Callable[[], object]
RunAhead = Callable[[Sequence[Call]], None]


def leave_undone(calls: Sequence[Call]) -> None:
    pass


class ExportCheck(TypedDict, total=False):
    """How far an export is from its source, or why there is none. Empty where none was tried."""

    export_error: float
    export_failure: str


@dataclass
class CachedCrossValidator:
    """`cache` is for one version of the code and one `train` block; the data is keyed here."""

    task: Task
    seed: int
    cache: Path
    inner_fold_count: int = 3
    log_trial: TrialLog = lambda name, parameters, scores: None
    run_ahead: RunAhead = leave_undone

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets it without its ties to this process: it only fills the cache."""
        return CachedCrossValidator, (self.task, self.seed, self.cache, self.inner_fold_count)

    def folds(self, examples: Examples, count: int) -> list[Fold]:
        return clean_folds(examples.index, count)

    def scores(self, table: pd.DataFrame) -> dict[str, Score]:
        return bootstrap(self.task.score, table, self.seed)

    def loss(self, scores: Mapping[str, float]) -> float:
        """The objective, turned so that lower is better; an undefined one is the worst."""
        value = scores[self.task.objective]
        if math.isnan(value):
            return math.inf
        return -value if self.task.higher_is_better else value

    def cross_validate(
        self,
        candidate: Candidate,
        examples: Examples,
        folds: Sequence[Fold],
        inner_folds: InnerFolds | None = None,
    ) -> Trial:
        fit_folds = partial(self.fit_folds, candidate, examples, inner_folds=inner_folds)
        self.run_ahead([partial(fit_folds, [fold]) for fold in folds])
        trial = fit_folds(folds)[0]
        self.log_trial(candidate.name, {}, self.task.score(columns_of(trial.table)))
        return trial

    def fit_folds(
        self,
        candidate: Candidate,
        examples: Examples,
        folds: Sequence[Fold],
        inner_folds: InnerFolds | None = None,
        card: Card | None = None,
    ) -> tuple[Trial, ExportCheck]:
        """Cross-validate. Given a card, also check the export of the first fold's fit."""
        data = _hash_examples(examples)
        tables, chosen, curves, checks = [], [], [], []
        for number, fold in enumerate(folds):
            hyperparameters = (
                self.search(candidate, examples.take(fold[0]), inner_folds, f"fold {number + 1}")
                if candidate.space
                else {}
            )
            table, record = self._held_out(
                candidate, hyperparameters, examples, data, fold, None if number else card
            )
            tables.append(table.assign(fold=number))
            chosen.append(hyperparameters)
            curves.append(record["curves"])
            checks.append(record["export"])
        return Trial(pd.concat(tables).sort_index(kind="stable"), chosen, curves), checks[0]

    def search(
        self,
        candidate: Candidate,
        examples: Examples,
        inner_folds: InnerFolds | None = None,
        label: str = "final",
    ) -> dict[str, Any]:
        """The best of hyperopt's trials, each cross-validated inside `examples`."""
        if not candidate.space:
            return {}
        import hyperopt

        data = _hash_examples(examples)
        folds = (
            inner_folds(examples) if inner_folds else self.folds(examples, self.inner_fold_count)
        )
        tried: list[tuple[float, dict[str, Any]]] = []

        def objective(drawn: Mapping[str, Any]) -> float:
            values = json.loads(json.dumps(drawn, default=lambda number: number.item()))
            if not folds:  # too few examples to tell two choices apart
                tried.append((math.inf, values))
                return 0.0
            table = pd.concat(
                self._held_out(candidate, values, examples, data, fold)[0] for fold in folds
            )
            scores = self.task.score(columns_of(table))
            self.log_trial(f"{candidate.name}, {label}, trial {len(tried) + 1}", values, scores)
            tried.append((self.loss(scores), values))
            return min(tried[-1][0], np.finfo(np.float32).max.item())

        hyperopt.fmin(
            objective,
            dict(candidate.space),
            # By default the first 20 trials are random, which is all of a short search.
            algo=hyperopt.partial(
                hyperopt.tpe.suggest, n_startup_jobs=min(20, max(3, candidate.trials // 2))
            ),
            max_evals=max(1, candidate.trials),
            rstate=np.random.default_rng(self.seed),
            verbose=False,
        )
        return min(tried, key=lambda trial: trial[0])[1]

    def _held_out(
        self,
        candidate: Candidate,
        hyperparameters: Mapping[str, Any],
        examples: Examples,
        data: str,
        fold: Fold,
        card: Card | None = None,
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The held-out rows with their predictions, labelled by position, and the fit's record."""
        rows = [np.asarray(side).tolist() for side in fold]
        key = hash_values(
            candidate.name, candidate.version, hyperparameters, data, rows, card is None
        )
        kept = self.cache / "folds" / f"{key}.parquet"
        if not kept.exists():
            held_out = examples.take(fold[1])
            fit = candidate.fit(examples.take(fold[0]), hyperparameters)
            predictions = self.task.predict(SourceModel(fit), held_out)
            predictions.attrs = {
                "curves": curves_of(fit),
                "export": self._check_export(fit, card, held_out) if card else {},
            }
            with replacing(kept) as draft:
                predictions.to_parquet(draft, index=False)
        predictions = pd.read_parquet(kept)
        record, predictions.attrs = predictions.attrs, {}
        return with_predictions(examples.index.iloc[fold[1]], predictions), record

    def _check_export(self, fit: Fit, card: Card, examples: Examples) -> ExportCheck:
        with tempfile.TemporaryDirectory() as folder:
            try:
                exported = export(self.task, fit, card, examples, Path(folder))
            except ExportError as error:
                return {"export_failure": str(error)}
        return {"export_error": exported.export_error}


def with_predictions(index: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([index, predictions.set_axis(index.index)], axis="columns")


def curves_of(fit: Fit) -> Curves:
    return {name: [float(value) for value in curve] for name, curve in fit.curves.items()}


def _hash_examples(examples: Examples) -> str:
    digest = hashlib.sha256(pd.util.hash_pandas_object(examples.index).to_numpy().tobytes())
    for name in sorted(examples.arrays):
        digest.update(np.ascontiguousarray(examples.arrays[name]).data)
    return digest.hexdigest()
