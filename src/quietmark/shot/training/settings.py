"""The task's `train` block of `params.yaml`."""

from pydantic import Field

from quietmark.core.task import ContestSettings


class TrainSettings(ContestSettings):
    forest_trees: int = Field(ge=20)
    forest_trials: int = Field(ge=1)
    false_alarms_per_hold: float = Field(gt=0, lt=1)
    minimum_warning_auc: float = Field(ge=0.5, le=1)
    study_folds: int = Field(ge=2)
    study_inner_folds: int = Field(ge=2)
    study_trials: int = Field(ge=0)
    study_trees: int = Field(ge=5)
