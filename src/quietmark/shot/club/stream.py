"""An IMU's stream: the aim, the warning, and words on each shot and series."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic_core import to_json

from quietmark.club.live.protocol import Event, OneShot, Start
from quietmark.club.live.sense import to_array
from quietmark.club.sports import mean_of
from quietmark.core.model import Model
from quietmark.errors import Refusal
from quietmark.readers.signals import IMU_COLUMNS
from quietmark.shot import live
from quietmark.shot.measuring.feedback import Coach, Shot
from quietmark.shot.measuring.gyro_checks import FROZEN_S
from quietmark.shot.measuring.motion import LONGEST_GAP_S, mounting_matrix
from quietmark.shot.measuring.verdict import verdict

_OPTIONS = {"discipline", "distance_m", "mounting", "warn"}
_ADVICE = {
    "trigger_error": ("a trigger error", "Squeeze the trigger evenly, straight back."),
    "movement_error": ("too much movement", "Let the hold settle, or lower and start again."),
}
_TILTED = "A shock came while the gun was not level. If it was a shot, check the mounting."


class ShotSense:
    task = "shot"
    columns: Sequence[str] = IMU_COLUMNS
    frozen_s = FROZEN_S
    has_separate_channels = False

    def __init__(self, start: Start, models: Mapping[str, Model]) -> None:
        self.options = start.model_dump(include=_OPTIONS, exclude_none=True)
        self._lane = live.Lane(start.rate_hz, models, simulated=start.simulated, **self.options)
        self._mounting = mounting_matrix(start.mounting)
        self._aim = np.zeros(3)  # a time, and the angles to the right and up
        coach = self._lane.coach
        self.about: dict[str, Any] = {
            "good_deg": coach.discipline.good_deg,
            "model": coach.model and coach.model.info.model_dump(),
            "notes": _notes(coach),
        }

    def push(self, rows: np.ndarray) -> list[Event]:
        return _worded(self._lane.push(rows[:, 0], rows[:, 1:4], rows[:, 4:]))

    def release(self, time_s: float) -> list[Event]:
        raise Refusal("Only an EOG stream takes releases: an IMU feels its own shots.")

    def close(self) -> list[Event]:
        return _worded(self._lane.close())

    def trace(self, rows: np.ndarray) -> np.ndarray:
        rate_dps = rows[:, 1:4] @ self._mounting.T - self._lane.bias_dps
        steps_s = np.diff(rows[:, 0], prepend=self._aim[0])
        steps_s[steps_s > LONGEST_GAP_S] = 0
        turns_deg = rate_dps[:, [2, 0]] * [-1, 1] * steps_s[:, None]
        aims = np.column_stack([rows[:, 0], self._aim[1:] + turns_deg.cumsum(axis=0)])
        self._aim = aims[-1]
        return aims

    def sum_up(self, shots: Sequence[Event]) -> str:
        counts = {name: sum(bool(shot[name]) for shot in shots) for name in _ADVICE}
        found = (f"{counts[name]} with {fault}" for name, (fault, _) in _ADVICE.items())
        sentences = [f"{len(shots)} shot(s): {', '.join(found)}."]
        if (steady := mean_of(shot["steadiness_percent"] for shot in shots)) is not None:
            sentences.append(f"Steady for {steady:.0f}% of the last second, on average.")
        commonest = max(counts, key=counts.__getitem__)
        return " ".join(sentences + [_ADVICE[commonest][1]] * (counts[commonest] > 1))


def judge_one_shot(request: OneShot, models: Mapping[str, Model]) -> bytes:
    rows = to_array(request.rows, IMU_COLUMNS)
    shot, model = live.judge_one(
        models=models,
        time_s=rows[:, 0],
        gyro_dps=rows[:, 1:4],
        acc_g=rows[:, 4:],
        **request.model_dump(exclude={"rows"}),
    )
    return to_json({"model": model and model.info, "shot": shot}, inf_nan_mode="null")


def _notes(coach: Coach) -> list[str]:
    doubt = "this model hardly tells one shooter's good holds from the bad ones."
    if coach.objection:
        return [f"No warning tone; rules and measurements only. {coach.objection}"]
    if coach.threshold is None:
        return [f"The warning is off: {doubt}" if coach.lacks_skill else "The warning is off."]
    return [f"Doubt the warnings: {doubt}"] * coach.lacks_skill


def _worded(events: Sequence[live.Event]) -> list[Event]:
    worded = [event.model_dump() for event in events]
    for event, plain in zip(events, worded, strict=True):
        if event.kind != "aiming":
            plain["text"] = _in_words(event.shot) if event.kind == "shot" else _TILTED
    return worded


def _in_words(shot: Shot) -> str:
    sentences = [f"{verdict(shot).capitalize()}."]
    if shot.movement_error is None and shot.reason:
        sentences.append(shot.reason)
    if shot.steadiness_percent is not None:
        sentences.append(f"Steady {shot.steadiness_percent:.0f}%.")
    if shot.score_interval:
        low, high = shot.score_interval
        sentences.append(f"Expected score {shot.expected_score:.1f} ({low:g} to {high:g}).")
    return " ".join(sentences)
