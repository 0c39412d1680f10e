"""Freshly simulated signals for pretraining. They belong to no athlete of any data set.

Each has its own viewing habits, montage and amplifier, drawn more widely than the archers' are.
"""

from dataclasses import dataclass

import numpy as np

from quietmark.quiet_eye.measuring.trace import TRACE_HZ, to_trace
from quietmark.quiet_eye.measuring.velocities import WINDOW
from quietmark.quiet_eye.simulation import physiology
from quietmark.quiet_eye.simulation.physiology import Rng, log_uniform

DURATION_S = 21.0


@dataclass(frozen=True)
class Practice:
    window: np.ndarray  # (WINDOW,) of trace
    movements: np.ndarray  # (n, 2): where each saccade or blink starts and ends, in samples


def practice_signal(rng: Rng) -> Practice:
    rate_hz = rng.choice([256, 256, 100, 1792 / DURATION_S])
    time_s = np.arange(round(DURATION_S * rate_hz)) / rate_hz
    eog, movements_s, usual_deg = _eyes(rng, time_s)
    eog += _noise(rng, time_s, rate_hz, usual_deg)
    if rng.random() < 0.35:
        eog = physiology.ac_coupled(eog, rate_hz, log_uniform(rng, 0.03, 0.6))
    window = to_trace(eog[:, None], rate_hz).values[0, :WINDOW] * rng.choice([-1, 1])
    if rng.random() < 0.1:
        first = rng.integers(WINDOW)
        window[first : first + int(log_uniform(rng, 6, 900))] = np.nan
    return Practice(window.astype(np.float32), movements_s * TRACE_HZ)


def _eyes(rng: Rng, time_s: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The eyes' own signal, its movements' (start, end), and its usual saccade's size."""
    spread_deg, pause_s = rng.uniform(6, 25), log_uniform(rng, 0.3, 1.3)
    pause_spread, slowness = rng.uniform(0.2, 0.9), rng.uniform(0.9, 1.6)
    corrected, small_share = rng.uniform(0.1, 1), rng.uniform(0, 0.3)
    # A Quiet Eye may wander by 1 to 3 degrees, and only a signal's larger saccades tell its gain.
    smallest_deg = float(np.clip(0.15 * spread_deg, 1.5, 3))
    is_vertical = rng.random() < 0.35
    blink_deg = rng.uniform(12, 50) if is_vertical else rng.uniform(-8, 8) * (rng.random() < 0.5)
    blink_share, nearby_share = rng.uniform(0, 0.3), rng.uniform(0, 0.25)
    eog = np.zeros(len(time_s))
    saccades: list[tuple[float, float, float]] = []
    movements_s = []
    now_s, gaze_deg = rng.uniform(0, pause_s), 0.0

    def saccade(size_deg: float) -> None:
        nonlocal now_s, gaze_deg
        duration_s = (
            float(physiology.saccade_duration_s(size_deg)) * slowness * rng.lognormal(0, 0.12)
        )
        saccades.append((now_s, now_s + duration_s, size_deg))
        if abs(size_deg) >= smallest_deg:
            movements_s.append((now_s, now_s + duration_s))
        now_s, gaze_deg = now_s + duration_s, gaze_deg + size_deg

    while now_s < DURATION_S:
        if rng.random() < blink_share:
            duration_s = log_uniform(rng, 0.15, 0.55)
            near = slice(*np.searchsorted(time_s, [now_s, now_s + duration_s]))
            height_deg = blink_deg * rng.uniform(0.6, 1.2)
            eog[near] += height_deg * physiology.blink(time_s[near], now_s, duration_s)
            if abs(height_deg) >= smallest_deg:
                movements_s.append((now_s, now_s + 0.95 * duration_s))
            if is_vertical and rng.random() < 0.3:  # the gaze moves behind the lid
                saccades.append(
                    (now_s + 0.2 * duration_s, now_s + 0.6 * duration_s, rng.normal(0, spread_deg))
                )
            now_s += duration_s
        elif rng.random() < small_share:
            saccade(rng.normal(0, 0.35 * smallest_deg))
        else:
            size_deg = rng.normal(0, spread_deg) - 0.8 * gaze_deg
            if rng.random() < nearby_share:
                size_deg = rng.choice([-1, 1]) * smallest_deg * rng.uniform(1.2, 3)
            saccade(size_deg)
            # Large saccades fall short, and a small one makes up for it.
            if rng.random() < corrected * abs(size_deg) / 30:
                now_s += log_uniform(rng, 0.04, 0.25)
                saccade(size_deg * rng.normal(0.08, 0.05))
        now_s += (
            0.08
            + pause_s * rng.lognormal(0, pause_spread)
            + (rng.random() < 0.05) * rng.uniform(1, 5)
        )

    start_s, end_s, sizes_deg = np.reshape(saccades, (-1, 3)).T
    # Speed levels off in large saccades, whose course is then nearer a ramp.
    ramps_deg = sizes_deg * rng.uniform(0.2, 0.8) * np.minimum(np.abs(sizes_deg) / 30, 1)
    eog += physiology.steps(time_s, start_s, end_s, sizes_deg - ramps_deg, rng.uniform(0.65, 1))
    if len(saccades):
        reached_deg = np.r_[0, np.cumsum(ramps_deg).repeat(2)[:-1]]
        eog += np.interp(time_s, np.column_stack([start_s, end_s]).ravel(), reached_deg)
    # The eye, or the lid, overshoots and settles.
    overshoot = rng.uniform(0, 0.3 if is_vertical else 0.1) * (rng.random() < 0.5)
    settled_s = np.minimum(end_s + log_uniform(rng, 0.03, 0.2), np.r_[start_s[1:], np.inf] - 1e-3)
    eog += physiology.steps(time_s, end_s, settled_s, -overshoot * sizes_deg, 0.6)
    return eog, np.reshape(movements_s, (-1, 2)), spread_deg


def _noise(rng: Rng, time_s: np.ndarray, rate_hz: float, usual_deg: float) -> np.ndarray:
    def band(low_hz: float, high_hz: float, slope: float = 0.0) -> np.ndarray:
        return physiology.band_noise(rng, len(time_s), rate_hz, low_hz, high_hz, slope)

    def bursts(height: float) -> np.ndarray:
        envelope = np.zeros(len(time_s))
        for _ in range(rng.poisson(1.5)):
            half_s = log_uniform(rng, 0.1, 1.5)
            distance = np.abs(time_s - rng.uniform(0, DURATION_S)) / half_s
            envelope += rng.uniform(0, height) * np.clip(2 - 2 * distance, 0, 1)
        return envelope

    # From electrodes beside the eyes, at a fifth of a degree, to ones in the ears, at several.
    level_deg = usual_deg * (
        log_uniform(rng, 0.006, 0.05) if rng.random() < 0.4 else rng.uniform(0.05, 0.17)
    )
    effort = bursts(3)
    noise = (
        (1 + effort)
        * band(log_uniform(rng, 0.5, 25), log_uniform(rng, 20, 150))
        * (rate_hz / 100) ** 0.3
    )
    noise += log_uniform(rng, 0.1, 1.0) * band(0.3, 30, rng.uniform(0.8, 1.8))
    noise += (effort * rng.uniform(0, 2) + bursts(log_uniform(rng, 0.3, 6))) * band(
        0.3, log_uniform(rng, 0.8, 3)
    )
    if rng.random() < 0.4:  # the pulse, as a slow wave or a spike
        beat = (time_s * rng.uniform(0.9, 2) + 0.1 * band(0.05, 0.3)) % 1 - 0.5
        width = log_uniform(rng, 0.015, 0.25)
        noise += rng.uniform(-2.5, 2.5) * np.exp(-0.5 * (beat / width) ** 2)
    if rng.random() < 0.2:  # alpha waves
        noise += rng.uniform(0, 1) * (0.5 + bursts(2)) * band(9, 11)
    for _ in range(rng.poisson(0.5)):
        noise[rng.integers(len(noise))] += rng.normal(0, 8)
    drift_deg = log_uniform(rng, 0.5, 15) * band(0.02, 0.15, 2) + rng.normal(0, 3) * time_s
    hum_deg = log_uniform(rng, 0.05, 10) * np.sin(2 * np.pi * rng.choice([49.97, 60.02]) * time_s)
    return level_deg * noise + drift_deg + hum_deg * (rate_hz > 200)
