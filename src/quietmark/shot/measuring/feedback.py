"""What the shooter is told about one shot: the paper's rules, measurements and predictions."""

from typing import Any

import numpy as np
from pydantic import BaseModel

from quietmark.core.model import Model
from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring import features
from quietmark.shot.measuring.cutting import RECOIL_GUARD_S, CutShot
from quietmark.shot.measuring.motion import Sensor
from quietmark.shot.measuring.prediction import Forecaster, objection
from quietmark.shot.measuring.windows import Window

# The paper's samples 720 to 745, as times before firing.
TRIGGER_FROM_S, TRIGGER_TO_S = 0.12, 0.02
RELEASE_S = 0.25
FOLLOW_THROUGH_S = 0.3
RECOIL_G = 3.0
# Measurements whose usual range a model records, so that drift from it can be noticed.
WATCHED = {
    "hold_radius_deg": "Hold radius (deg)",
    "trace_length_deg": "Trace in the last second (deg)",
    "trigger_deg": "Trigger movement (deg)",
}


class Impact(BaseModel):
    x_mm: float | None
    y_mm: float | None
    score: float
    shot_angle_deg: float
    good: bool


class Shot(BaseModel):
    """A value is None where it cannot be given, and `reason` says why."""

    fired_s: float
    series: int = 1
    sighter: bool = False
    p_good_before: float | None = None
    p_good_after: float | None = None
    warned: bool | None = None
    expected_shot_angle_deg: float | None = None
    expected_score: float | None = None
    score_interval: tuple[float, float] | None = None
    trigger_error: bool | None = None
    trigger_deg: float | None = None
    movement_error: bool | None = None
    movement_deg: float | None = None
    steadiness_percent: float | None = None
    hold_radius_deg: float | None = None
    trace_length_deg: float | None = None
    release_speed_dps: float | None = None
    release_shift_deg: float | None = None
    follow_through_deg: float | None = None
    recoil: bool | None = None
    impact: Impact | None = None
    reason: str | None = None


class Coach:
    """Judges one kind of motion, with the model if that is within its domain."""

    def __init__(
        self,
        discipline: Discipline,
        model: Model | None,
        sensor: Sensor,
        rate_hz: float,
        simulated: bool,
        warn: bool | None,
    ) -> None:
        self.discipline = discipline
        self.objection = objection(model, discipline, sensor, rate_hz, simulated)
        self.model = None if self.objection else model
        self.forecaster = Forecaster(self.model) if self.model else None
        warning = self.forecaster.settings.warning if self.forecaster else None
        is_on = warning and (warning.has_skill if warn is None else warn)
        # None while the warning is off.
        self.threshold = warning.threshold if warning and is_on else None
        self.lacks_skill = bool(warning and not warning.has_skill)

    def judge(self, cut: CutShot) -> Shot:
        values: dict[str, Any] = {"reason": self.objection}
        if cut.before is None or cut.after is None:
            values["reason"] = cut.fault or "There is too little unbroken motion before this shot."
        if cut.before is not None:
            values["movement_deg"] = movement_deg(cut.before)
            values["movement_error"] = values["movement_deg"] > self.discipline.movement_deg
        if cut.window is not None:
            values |= measure(cut.window, cut.fired_s, self.discipline)
        if self.forecaster and not cut.fault:
            values |= self._predict(self.forecaster, cut)
        rounded: dict[str, Any] = {
            name: round(value, 5) if isinstance(value, float) else value
            for name, value in values.items()
        }
        return Shot(fired_s=round(cut.fired_s, 6), **rounded)

    def _predict(self, forecaster: Forecaster, cut: CutShot) -> dict[str, Any]:
        values: dict[str, Any] = {}
        if cut.before is not None:
            values["p_good_before"] = float(forecaster.p_good("before", cut.before[None])[0])
        if self.threshold is not None:
            lowest = forecaster.p_good("before", cut.ticks).min() if len(cut.ticks) else 1
            values["warned"] = bool(lowest < self.threshold)
        if cut.after is not None:
            discipline = self.discipline
            values["p_good_after"] = float(forecaster.p_good("after", cut.after[None])[0])
            miss_deg = np.minimum(forecaster.miss(cut.after[None])[:, 0] * discipline.good_deg, 45)
            values["expected_shot_angle_deg"] = float(2 * miss_deg[0])
            if discipline.distance_m is not None:
                mean_mm, nearest_mm, farthest_mm = discipline.to_mm(miss_deg)
                values["expected_score"] = round(float(discipline.mean_score(mean_mm)), 2)
                values["score_interval"] = tuple(discipline.score([farthest_mm, nearest_mm]))
        return values


def movement_deg(before: np.ndarray) -> float:
    """The paper's measure of hand movement."""
    return float(before[features.PAPER_NAMES.index("StdAx")])


def measure(window: Window, fired_s: float, discipline: Discipline) -> dict[str, Any]:
    """Those of a shot's model-free measurements that its window is long enough for."""
    values: dict[str, Any] = {}
    is_imu = window.motion.sensor == "IMU"
    end_s = fired_s - RECOIL_GUARD_S * is_imu
    if (pull := _path(window, fired_s - TRIGGER_FROM_S, fired_s - TRIGGER_TO_S, 250)) is not None:
        range_deg = float(np.ptp(pull, axis=1).max())  # the paper's R, of pitch or of yaw
        values |= {"trigger_deg": range_deg, "trigger_error": range_deg > discipline.trigger_deg}
    if (hold := _path(window, end_s - 1, end_s)) is not None:
        away_deg = np.hypot(*(hold - hold.mean(axis=1, keepdims=True)))
        values["steadiness_percent"] = float(100 * np.mean(away_deg <= discipline.good_deg))
        values["hold_radius_deg"] = float(away_deg.mean())
        values["trace_length_deg"] = _length(hold)
    if (release := _path(window, end_s - RELEASE_S, end_s)) is not None:
        values["release_speed_dps"] = _length(release) / RELEASE_S
        values["release_shift_deg"] = _length(release[:, [0, -1]])
    if (follow := _path(window, end_s, end_s + FOLLOW_THROUGH_S)) is not None:
        values["follow_through_deg"] = float(np.hypot(*(follow - follow[:, :1])).mean())
        if is_imu:
            acc_g = window.motion.between(fired_s - 0.05, fired_s + 0.1).acc_g
            values["recoil"] = bool(np.ptp(acc_g, axis=0).max() > RECOIL_G)
    return values


def _path(
    window: Window, start_s: float, end_s: float, rate_hz: int = features.GRID_HZ
) -> np.ndarray | None:
    """On an even grid, so that a path's length does not depend on the sensor's rate."""
    time_s = window.motion.time_s
    if time_s[0] > start_s + 0.02 or time_s[-1] < end_s - 0.02:
        return None
    return window.aim_deg(np.linspace(start_s, end_s, round((end_s - start_s) * rate_hz) + 1))


def _length(path: np.ndarray) -> float:
    return float(np.hypot(*np.diff(path, axis=1)).sum())
