"""A contest that takes no time, for tests of the pipeline itself."""

import numpy as np
import pandas as pd

from quietmark.core.task import Candidate, CandidateContract, ContestSettings, Fit, Task
from quietmark_darts.measuring import predict_miss_mm
from quietmark_darts.simulation.journal import note


class TrainSettings(ContestSettings):
    trials: int
    penalty: float


def fit_ridge(examples, penalty):
    from sklearn.linear_model import Ridge

    note("fit")
    model = Ridge(penalty).fit(examples.arrays["wobble"][:, None], examples.index["miss_mm"])
    return Fit({"miss": model}, {})


def fit_workspace_model(learner, examples, context):
    """A workspace's regressor takes the wobble, as (throws, 1), and gives the miss."""
    note("fit")
    wobble, miss_mm = examples.arrays["wobble"][:, None], examples.index["miss_mm"].to_numpy()
    return Fit({"miss": learner.fit(wobble, miss_mm)}, {})


class DartsTask(Task):
    settings = TrainSettings
    objective = "rmse_mm"
    higher_is_better = False
    contract = CandidateContract("regressor", fit_workspace_model, ("constant", "ridge"))

    def candidates(self, settings, context):
        from hyperopt import hp

        return [
            Candidate("constant", lambda rows, _: fit_ridge(rows, 1e12), baseline=True),
            Candidate(
                "ridge",
                lambda rows, drawn: fit_ridge(rows, settings.penalty * drawn["scale"]),
                space={"scale": hp.uniform("scale", 0.9, 1.1)},
                trials=settings.trials,
            ),
        ]

    def predict(self, model, examples):
        return pd.DataFrame({"predicted_mm": predict_miss_mm(model, examples.arrays["wobble"])})

    def score(self, columns):
        return {"rmse_mm": np.sqrt(np.mean((columns["predicted_mm"] - columns["miss_mm"]) ** 2))}


TASK = DartsTask()
