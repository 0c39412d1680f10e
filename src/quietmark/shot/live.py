"""Feedback from a live IMU. How the stream is cut into packets changes no event."""

from collections import deque
from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from quietmark.core.model import Model
from quietmark.errors import Refusal
from quietmark.shot.disciplines import known_disciplines, load_discipline
from quietmark.shot.measuring.cutting import (
    AFTER_S,
    HISTORY_S,
    TICKS_PER_S,
    ShotCutter,
    cut_shots,
    tick_at,
)
from quietmark.shot.measuring.feedback import Coach
from quietmark.shot.measuring.firing_times import imu_firing_times
from quietmark.shot.measuring.gyro_bias import BLOCK_S, block_of
from quietmark.shot.measuring.motion import (
    EPSILON_S,
    Motion,
    check_rate,
    imu_motion,
    mounting_matrix,
)
from quietmark.shot.measuring.prediction import choose_model
from quietmark.shot.measuring.shocks import Shock, is_handling, shocks_out_of_holds
from quietmark.shot.measuring.shot import Shot

_KEPT_S = HISTORY_S + AFTER_S + 1


class Aiming(BaseModel):
    """Ten times a second while the shooter aims: the chance for a shot 200 ms from now."""

    kind: Literal["aiming"] = "aiming"
    time_s: float
    p_good: float
    warning: bool


class Fired(BaseModel):
    """A second after a shot: the same feedback as from a file."""

    kind: Literal["shot"] = "shot"
    time_s: float
    shot: Shot


class Tilted(BaseModel):
    """A shock like a shot's while the gun was not level: a knock, or a wrong mounting."""

    kind: Literal["tilted"] = "tilted"
    time_s: float


Event = Aiming | Fired | Tilted


class Lane:
    """One shooter's stream. `coach.objection` says why there are no predictions, if so."""

    def __init__(
        self,
        rate_hz: float,
        models: Mapping[str, Model],
        discipline: str = "pistol",
        distance_m: float | None = None,
        mounting: str | None = None,
        simulated: bool = False,
        warn: bool | None = None,
    ) -> None:
        check_rate(rate_hz)
        limits = load_discipline(discipline, distance_m, known_disciplines(models))
        self.coach = Coach(limits, choose_model(models, limits), "IMU", rate_hz, simulated, warn)
        self._session = ShotCutter(limits)
        self._mounting = mounting_matrix(mounting)
        self._most_samples = 2 * _KEPT_S * rate_hz
        self._buffer = _blank(0)
        self._end = 0
        self._latest_s = self._bias_from_s = -np.inf
        self._waiting: deque[Shock] = deque()

    @property
    def bias_dps(self) -> np.ndarray:
        """The gyroscope's bias as estimated now, in the gun's frame."""
        return self._session.bias.at(self._latest_s) if self._end else np.zeros(3)

    def push(self, time_s: ArrayLike, gyro_dps: ArrayLike, acc_g: ArrayLike) -> list[Event]:
        """Take n later samples, shaped (n,), (n, 3) and (n, 3), and return what they complete."""
        packet = _checked(time_s, gyro_dps, acc_g, self._mounting, self._latest_s)
        if not len(packet):
            return []
        previous_s, self._latest_s = self._latest_s, float(packet.time_s[-1])
        motion = self._append(packet)
        block_s = float(block_of(self._latest_s)) * BLOCK_S
        if block_s > self._bias_from_s:
            self._session.bias.add(motion.between(self._bias_from_s, block_s - 2 * EPSILON_S))
            self._bias_from_s = block_s

        events: list[Event] = []
        for shock in shocks_out_of_holds(motion, self.coach.discipline, len(motion) - len(packet)):
            if shock.level:
                self._waiting.append(shock)
            else:
                events.append(Tilted(time_s=shock.seen_s))
        for tick in self._new_ticks(previous_s, packet.time_s):
            events += self._finish_shots(motion, tick / TICKS_PER_S)
            events += self._decide(motion, tick)
        events += self._finish_shots(motion, self._latest_s)
        return sorted(events, key=lambda event: event.time_s)

    def close(self) -> list[Event]:
        """The shots of the stream's last second."""
        return self._finish_shots(self._buffer[: self._end], np.inf)

    def _new_ticks(self, previous_s: float, time_s: np.ndarray) -> list[int]:
        """The ticks that these samples follow; none from the middle of a gap."""
        done = tick_at(previous_s) if previous_s > -np.inf else -np.inf
        if not self.coach.forecaster or tick_at(time_s[-1]) == done:
            return []
        return [tick for tick in dict.fromkeys(map(tick_at, time_s.tolist())) if tick > done]

    def _decide(self, motion: Motion, tick: int) -> list[Event]:
        time_s, coach = tick / TICKS_PER_S, self.coach
        if self._waiting and self._waiting[0].seen_s < time_s - EPSILON_S:
            return []
        vectors = self._session.aiming(motion, [tick])
        if not len(vectors) or coach.forecaster is None:
            return []
        p_good = float(coach.forecaster.p_good("before", vectors)[0])
        warning = coach.threshold is not None and p_good < coach.threshold
        return [Aiming(time_s=time_s, p_good=round(p_good, 5), warning=warning)]

    def _finish_shots(self, motion: Motion, now_s: float) -> list[Event]:
        events: list[Event] = []
        while self._waiting and self._waiting[0].fired_s + AFTER_S <= now_s - EPSILON_S:
            if is_handling(motion, shock := self._waiting.popleft()):
                continue
            fired_s = shock.fired_s
            cut = self._session.cut(motion, fired_s, with_ticks=self.coach.threshold is not None)
            events.append(Fired(time_s=fired_s + AFTER_S, shot=self.coach.judge(cut)))
        return events

    def _append(self, packet: Motion) -> Motion:
        """The recent samples and the new. They move to a fresh buffer when this one is full."""
        if self._end + len(packet) > len(self._buffer):
            old = self._buffer[: self._end]
            kept = old.between(old.time_s[-1] - _KEPT_S, np.inf) if len(old) else old
            if len(kept) > self._most_samples:
                raise Refusal("The stream runs at over twice its stated rate. Give its true rate.")
            self._buffer = _blank(2 * len(kept) + len(packet) + 256)
            self._end = 0
            self._write(kept)
        self._write(packet)
        return self._buffer[: self._end]

    def _write(self, motion: Motion) -> None:
        rows = slice(self._end, self._end + len(motion))
        self._buffer.time_s[rows] = motion.time_s
        self._buffer.rate_dps[rows] = motion.rate_dps
        self._buffer.acc_g[rows] = motion.acc_g
        self._end = rows.stop


def judge_one(
    rate_hz: float,
    models: Mapping[str, Model],
    time_s: ArrayLike,
    gyro_dps: ArrayLike,
    acc_g: ArrayLike,
    fired_s: float | None = None,
    discipline: str = "pistol",
    distance_m: float | None = None,
    mounting: str | None = None,
    simulated: bool = False,
    warn: bool | None = None,
) -> tuple[Shot, Model | None]:
    """Feedback on one shot's samples, and the model behind it. `warned` is given on request."""
    check_rate(rate_hz)
    limits = load_discipline(discipline, distance_m, known_disciplines(models))
    coach = Coach(limits, choose_model(models, limits), "IMU", rate_hz, simulated, bool(warn))
    motion = _checked(time_s, gyro_dps, acc_g, mounting_matrix(mounting), -np.inf)
    if len(motion) < 2:
        raise Refusal("There are no samples. Send 3 s before the shot and 1 s after it.")
    if fired_s is not None and not motion.time_s[0] <= fired_s <= motion.time_s[-1]:
        raise Refusal("fired_s lies outside the samples. Give it on their clock.")
    given_s = None if fired_s is None else np.array([fired_s])
    found_s = imu_firing_times(motion, limits, mounting, given_s).fired_s
    if len(found_s) != 1:
        raise Refusal(f"The samples hold {len(found_s)} shots, not one. Give fired_s.")
    return coach.judge(cut_shots(motion, found_s, limits, bool(warn))[0]), coach.model


def _checked(
    time_s: ArrayLike, gyro_dps: ArrayLike, acc_g: ArrayLike, mounting: np.ndarray, after_s: float
) -> Motion:
    try:
        times, gyro, acc = (np.asarray(each, dtype=float) for each in (time_s, gyro_dps, acc_g))
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal("A packet must hold rows of numbers and nothing else.") from error
    if times.size == gyro.size == acc.size == 0:
        return _blank(0)
    if times.ndim != 1 or not gyro.shape == acc.shape == (len(times), 3):
        raise Refusal("A packet needs n times, and n rows of x, y, z for each sensor.")
    is_rising = times[0] > after_s and (times[1:] > times[:-1]).all()
    if not (is_rising and -1e10 < times[0] <= times[-1] < 1e10):
        raise Refusal("Times must be seconds that rise from each sample to the next.")
    return imu_motion(times, gyro, acc, mounting)


def _blank(size: int) -> Motion:
    return Motion(np.empty(size), np.empty((size, 3)), np.empty((size, 3)), "IMU")
