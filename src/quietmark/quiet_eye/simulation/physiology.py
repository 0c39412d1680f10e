"""The parts of a simulated EOG signal. Amplitudes are in degrees of gaze."""

import numpy as np
from scipy import signal

Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def saccade_duration_s(amplitude_deg: np.ndarray | float) -> np.ndarray:
    """The main sequence: 21 ms, and 2.2 ms for each degree."""
    return 0.021 + 0.0022 * np.abs(amplitude_deg)


def steps(
    time_s: np.ndarray, start_s: np.ndarray, end_s: np.ndarray, sizes: np.ndarray, skew: float
) -> np.ndarray:
    """Smooth steps that do not overlap. With `skew` under 1, each is slower to stop."""
    if not len(sizes):
        return np.zeros(len(time_s))
    knots = np.column_stack([start_s, end_s]).ravel()
    progress = np.interp(time_s, knots, (np.arange(len(knots)) + 1) // 2)
    step = np.minimum(progress.astype(int), len(sizes) - 1)
    phase = (progress - step) ** skew
    done = phase - np.sin(2 * np.pi * phase) / (2 * np.pi)
    return (np.cumsum(sizes) - sizes)[step] + sizes[step] * done


def blink(time_s: np.ndarray, start_s: float, duration_s: float) -> np.ndarray:
    """Of height 1; the lid closes faster than it opens."""
    return np.sin(np.pi * np.clip((time_s - start_s) / duration_s, 0, 1) ** 0.62) ** 2


def ringing(time_s: np.ndarray, start_s: float, frequency_hz: float, decay_s: float) -> np.ndarray:
    """A jolt to the electrodes that dies away."""
    since_s = np.maximum(time_s - start_s, 0)
    return np.sin(2 * np.pi * frequency_hz * since_s) * np.exp(-since_s / decay_s)


def shift(time_s: np.ndarray, start_s: float, rise_s: float, decay_s: float) -> np.ndarray:
    """A change of electrode potential that recovers."""
    since_s = np.maximum(time_s - start_s, 0)
    return (1 - np.exp(-since_s / rise_s)) * np.exp(-since_s / decay_s)


def band_noise(
    rng: Rng, count: int, rate_hz: float, low_hz: float, high_hz: float, slope: float = 0.0
) -> np.ndarray:
    """Noise of unit variance whose power falls as frequency^-slope inside a soft-edged band."""
    frequency_hz = np.fft.rfftfreq(count, 1 / rate_hz)[1:]
    power = frequency_hz**-slope / (1 + (low_hz / frequency_hz) ** 4)
    power /= 1 + (frequency_hz / high_hz) ** 4
    spectrum = rng.standard_normal(2 * len(power)).view(complex) * np.sqrt(power)
    noise = np.fft.irfft(np.r_[0, spectrum], count)
    return noise / noise.std()


def ac_coupled(samples: np.ndarray, rate_hz: float, corner_hz: float) -> np.ndarray:
    """Through an amplifier's first-order high-pass."""
    keep = np.exp(-2 * np.pi * corner_hz / rate_hz)
    return signal.lfilter([keep, -keep], [1, -keep], samples - samples[0])
