"""The task's `train` block of `params.yaml`."""

from typing import Literal

from pydantic import Field, model_validator

from quietmark.core.settings import Strict
from quietmark.core.task import ContestSettings

VideoModel = Literal["edges", "resnet18", "gaze-vgg"]
STANDARD_STEPS = 3200  # of the jump finder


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


class TrainSettings(ContestSettings):
    contenders: list[VideoModel]
    vgg: VggSettings
    paper_jumps: int = Field(ge=0)
    finder_steps: int = Field(STANDARD_STEPS, ge=10)
