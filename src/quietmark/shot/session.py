"""One shooter's run of shots, cut into windows. Training, files and live streams all use it."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from quietmark.shot import features
from quietmark.shot.bias import GyroBias
from quietmark.shot.disciplines import Discipline
from quietmark.shot.features import Habit
from quietmark.shot.motion import EPSILON_S, Motion, Window, cut_window, is_level, spread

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
# How far back from a shot anything here reads.
HISTORY_S = REACTION_S + HOLD_TICKS / TICKS_PER_S + features.HOLD_S + 0.1


@dataclass(frozen=True)
class CutShot:
    """Each part is None where the recording has too little motion for it."""

    fired_s: float
    window: Window | None
    before: np.ndarray | None
    after: np.ndarray | None
    ticks: list[np.ndarray]  # the features at each tick at which the shooter was aiming


def tick_at(time_s: float) -> int:
    """The last tick by this time."""
    return math.floor((time_s + EPSILON_S) * TICKS_PER_S)


class Session:
    """Give `bias` the motion as it comes, and ask about times in their order."""

    def __init__(self, discipline: Discipline) -> None:
        self.discipline = discipline
        self.bias = GyroBias()
        self._last_fired_s = -math.inf
        self._befores: deque[np.ndarray] = deque(maxlen=HABIT_SHOTS)
        self._afters: deque[np.ndarray] = deque(maxlen=HABIT_SHOTS)
        self._habit_before = self._habit_after = Habit.of([])
        # A live shot finds its hold's ticks here, and need not work them all out in one packet.
        self._ticks: dict[int, np.ndarray | None] = {}

    def aiming(self, motion: Motion, tick: int) -> np.ndarray | None:
        """The features for a shot 200 ms after this tick; None unless the shooter is aiming."""
        if tick not in self._ticks:
            if len(self._ticks) >= 2 * HOLD_TICKS:
                del self._ticks[min(self._ticks)]
            self._ticks[tick] = self._aiming(motion, tick / TICKS_PER_S)
        return self._ticks[tick]

    def _aiming(self, motion: Motion, time_s: float) -> np.ndarray | None:
        if time_s < self._last_fired_s + QUIET_AFTER_SHOT_S:
            return None
        window = self._up_to(motion, time_s - 2 * EPSILON_S, self.bias.at(time_s))
        if window is None or window.duration_s < SETTLED_S:
            return None
        if motion.sensor == "IMU":
            recent = window.motion.between(time_s - 0.5, time_s)
            is_resting = spread(recent.rate_dps) < self.discipline.resting_dps
            if is_resting or not is_level(recent.acc_g):
                return None
        vector, held_s = features.describe(window, self.discipline, self._habit_before)
        return vector if held_s >= SETTLED_S else None

    def cut(self, motion: Motion, fired_s: float, with_ticks: bool) -> CutShot:
        """Cut the next shot, and remember it."""
        warned_s = fired_s - REACTION_S
        last_tick = tick_at(warned_s)
        ticks = range(last_tick - HOLD_TICKS + 1, last_tick + 1) if with_ticks else ()
        aimed = [vector for tick in ticks if (vector := self.aiming(motion, tick)) is not None]

        bias_dps = self.bias.at(warned_s)
        end_s = fired_s - (RECOIL_GUARD_S if motion.sensor == "IMU" else 0)
        before, after = (
            features.describe(window, self.discipline, habit)[0] if window else None
            for window, habit in (
                (self._up_to(motion, warned_s - 2 * EPSILON_S, bias_dps), self._habit_before),
                (self._up_to(motion, end_s, bias_dps), self._habit_after),
            )
        )
        window = cut_window(motion, fired_s - BEFORE_S, fired_s, fired_s + AFTER_S, bias_dps)

        self._last_fired_s = fired_s
        self._ticks.clear()
        self.bias.forget(warned_s, fired_s + AFTER_S)
        if before is not None:
            self._befores.append(before)
            self._habit_before = Habit.of(self._befores)
        if after is not None:
            self._afters.append(after)
            self._habit_after = Habit.of(self._afters)
        return CutShot(fired_s, window, before, after, aimed)

    @staticmethod
    def _up_to(motion: Motion, end_s: float, bias_dps: np.ndarray) -> Window | None:
        window = cut_window(motion, end_s - features.HOLD_S - 0.02, end_s, end_s, bias_dps)
        return window if window and window.duration_s >= features.SHORTEST_S else None


def cut_shots(
    motion: Motion, fired_s: np.ndarray, discipline: Discipline, with_ticks: bool
) -> list[CutShot]:
    session = Session(discipline)
    session.bias.add(motion)
    return [session.cut(motion, float(time_s), with_ticks) for time_s in fired_s]
