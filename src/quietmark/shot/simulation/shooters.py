"""Seeded pistol series, as a gun-mounted IMU records them. Impacts follow from the barrel."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from quietmark.core.recording import Draft
from quietmark.core.settings import Strict
from quietmark.readers.signals import IMU_COLUMNS
from quietmark.readers.tables.table import write_table
from quietmark.shot.disciplines import load_discipline

RATE_HZ = 250
DISTANCES_M = (6.0, 10.0, 15.0)
# From the shoulder to the sensor, over the acceleration of gravity.
_ARM_S2 = 0.5 / 9.81
# Some gyroscopes give lone false samples, as one of the real dry-fire recordings does.
_SHARE_WITH_SPIKES, _SPIKES_PER_S, _SPIKE_DPS = 0.2, 0.3, 570.0


class SimulateSettings(Strict):
    athletes: int = Field(ge=1)
    series_per_athlete: int = Field(ge=1)


@dataclass(frozen=True)
class Shooter:
    sway_deg: float
    tremor_deg: float
    snatch_chance: float
    snatch_deg: float
    aiming_deg: float  # the scatter of the sight picture, and the usual size of its bias
    bias_deg: tuple[float, float] = (0, 0)


# Set so that each group's mean shot angle is near that of the paper's Table 2.
SKILLS = {
    "beginner": Shooter(0.37, 0.018, 0.25, 1.20, 0.14),
    "intermediate": Shooter(0.28, 0.015, 0.14, 0.80, 0.11),
    "experienced": Shooter(0.285, 0.014, 0.11, 0.72, 0.11),
    "professional": Shooter(0.175, 0.012, 0.06, 0.70, 0.07),
    "sport": Shooter(0.067, 0.010, 0.01, 0.25, 0.028),
}
# Half of the paper's shots must be beginners', going by its overall mean.
_ROTA = ("beginner", "professional", "intermediate", "beginner", "sport", "experienced", "beginner")


def simulate(scratch: Path, settings: SimulateSettings, seed: int) -> Iterator[tuple[str, Draft]]:
    for athlete in range(settings.athletes):
        rng = np.random.default_rng([seed, athlete])
        skill = _ROTA[athlete % len(_ROTA)]
        shooter = draw_shooter(rng, skill)
        for number in range(settings.series_per_athlete):
            distance_m = DISTANCES_M[(athlete + number) % len(DISTANCES_M)]
            motion, impacts = simulate_series(rng, shooter, distance_m, dry=rng.random() < 0.2)
            path = scratch / f"{skill}-{athlete + 1}-series-{number + 1}-{distance_m:g}m.csv"
            write_table(path, motion, simulated=True, decimals=3)
            details = {"distance_m": distance_m}
            draft = Draft("imu", "pistol", [path], True, {"impacts": impacts}, details)
            yield f"{skill}-{athlete + 1}", draft


def draw_shooter(rng: np.random.Generator, skill: str) -> Shooter:
    usual = SKILLS[skill]
    sway, tremor, chance, snatch = rng.lognormal(0, [0.2, 0.3, 0.4, 0.2])
    return Shooter(
        usual.sway_deg * sway,
        usual.tremor_deg * tremor,
        usual.snatch_chance * chance,
        usual.snatch_deg * snatch,
        usual.aiming_deg,
        tuple(rng.normal(0, usual.aiming_deg, 2)),
    )


def simulate_series(
    rng: np.random.Generator,
    shooter: Shooter,
    distance_m: float = 10,
    dry: bool = False,
    shots: int = 5,
    rate_hz: float = RATE_HZ,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The IMU's table, and the impacts with their true firing times."""
    fired_s, knots_s, lowered, knocks_s, rest_s = _timetable(rng, shots)
    time_s = np.arange(round(knots_s[-1] * rate_hz)) / rate_hz
    in_hand = _ease((time_s - rest_s) / 0.4)
    # Angles about x (pitch), y (roll) and z (yaw, to the left).
    angle_deg = _hold(rng, shooter, time_s, fired_s) * in_hand[:, None]
    posture = _ease(np.interp(time_s, knots_s, lowered))
    angle_deg += posture[:, None] * rng.uniform([-55, -8, -8], [-38, 8, 8])
    for shot_s in fired_s:
        angle_deg += _trigger_pull(rng, shooter, time_s - shot_s)

    aim_deg = np.column_stack(
        [-np.interp(fired_s, time_s, angle_deg[:, 2]), np.interp(fired_s, time_s, angle_deg[:, 0])]
    )
    aim_deg += rng.normal(shooter.bias_deg, shooter.aiming_deg, (shots, 2))
    x_mm, y_mm = load_discipline("pistol", distance_m).to_mm(aim_deg).T
    impacts = pd.DataFrame({"fired_s": fired_s.round(4), "x_mm": x_mm, "y_mm": y_mm})

    acc_g = _felt_g(angle_deg, rate_hz)
    for shot_s in fired_s:
        acc_g += _shock_g(rng, time_s - shot_s, rng.uniform(*(0.6, 2) if dry else (12, 30)))
        if not dry:
            since = np.maximum(time_s - shot_s, 0) / rng.uniform(0.06, 0.1)
            flip_deg = rng.uniform([9, -2, -2], [20, 2, 2])
            angle_deg += (since * np.exp(1 - since))[:, None] * flip_deg
    for knock_s in knocks_s:
        acc_g += _shock_g(rng, time_s - knock_s, rng.uniform(0.5, 4))

    # A generator of their own, so that the shots are the same with and without the troubles.
    (troubles,) = rng.spawn(1)
    for shot_s in fired_s[:-1]:
        acc_g += _handling_g(troubles, time_s - shot_s - troubles.uniform(0.9, 1.2), dry)

    gyro_dps = np.diff(angle_deg, axis=0, prepend=angle_deg[:1]) * rate_hz
    gyro_dps += rng.normal(rng.uniform(-0.5, 0.5, 3), rng.uniform(0.04, 0.11), gyro_dps.shape)
    acc_g += rng.normal(rng.normal(0, 0.015, 3), rng.uniform(0.002, 0.006), acc_g.shape)
    if troubles.random() < _SHARE_WITH_SPIKES:
        is_calm = np.abs(time_s[:, None] - fired_s - 0.1).min(axis=1) > 0.12
        is_spike = is_calm & (troubles.random(len(time_s)) < _SPIKES_PER_S / rate_hz)
        gyro_dps[is_spike, troubles.integers(3)] += _SPIKE_DPS
    samples = np.column_stack([time_s, gyro_dps.clip(-2000, 2000), acc_g.clip(-16, 16)])
    return pd.DataFrame(samples, columns=IMU_COLUMNS), impacts.round({"x_mm": 1, "y_mm": 1})


def _timetable(
    rng: np.random.Generator, shots: int
) -> tuple[np.ndarray, list[float], list[float], list[float], float]:
    """Firing times; when the gun is lowered (1) or up (0); knocks; the end of the rest."""
    rest_s = rng.uniform(1.5, 3) if rng.random() < 0.7 else -1.0
    now_s = max(rest_s, 0) + 0.6
    fired_s, knots, knocks_s = [], [(0.0, 1.0)], [now_s - 0.2]
    for shot in range(shots):
        if knots[-1][1]:
            knots.append((now_s, 1))
            now_s += rng.uniform(1.0, 1.6)
            knots.append((now_s, 0))
        now_s += rng.uniform(3.0, 6.5)
        fired_s.append(now_s)
        now_s += rng.uniform(0.7, 1.4)
        if shot == shots - 1 or rng.random() < 0.6:
            knots.append((now_s, 0))
            now_s += rng.uniform(0.8, 1.3)
            knots.append((now_s, 1))
            if rng.random() < 0.3:  # the slide is racked
                knocks_s.append(now_s + rng.uniform(-0.2, 0.3))
            now_s += rng.uniform(0.5, 1.5)
    knots_s, lowered = zip(*knots, (now_s, 1.0), strict=True)
    return np.array(fired_s), list(knots_s), list(lowered), knocks_s, rest_s


def _hold(
    rng: np.random.Generator, shooter: Shooter, time_s: np.ndarray, fired_s: np.ndarray
) -> np.ndarray:
    """Sway and tremor, calmer in some holds than in others."""
    frequency_hz = np.fft.rfftfreq(len(time_s), time_s[1])

    def noise(gain: np.ndarray) -> np.ndarray:
        spectrum = rng.normal(size=(len(gain), 3, 2)) @ [1, 1j] * gain[:, None]
        signal = np.fft.irfft(spectrum, len(time_s), axis=0)
        return signal / signal.std(axis=0)

    corner_hz, tremor_hz = rng.uniform([0.6, 7], [1.1, 11])
    sway = noise(frequency_hz / (frequency_hz + 0.2) / (1 + (frequency_hz / corner_hz) ** 2.5))
    tremor = noise(np.exp(-(((frequency_hz - tremor_hz) / 1.5) ** 2)))
    levels = np.exp(rng.uniform(-1.1, 0.7, len(fired_s)))
    holds_s = np.column_stack([np.r_[0, fired_s[:-1] + 1.5], fired_s + 0.3])
    unrest = np.interp(time_s, holds_s.ravel(), levels.repeat(2))
    return sway * shooter.sway_deg * unrest[:, None] + tremor * shooter.tremor_deg


def _trigger_pull(rng: np.random.Generator, shooter: Shooter, since_s: np.ndarray) -> np.ndarray:
    """Every pull moves the gun a little. A snatch throws it low and to the left."""
    is_snatch = rng.random() < shooter.snatch_chance
    size_deg = shooter.snatch_deg * rng.lognormal(0, 0.5) * (1 if is_snatch else 0.06)
    heading, lead_s = rng.normal(-0.6, 0.6), rng.uniform(0.11, 0.17)
    shape = _ease(since_s / lead_s + 1) - _ease((since_s - 0.1) / 0.5)
    return shape[:, None] * size_deg * np.array([-np.cos(heading), 0, -np.sin(heading)])


def _felt_g(angle_deg: np.ndarray, rate_hz: float) -> np.ndarray:
    """Gravity, and the swing of the arm. Tremor turns the wrist, so it swings the sensor less."""
    pitch, roll, _ = np.radians(angle_deg).T
    gravity_g = [-np.cos(pitch) * np.sin(roll), np.sin(pitch), np.cos(pitch) * np.cos(roll)]
    lag = round(0.1 * rate_hz)
    padded = np.pad(np.radians(angle_deg), ((2 * lag, 0), (0, 0)), mode="edge")
    swing = (padded[2 * lag :] - 2 * padded[lag:-lag] + padded[: -2 * lag]) * (rate_hz / lag) ** 2
    return np.column_stack(gravity_g) + _ARM_S2 * swing[:, ::-1] * [-1, 0, 1]


def _handling_g(rng: np.random.Generator, since_s: np.ndarray, dry: bool) -> np.ndarray:
    """Between shots, often with the gun still level: racking in dry fire, or else loading."""
    slam_s = rng.uniform(0.25, 0.5)
    if dry:  # the slide rattles back, and is let go
        handling_g = _shock_g(rng, since_s - slam_s, rng.uniform(10, 16))
        is_pulled = (since_s > 0) & (since_s < slam_s)
        handling_g[is_pulled] += rng.normal(0, rng.uniform(0.04, 0.1), (is_pulled.sum(), 3))
        return handling_g
    if rng.random() < 0.2:  # a magazine touches its well, and is driven home
        touch_g = _shock_g(rng, since_s, rng.uniform(0.6, 1))
        return touch_g + _shock_g(rng, since_s - slam_s, rng.uniform(10, 16))
    return np.zeros((len(since_s), 3))


def _shock_g(rng: np.random.Generator, since_s: np.ndarray, size_g: float) -> np.ndarray:
    """A blow along the barrel that rings in the frame."""
    shock_g = np.zeros((len(since_s), 3))
    during = (since_s > 0) & (since_s < 0.15)
    age_s = since_s[during, None]
    ringing = np.cos(2 * np.pi * rng.uniform(40, 110, 3) * age_s + [1.0, 0.0, 2.0])
    shock_g[during] = size_g * np.exp(-age_s / rng.uniform(0.01, 0.02)) * ringing * [0.4, -1, 0.6]
    return shock_g


def _ease(progress: np.ndarray) -> np.ndarray:
    """From 0 to 1 with the least jerk."""
    part = progress.clip(0, 1)
    return part**3 * (10 - 15 * part + 6 * part**2)
