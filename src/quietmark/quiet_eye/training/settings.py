"""The task's `train` block of `params.yaml`."""

from typing import Literal

from pydantic import Field, PositiveInt

from quietmark.core.settings import Strict
from quietmark.core.task import ContestSettings

PaperModel = Literal["svm", "1d-cnn", "transformer", "unet", "cnn-gru", "cnn-lstm"]


class PaperSettings(Strict):
    models: list[PaperModel]
    epochs: PositiveInt
    batch: PositiveInt
    windows_per_epoch: PositiveInt
    all_scenarios: bool


class DilatedSettings(Strict):
    movement_steps: PositiveInt
    release_steps: PositiveInt
    fine_tuning_steps: PositiveInt


class TrainSettings(ContestSettings):
    paper: PaperSettings
    dilated: DilatedSettings
    minimum_release_f1: float = Field(ge=0, le=1)
