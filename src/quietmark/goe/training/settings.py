"""The task's blocks of `params.yaml`."""

from typing import Literal

from pydantic import Field, model_validator

from quietmark.core import task
from quietmark.core.settings import Strict
from quietmark.goe.measuring.picture_sampling import Sampling


class SimulateSettings(Strict):
    skaters: int = Field(ge=1)
    jumps_each: int = Field(ge=1)
    watched: int = Field(ge=0)


class FeatureSettings(Strict):
    frozen: Sampling
    vgg: Sampling


class VggSettings(Strict):
    width: int = Field(ge=1, le=64)
    pretrained: bool
    position: int = Field(ge=1, le=4)
    epochs: int = Field(ge=1)
    batch_size: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    gaze_weight: float = Field(ge=0)

    @model_validator(mode="after")
    def _weights_fit(self) -> "VggSettings":
        if self.pretrained and self.width != 64:
            raise ValueError("ImageNet weights need width 64")
        return self


class TrainSettings(task.TrainSettings):
    contenders: list[Literal["edges", "resnet18", "gaze-vgg"]]
    vgg: VggSettings
    paper_jumps: int = Field(ge=0)
