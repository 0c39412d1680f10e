"""The task's blocks of `params.yaml`."""

from typing import Literal

from pydantic import Field, PositiveInt

from quietmark.core import task
from quietmark.core.settings import Strict


class SimulateSettings(Strict):
    archers: int = Field(ge=3)
    arrows: PositiveInt


class FeatureSettings(Strict):
    """The paper fixes its windows and filters, so there is nothing to set."""


class PaperSettings(Strict):
    models: list[Literal["svm", "1d-cnn", "transformer", "unet", "cnn-gru", "cnn-lstm"]]
    epochs: PositiveInt
    batch: PositiveInt
    windows_per_epoch: PositiveInt
    all_scenarios: bool


class DilatedSettings(Strict):
    movement_steps: PositiveInt
    release_steps: PositiveInt
    fine_tuning_steps: PositiveInt


class TrainSettings(task.TrainSettings):
    paper: PaperSettings
    dilated: DilatedSettings
    minimum_release_f1: float = Field(ge=0, le=1)
