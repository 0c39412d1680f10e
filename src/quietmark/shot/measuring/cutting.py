"""One shooter's run of shots, cut into windows. Training, files and live streams all use it."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring import features
from quietmark.shot.measuring.features import Habit
from quietmark.shot.measuring.gyro_bias import GyroBias
from quietmark.shot.measuring.gyro_checks import FROZE, fault_in, has_thawed
from quietmark.shot.measuring.motion import EPSILON_S, Motion, Sensor, points_level
from quietmark.shot.measuring.spikes import without_spikes
from quietmark.shot.measuring.windows import Holds, Window, cut_holds, cut_window

BEFORE_S, AFTER_S = 3.0, 1.0
# What a shooter needs to react to a warning.
REACTION_S = 0.2
# An IMU's firing time may be this late, and no recoil may reach a model.
RECOIL_GUARD_S = 0.008
HABIT_SHOTS = 60

# The warning is decided at each tick of the recording's clock, once the aim has settled.
TICKS_PER_S = 10
SETTLED_S = 2.0
QUIET_AFTER_SHOT_S = 3.0
# The ticks before a shot that count as its hold.
HOLD_TICKS = 50
# How far back from a shot anything here reads, and so the longest aiming time that can be told.
HISTORY_S = 30.0
# A gun is aiming once it points this near to where it will fire.
RAISED_WITHIN_DEG = 5.0
# A barrel that is this far from its mean place over the last second is on no target.
WIDEST_HOLD_DEG = 2.0
NO_HOLD = "The gun was swinging before this shot, so it is no precision hold and is not measured."
_NO_TICKS = np.empty((0, features.COUNT))


@dataclass(frozen=True)
class CutShot:
    """Each part is None where the recording has too little motion for it."""

    fired_s: float
    window: Window | None
    before: np.ndarray | None
    after: np.ndarray | None
    ticks: np.ndarray  # the features at each tick at which the shooter was aiming
    fault: str | None = None  # why the sensor cannot be believed here
    aiming_s: float | None = None
    approach: Window | None = None  # from the start of the aim until after the shot


def last_clean_s(fired_s: float, sensor: Sensor) -> float:
    """The last moment that is sure to show no recoil."""
    return fired_s - RECOIL_GUARD_S if sensor == "IMU" else fired_s


def tick_at(time_s: float) -> int:
    """The last tick by this time."""
    return math.floor((time_s + EPSILON_S) * TICKS_PER_S)


class ShotCutter:
    """Give `bias` the motion as it comes, and ask about times in their order."""

    def __init__(self, discipline: Discipline) -> None:
        self.discipline = discipline
        self.bias = GyroBias()
        self._last_fired_s = -math.inf
        self._befores: deque[np.ndarray] = deque(maxlen=HABIT_SHOTS)
        self._afters: deque[np.ndarray] = deque(maxlen=HABIT_SHOTS)
        self._habit_before = self._habit_after = Habit.of([])

    def aiming(self, motion: Motion, ticks: Iterable[int]) -> np.ndarray:
        """For each tick at which the shooter is aiming, the features of a shot 200 ms later."""
        quiet_until_s = self._last_fired_s + QUIET_AFTER_SHOT_S
        times_s = [tick / TICKS_PER_S for tick in ticks if tick / TICKS_PER_S >= quiet_until_s]
        if not times_s:
            return _NO_TICKS
        time_s, bias_dps = np.array(times_s), np.array([self.bias.at(each) for each in times_s])
        # With a sample more on each side, by which a spike at either end is told.
        motion = without_spikes(motion.between(time_s[0] - features.HOLD_S - 0.2, time_s[-1] + 0.2))
        found, holds = _up_to(motion, time_s - 2 * EPSILON_S, bias_dps, SETTLED_S)
        if holds is None or not (is_raised := self._is_raised(holds, time_s[found])).any():
            return _NO_TICKS
        own, held_s = features.describe(holds, self.discipline)
        return self._habit_before.added_to(own[is_raised & (held_s >= SETTLED_S)])

    def _is_raised(self, holds: Holds, time_s: np.ndarray) -> np.ndarray:
        """An aim trace shows the gun only while it is."""
        if holds.motion.sensor != "IMU":
            return np.ones(len(time_s), dtype=bool)
        mean, variance = holds.since(time_s - 0.5 - EPSILON_S).mean_and_variance()
        is_in_hand = variance[:, :3].sum(axis=1) >= self.discipline.resting_dps**2
        return is_in_hand & points_level(mean[:, 3:])

    def cut(self, motion: Motion, fired_s: float, with_ticks: bool) -> CutShot:
        """Cut the next shot, and remember it."""
        warned_s = fired_s - REACTION_S
        bias_dps = self.bias.at(warned_s)
        since_s = max(fired_s - HISTORY_S, min(self._last_fired_s, fired_s - BEFORE_S - 0.1))
        motion = without_spikes(motion.between(since_s - 0.1, fired_s + AFTER_S))
        if fault := fault_in(motion.between(fired_s - 1, fired_s - 0.02), self.discipline):
            return self._unheld(motion, fired_s, fault)
        window = cut_window(motion, fired_s - BEFORE_S, fired_s, fired_s + AFTER_S, bias_dps)
        if window and _is_swinging(window, fired_s):
            return self._unheld(motion, fired_s, NO_HOLD)
        approach = cut_window(motion, since_s, fired_s, fired_s + AFTER_S, bias_dps)
        aiming_s = _aiming_s(approach, fired_s, self._last_fired_s) if approach else None

        last_tick = tick_at(warned_s)
        ticks = range(last_tick - HOLD_TICKS + 1, last_tick + 1) if with_ticks else ()
        aimed = self.aiming(motion, ticks)

        end_s = np.array([warned_s - 2 * EPSILON_S, last_clean_s(fired_s, motion.sensor)])
        found, holds = _up_to(motion, end_s, np.array([bias_dps] * 2), features.SHORTEST_S)
        own = features.describe(holds, self.discipline)[0] if holds else _NO_TICKS
        before = self._habit_before.added_to(own[:1])[0] if found[0] else None
        after = self._habit_after.added_to(own[-1:])[0] if found[1] else None

        self._last_fired_s = fired_s
        self.bias.forget(warned_s, fired_s + AFTER_S)
        if before is not None:
            self._befores.append(before)
            self._habit_before = Habit.of(self._befores)
        if after is not None:
            self._afters.append(after)
            self._habit_after = Habit.of(self._afters)
        return CutShot(fired_s, window, before, after, aimed, None, aiming_s, approach)

    def _unheld(self, motion: Motion, fired_s: float, fault: str) -> CutShot:
        self._last_fired_s, window = fired_s, None
        start_s, bias_dps = fired_s - REACTION_S, self.bias.at(fired_s - REACTION_S)
        if fault == FROZE and has_thawed(motion.between(start_s, fired_s - RECOIL_GUARD_S)):
            window = cut_window(motion, start_s, fired_s, fired_s, bias_dps)
        return CutShot(fired_s, window, None, None, _NO_TICKS, fault)


def _is_swinging(window: Window, fired_s: float) -> bool:
    """An aim trace is on the target by its nature."""
    if window.motion.sensor != "IMU":
        return False
    places = window.points_deg(fired_s - RECOIL_GUARD_S - np.linspace(0, 1, 51))
    return bool(np.abs(places - places.mean()).mean() > WIDEST_HOLD_DEG)


def _aiming_s(approach: Window, fired_s: float, last_fired_s: float) -> float | None:
    """Since the gun came up, the trace began, or the shot before; None if longer than is read."""
    time_s = approach.motion.between(last_fired_s, fired_s - REACTION_S).time_s  # before any snatch
    if not len(time_s):
        return None
    places = approach.points_deg(time_s)
    is_away = np.abs(places - places[-1]) > RAISED_WITHIN_DEG
    aiming_s = fired_s - float(time_s[is_away][-1] if is_away.any() else time_s[0])
    return round(aiming_s, 1) if aiming_s < HISTORY_S - 0.1 else None


def _up_to(
    motion: Motion, end_s: np.ndarray, bias_dps: np.ndarray, shortest_s: float
) -> tuple[np.ndarray, Holds | None]:
    return cut_holds(motion, end_s, bias_dps, shortest_s, features.HOLD_S + 0.02)


def cut_shots(
    motion: Motion, fired_s: np.ndarray, discipline: Discipline, with_ticks: bool
) -> list[CutShot]:
    session = ShotCutter(discipline)
    session.bias.add(motion)
    return [session.cut(motion, float(time_s), with_ticks) for time_s in fired_s]
