"""The `train` stage: cross-validate each candidate, then refit and export the winner."""

import dataclasses
import logging
import shutil
import time
from collections.abc import Mapping
from typing import Any

from quietmark.core.model import Card, Model
from quietmark.core.task import Candidate, Fit
from quietmark.errors import Refusal
from quietmark.lab.data.splits import SPLIT_WORDING, clean_folds, split_unit
from quietmark.lab.training.contest import Contest, Standing
from quietmark.lab.training.cross_validation import TrialLog, with_predictions
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE, SourceModel, export

log = logging.getLogger(__name__)


class Training:
    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        self.task = contest.job.task
        self.settings = contest.job.settings("train")
        self.examples, self.test_examples = contest.sides()
        folds = clean_folds(self.examples.index, self.settings.folds)
        if sum(len(held_out) for _, held_out in folds) < len(self.examples):
            raise Refusal(
                f"{contest.origin.name} has too few examples to cross-validate on. Add "
                "recordings, or raise its task's minimum_examples in params.yaml."
            )
        self.fold_count = len(folds)
        self.candidates = {
            candidate.name: candidate
            for candidate in self.task.candidates(self.settings, contest.context)
        }

    def fit_fold(self, name: str, number: int) -> None:
        """Do one fold's search and fit ahead of `cross_validate`, which then finds them kept."""
        candidate, bench = self.candidates[name], self.contest.bench(lambda *trial: None)
        fold = bench.folds(self.examples, self.settings.folds)[number]
        card = self._card(candidate) if candidate.ships and number == 0 else None
        bench.contest(candidate, self.examples, [fold], card=card)

    def cross_validate(self, name: str, log_trial: TrialLog) -> Standing:
        started_s = time.monotonic()
        candidate, bench = self.candidates[name], self.contest.bench(log_trial)
        folds = bench.folds(self.examples, self.settings.folds)
        card = self._card(candidate) if candidate.ships else None
        trial, export_error = bench.contest(candidate, self.examples, folds, card=card)
        standing = Standing(
            candidate=name,
            baseline=candidate.baseline,
            ships=candidate.ships,
            export_error=export_error,
            cross_validation=bench.scores(trial.table),
            hyperparameters=trial.hyperparameters,
            curves=trial.curves,
        )
        self.contest.save(standing, trial.table)
        score = standing.cross_validation[self.task.objective].text()
        elapsed_s = time.monotonic() - started_s
        log.info("  %s: %s %s [%.0f s]", name, self.task.objective, score, elapsed_s)
        return standing

    def ship_winner(self, log_trial: TrialLog) -> Card:
        """Export the best candidate that ONNX reproduces; let it and the baselines sit the test."""
        standings = self.contest.standings()
        card = self._export_best(standings, log_trial)
        if len(self.test_examples):
            self._sit_test(card.candidate, Model(self.contest.model_folder))
            for standing in standings:
                if standing.baseline and standing.candidate != card.candidate:
                    fit = self._refit(standing, log_trial)[0]
                    self._sit_test(standing.candidate, SourceModel(fit))
        log.info("%s: %s wins (%s data)", card.name, card.candidate, card.data)
        return card

    def _export_best(self, standings: list[Standing], log_trial: TrialLog) -> Card:
        folder = self.contest.model_folder
        for standing in filter(lambda standing: standing.ships, standings):
            if (error := standing.export_error or 0.0) <= PARITY_TOLERANCE:
                fit, details = self._refit(standing, log_trial)
                card = self._card(self.candidates[standing.candidate]).model_copy(update=details)
                card = export(self.task, fit, card, self.examples, folder)
                if (error := card.export_error) <= PARITY_TOLERANCE:
                    return card
                shutil.rmtree(folder)
            log.warning(
                "%s is passed over: its ONNX export is off by %g", standing.candidate, error
            )
        raise Refusal(f"No candidate for {self.contest.origin.name} passes the export check.")

    def _refit(self, standing: Standing, log_trial: TrialLog) -> tuple[Fit, Mapping[str, Any]]:
        """A fit on the whole training side, and what it adds to the card."""
        candidate = self.candidates[standing.candidate]
        hyperparameters = self.contest.bench(log_trial).search(candidate, self.examples)
        fit = candidate.fit(self.examples, hyperparameters)
        held_out = self.contest.trial(standing).table
        settings, notes = self.task.finish(fit, held_out, self.settings, self.contest.context)
        return dataclasses.replace(fit, settings=settings), {
            "hyperparameters": hyperparameters,
            "cross_validation": standing.cross_validation,
            "notes": notes,
        }

    def _sit_test(self, candidate: str, model: Model | SourceModel) -> None:
        examples = self.test_examples
        table = with_predictions(examples.index, self.task.predict(model, examples))
        table.to_parquet(self.contest.test_file(candidate))

    def _card(self, candidate: Candidate) -> Card:
        origin, index = self.contest.origin, self.examples.index
        return Card(
            name=origin.name,
            task=self.task.name,
            domain=origin.domain,
            candidate=candidate.name,
            data=origin.source,
            profile=self.contest.job.params.profile,
            data_hash=origin.data_hash,
            athletes=index["athlete"].nunique(),
            examples=len(index),
            split=SPLIT_WORDING[split_unit(index)],
        )
