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
from quietmark.lab.data.splits import SPLIT_WORDING, split_unit
from quietmark.lab.training.contest import Contest, Standing
from quietmark.lab.training.cross_validation import TrialLog, with_predictions
from quietmark.lab.training.folds import clean_folds
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE, ExportError, SourceModel, export
from quietmark.lab.training.workspace_candidates import workspace_candidates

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
        self.context = contest.context
        built_in = self.task.candidates(self.settings, self.context)
        added = workspace_candidates(contest.job, self.context)
        self.candidates = {candidate.name: candidate for candidate in (*built_in, *added)}
        if len(self.candidates) < len(built_in) + len(added):
            raise Refusal(
                f"Two candidates of {contest.job.name} have one name. Rename yours in params.yaml."
            )

    def fit_fold(self, name: str, number: int) -> None:
        """Do one fold's search and fit ahead of `cross_validate`, which then finds them kept."""
        candidate = self.candidates[name]
        validator = self.contest.validator(self.context, lambda *trial: None)
        fold = validator.folds(self.examples, self.settings.folds)[number]
        card = self._card(candidate) if candidate.ships and number == 0 else None
        validator.fit_folds(candidate, self.examples, [fold], card=card)

    def cross_validate(self, name: str, log_trial: TrialLog) -> Standing:
        started_s = time.monotonic()
        candidate = self.candidates[name]
        validator = self.contest.validator(self.context, log_trial)
        folds = validator.folds(self.examples, self.settings.folds)
        card = self._card(candidate) if candidate.ships else None
        trial, export_check = validator.fit_folds(candidate, self.examples, folds, card=card)
        standing = Standing(
            candidate=name,
            baseline=candidate.baseline,
            ships=candidate.ships,
            cross_validation=validator.scores(trial.table),
            hyperparameters=trial.hyperparameters,
            curves=trial.curves,
            **export_check,
        )
        self.contest.save(standing, trial.table)
        score = standing.cross_validation[self.task.objective].text()
        elapsed_s = time.monotonic() - started_s
        log.info("  %s: %s %s [%.0f s]", name, self.task.objective, score, elapsed_s)
        if name in self.settings.candidates and not candidate.ships:
            log.info("  %s is only compared: its ONNX would hold athletes' data", name)
        elif fault := _export_fault(standing):
            log.warning("  %s is passed over: %s", name, fault)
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
        for standing in standings:
            if not standing.ships or _export_fault(standing):
                continue
            fit, details = self._refit(standing, log_trial)
            card = self._card(self.candidates[standing.candidate]).model_copy(update=details)
            try:
                card = export(self.task, fit, card, self.examples, self.contest.model_folder)
                standing.export_error = card.export_error
            except ExportError as error:
                standing.export_failure = str(error)
            if not (fault := _export_fault(standing)):
                return card
            shutil.rmtree(self.contest.model_folder)
            self.contest.save(standing, self.contest.trial(standing).table)
            log.warning("  %s is passed over: %s", standing.candidate, fault)
        raise Refusal(f"No candidate for {self.contest.origin.name} passes the export check.")

    def _refit(self, standing: Standing, log_trial: TrialLog) -> tuple[Fit, Mapping[str, Any]]:
        """A fit on the whole training side, and what it adds to the card."""
        candidate = self.candidates[standing.candidate]
        hyperparameters = self.contest.validator(self.context, log_trial).search(
            candidate, self.examples
        )
        fit = candidate.fit(self.examples, hyperparameters)
        held_out = self.contest.trial(standing).table
        settings, notes = self.task.finish(fit, held_out, self.settings, self.context)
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
            task=self.contest.job.name,
            domain=origin.domain,
            candidate=candidate.name,
            data=origin.source,
            profile=self.contest.job.params.profile,
            data_hash=origin.data_hash,
            athletes=index["athlete"].nunique(),
            examples=len(index),
            split=SPLIT_WORDING[split_unit(index)],
        )


def _export_fault(standing: Standing) -> str | None:
    if standing.export_failure:
        return f"it cannot be exported to ONNX ({standing.export_failure})"
    if (standing.export_error or 0) > PARITY_TOLERANCE:
        return f"its ONNX export is off by {standing.export_error:g}"
    return None
