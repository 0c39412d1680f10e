"""The contest of Quiet Eye detectors: its candidates, its predictions and its scores."""

from collections.abc import Mapping
from typing import Any, get_args

import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.model import Predictor
from quietmark.core.task import (
    Candidate,
    CandidateContract,
    Columns,
    Context,
    Fit,
    Learner,
    Task,
)
from quietmark.quiet_eye.training import metrics
from quietmark.quiet_eye.training.model_card import with_notes
from quietmark.quiet_eye.training.prediction import predict
from quietmark.quiet_eye.training.settings import PaperModel, TrainSettings

CANDIDATE_NAMES = ("constant", "velocity-threshold", *get_args(PaperModel), "dilated-cnn")


def _fit_workspace_model(learner: Learner, examples: Examples, context: Context) -> Fit:
    from quietmark.quiet_eye.training.workspace_model import fit_workspace_model

    return fit_workspace_model(learner, examples, context)


class QuietEyeTask(Task):
    settings = TrainSettings
    objective = metrics.OBJECTIVE
    higher_is_better = True
    contract = CandidateContract("classifier", _fit_workspace_model, CANDIDATE_NAMES)

    def candidates(self, settings: TrainSettings, context: Context) -> list[Candidate]:
        from quietmark.quiet_eye.training.candidates import candidates

        return candidates(settings, context)

    def predict(self, model: Predictor, examples: Examples) -> pd.DataFrame:
        return predict(model, examples)

    def score(self, columns: Columns) -> dict[str, float]:
        return metrics.score(columns)

    def finish(
        self, fit: Fit, held_out: pd.DataFrame, settings: TrainSettings, context: Context
    ) -> tuple[Mapping[str, Any], list[str]]:
        return with_notes(fit.settings, held_out, settings.minimum_release_f1, context.source)


TASK = QuietEyeTask()
