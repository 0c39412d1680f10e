"""Turns a model's networks into calibrated chances and an expected miss with its interval."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import BaseModel

from quietmark.core.model import Model, Predictor, model_name
from quietmark.shot.disciplines import Discipline, discipline_of
from quietmark.shot.measuring.motion import Sensor

Moment = Literal["before", "after"]
MOMENTS: tuple[Moment, ...] = ("before", "after")
INTERVAL_LEVEL = 0.8
_SUREST = 1e-4


class MissScale(BaseModel):
    """From the network's value to the miss's mean and interval, all in good radii."""

    raw: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]


class WarningSettings(BaseModel):
    threshold: float  # it sounds where the chance of a good shot is below this
    has_skill: bool


class ModelSettings(BaseModel):
    """A model folder's settings."""

    columns: list[int]
    # The slope and intercept that calibrate each network's log-odds.
    calibration: dict[Moment, tuple[float, float]]
    miss: MissScale | None = None
    sensors: list[Sensor] = []
    lowest_rate_hz: float = 0
    warning: WarningSettings | None = None
    # The 5th and 95th percentile of each watched measurement.
    training_ranges: dict[str, list[float]] = {}


def log_odds(chance: np.ndarray) -> np.ndarray:
    chance = np.minimum(np.maximum(chance, _SUREST, dtype=float), 1 - _SUREST)
    return np.log(chance / (1 - chance))


class Forecaster:
    """Its methods take feature vectors, one in each row."""

    def __init__(self, model: Predictor) -> None:
        self._model = model
        self.settings = ModelSettings.model_validate(model.settings)
        self._columns = np.array(self.settings.columns)

    def p_good(self, moment: Moment, vectors: np.ndarray) -> np.ndarray:
        slope, intercept = self.settings.calibration[moment]
        raw = self._model.run(moment, vectors[:, self._columns])[0][:, 1]
        return 1 / (1 + np.exp(-slope * log_odds(raw) - intercept))

    def miss(self, vectors: np.ndarray) -> np.ndarray:
        """Rows of the mean, and the interval's two ends, in good radii."""
        scale = self.settings.miss
        assert scale is not None
        raw = self._model.run("miss", vectors[:, self._columns])[0][:, 0]
        factors = [np.interp(raw, scale.raw, each) for each in (scale.mean, scale.low, scale.high)]
        return raw * np.array(factors)


def choose_model(models: Mapping[str, Model], discipline: Discipline) -> Model | None:
    """The discipline's own. Failing that a lone other one, so that its objection is heard."""
    lone = next(iter(models.values())) if len(models) == 1 else None
    is_of_shots = lone is not None and lone.card.task == "shot"
    return models.get(model_name("shot", discipline.name), lone if is_of_shots else None)


def objection(
    model: Model | None, discipline: Discipline, sensor: Sensor, rate_hz: float, simulated: bool
) -> str | None:
    """Why this model may not judge this motion; None if it may."""
    remedy = "Add recordings with their impacts (`quietmark add shot`) and run `dvc repro`."
    if not discipline.has_rings:
        return "No model judges an unknown event."
    if model is None:
        return f"There is no model {model_name('shot', discipline.name)}. {remedy}"
    card = model.card
    settings = ModelSettings.model_validate(model.settings)
    if card.domain != discipline.name:
        return f"The model {card.name} is for {card.domain}, not {discipline.name}. {remedy}"
    if (learnt := discipline_of(model)) and not learnt.has_limits_of(discipline):
        return (
            f"The model {card.name} learnt under other limits than disciplines.yaml now gives. "
            "Run `dvc repro`, and promote the new model."
        )
    if card.data == "simulated" and not simulated:
        return f"The model {card.name} is a demo, trained on simulated shots alone. {remedy}"
    if sensor not in settings.sensors:
        return f"The model {card.name} has learnt from no {sensor}. {remedy}"
    if rate_hz < settings.lowest_rate_hz:
        return (
            f"The model {card.name} needs at least {settings.lowest_rate_hz:.0f} Hz, and this "
            f"motion has {rate_hz:.4g} Hz. Record at a higher rate."
        )
    return None
