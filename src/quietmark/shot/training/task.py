"""The contest of shot models: its candidates, its predictions and its scores."""

from collections.abc import Mapping
from typing import Any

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
from quietmark.shot.measuring.prediction import Forecaster
from quietmark.shot.training import metrics, model_card
from quietmark.shot.training.settings import TrainSettings

CANDIDATE_NAMES = ("constant", "earlier-scores", "paper-forest", "impact-one-shot", "impact")


def _fit_workspace_model(learner: Learner, examples: Examples, context: Context) -> Fit:
    from quietmark.shot.training.workspace_model import fit_workspace_model

    return fit_workspace_model(learner, examples)


class ShotTask(Task):
    settings = TrainSettings
    # The mean of the Brier scores before the shot and at firing.
    objective = "brier"
    higher_is_better = False
    contract = CandidateContract("classifier", _fit_workspace_model, CANDIDATE_NAMES)

    def candidates(self, settings: TrainSettings, context: Context) -> list[Candidate]:
        from quietmark.shot.training.candidates import candidates

        return candidates(settings, context.seed)

    def predict(self, model: Predictor, examples: Examples) -> pd.DataFrame:
        forecaster, arrays = Forecaster(model), examples.arrays
        if model.settings.get("reads_scores"):
            earlier = arrays["earlier"]
            arrays = {"before": earlier, "after": earlier, "ticks": earlier[:, None]}
        columns = {
            f"p_good_{moment}": forecaster.p_good(moment, arrays[moment])
            for moment in forecaster.settings.calibration
        }
        if forecaster.settings.miss:
            names = ("expected_miss", "miss_low", "miss_high")
            columns |= dict(zip(names, forecaster.miss(arrays["after"]), strict=True))
        if "ticks" in arrays:
            aimed = np.isfinite(arrays["ticks"][:, :, 0])
            chances = np.ones(aimed.shape)
            if aimed.any():
                chances[aimed] = forecaster.p_good("before", arrays["ticks"][aimed])
            columns["lowest_p_good"] = chances.min(axis=1)
        return pd.DataFrame(columns)

    def score(self, columns: Columns) -> dict[str, float]:
        return metrics.score(columns)

    def finish(
        self, fit: Fit, held_out: pd.DataFrame, settings: TrainSettings, context: Context
    ) -> tuple[Mapping[str, Any], list[str]]:
        return model_card.finish(fit, held_out, settings, context)


TASK = ShotTask()
