"""Judges one shooter's shots in their order, for a file and a stream alike."""

import statistics
from collections import deque
from typing import Any

import numpy as np

from quietmark.core.model import Model
from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.causes import FEWEST_FOR_STANDARD, best_score, with_cause
from quietmark.shot.measuring.cutting import HABIT_SHOTS, CutShot, last_clean_s
from quietmark.shot.measuring.landing import LandingEstimator, departure_of
from quietmark.shot.measuring.measurements import IN_MM, measure, movement_deg
from quietmark.shot.measuring.motion import Sensor
from quietmark.shot.measuring.prediction import Forecaster, objection
from quietmark.shot.measuring.shot import Shot

# Where a discipline has no limit for a rule, it is this many times the shooter's own median.
OWN_LIMIT_OVER_MEDIAN = 2.0


class Rule:
    """One of the paper's two: a measurement above its limit is an error."""

    def __init__(self, limit_deg: float | None) -> None:
        self._limit_deg = limit_deg
        self._earlier_deg: deque[float] = deque(maxlen=HABIT_SHOTS)

    def is_broken_by(self, value_deg: float | None) -> bool | None:
        """None without a value, and until the shooter's own shots give a limit."""
        if value_deg is None:
            return None
        limit_deg = self._limit_deg
        if limit_deg is None and len(self._earlier_deg) >= FEWEST_FOR_STANDARD:
            limit_deg = OWN_LIMIT_OVER_MEDIAN * statistics.median(self._earlier_deg)
        self._earlier_deg.append(value_deg)
        return None if limit_deg is None else value_deg > limit_deg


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
        self._movement, self._trigger = Rule(discipline.movement_deg), Rule(discipline.trigger_deg)
        self._landings = LandingEstimator(discipline)
        self._count, self._last_fired_s = 0, np.nan

    def judge(self, cut: CutShot) -> Shot:
        """The next shot, from its motion alone."""
        values: dict[str, Any] = {"reason": self.objection, "aiming_s": cut.aiming_s}
        if cut.before is None or cut.after is None:
            values["reason"] = cut.fault or "There is too little unbroken motion before this shot."
        if self._count:
            values["since_last_s"] = round(cut.fired_s - self._last_fired_s, 2)
        self._count, self._last_fired_s = self._count + 1, cut.fired_s
        values |= self._measure(cut)
        if self.forecaster and not cut.fault:
            values |= self._predict(self.forecaster, cut)
        rounded: dict[str, Any] = {
            name: round(value, 5) if isinstance(value, float) else value
            for name, value in values.items()
        }
        shot = Shot(fired_s=round(cut.fired_s, 6), number=self._count, **rounded)
        return with_cause(shot, self.discipline, best_score([], self.discipline))

    def _measure(self, cut: CutShot) -> dict[str, Any]:
        discipline = self.discipline
        values: dict[str, Any] = {}
        if cut.before is not None:
            values["movement_deg"] = movement_deg(cut.before)
        if cut.window is not None:
            values |= measure(cut.window, cut.fired_s, discipline)
            end_s = last_clean_s(cut.fired_s, cut.window.motion.sensor)
            if departure := departure_of(cut.window, end_s, discipline.lead_s):
                values["landing"] = self._landings.add(departure)
        values["movement_error"] = self._movement.is_broken_by(values.get("movement_deg"))
        values["trigger_error"] = self._trigger.is_broken_by(values.get("trigger_deg"))
        if (mm_per_deg := discipline.mm_per_deg) is not None:
            for angle in IN_MM.keys() & values.keys():
                values[IN_MM[angle]] = round(values[angle] * mm_per_deg, 2)
        return values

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
