"""The contest of GOE models: its candidates, its predictions and its scores."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np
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
from quietmark.goe.measuring import prediction, scanning
from quietmark.goe.measuring.grades import KINEMATICS
from quietmark.goe.training import metrics
from quietmark.goe.training.settings import TrainSettings, VideoModel

CANDIDATE_NAMES = ("constant", "kinematics", *get_args(VideoModel))


def _fit_workspace_model(learner: Learner, examples: Examples, context: Context) -> Fit:
    from quietmark.goe.training.workspace_model import fit_workspace_model

    return fit_workspace_model(learner, examples)


class GoeTask(Task):
    settings = TrainSettings
    objective = "rmse"
    higher_is_better = False
    contract = CandidateContract("regressor", _fit_workspace_model, CANDIDATE_NAMES)

    def candidates(self, settings: TrainSettings, context: Context) -> list[Candidate]:
        from quietmark.goe.training.candidates import candidates

        return candidates(settings, context.seed)

    def predict(self, model: Predictor, examples: Examples) -> pd.DataFrame:
        kinematics = examples.index[list(KINEMATICS)].to_numpy()
        return pd.DataFrame(
            _predict(model, {name: array[row] for name, array in examples.arrays.items()}, given)
            for row, given in enumerate(kinematics)
        )

    def score(self, columns: Columns) -> dict[str, float]:
        return metrics.score(columns)

    def finish(
        self, fit: Fit, held_out: pd.DataFrame, settings: TrainSettings, context: Context
    ) -> tuple[Mapping[str, Any], list[str]]:
        from quietmark.goe.training.candidates import left_out
        from quietmark.goe.training.guards import calibrated

        notes = [
            f"It learnt from grades of {held_out['goe'].min():+.1f} to "
            f"{held_out['goe'].max():+.1f}, and does not hear the music.",
            *left_out(settings),
        ]
        if context.source == "simulated":
            notes.insert(0, "A demo: it has seen only simulated jumps, and grades only those.")
        return calibrated(fit.settings, held_out), notes


def _predict(model: Predictor, arrays: Columns, kinematics: np.ndarray) -> dict[str, Any]:
    settings = model.settings
    pictures = arrays[f"{settings['view']}_pictures"] if "view" in settings else None
    graded = prediction.grade(model, pictures, arrays["outlines"], kinematics)
    row: dict[str, Any] = {
        "predicted": graded.grade,
        "predicted_from_video": graded.from_video,
        "uses_kinematics": graded.uses_kinematics,
    }
    if "scene_mean" in settings:  # the paper's protocol has no guards
        evidence = prediction.takeoff_evidence(model, arrays["outlines"])
        row["novelty"] = prediction.novelty(model, arrays["scene"])
        row["jump_evidence"] = prediction.evidence_near(evidence, scanning.TAKEOFF_SCAN)
        row["takeoff_error_s"] = scanning.WINDOW_S[evidence.argmax()]
    if "reach" in settings:
        row["low"], row["high"] = prediction.interval(model, graded)
        row["accepted"] = not prediction.objection(model, row["novelty"], row["jump_evidence"])
    return row


TASK = GoeTask()
