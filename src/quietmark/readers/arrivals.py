"""When samples were taken, from stamps that tell when they reached the computer.

A sensor samples at a steady pace, but radios and drivers deliver late and in bursts. A delay passes
once the backlog is through, whereas lost samples make all later ones seem late for good.
"""

import numpy as np

# Long enough to hold a few bursts, so that some sample in it came without delay.
_BLOCK_S = 2.0
_LASTING_BLOCKS = 10
_MOST_WANDER_S = 0.02


def come_in_bursts(stamps_s: np.ndarray) -> bool:
    """Whether many samples come together, or most of the time passes in short, regular pauses."""
    steps_s = np.diff(stamps_s[:50_000])
    if np.mean(steps_s <= np.mean(steps_s.clip(max=np.quantile(steps_s, 0.9))) / 4) > 0.25:
        return True
    pauses = np.flatnonzero(steps_s > 3 * np.median(steps_s))
    if len(pauses) < 4 or np.median(np.diff(stamps_s[pauses])) > _BLOCK_S:
        return False
    short_s = steps_s[pauses][steps_s[pauses] < _BLOCK_S].sum()
    return bool(short_s > 0.6 * steps_s[steps_s < _BLOCK_S].sum())


def steady_times(stamps_s: np.ndarray, numbers: np.ndarray | None = None) -> np.ndarray | None:
    """Even steps at the long-run rate, with the losses as gaps. None if no such clock fits.

    `numbers` counts the samples, lost ones included, where the device does that.
    """
    from scipy.ndimage import minimum_filter1d

    count = len(stamps_s)
    if count < 32 or not np.isfinite(stamps_s).all():
        return None
    numbers = np.arange(count, dtype=float) if numbers is None else numbers - numbers[0]
    since_s, lag = stamps_s - stamps_s[0], min(1024, count // 4)
    period_s = np.median((since_s[lag:] - since_s[:-lag]) / (numbers[lag:] - numbers[:-lag]))
    if not period_s > 0:
        return None
    block = int(np.clip(_BLOCK_S / period_s, 8, count // 4))
    for _ in range(3):
        prompt = _least_delayed(since_s - period_s * numbers, block)
        period_s = np.median(np.diff(since_s[prompt]) / np.diff(numbers[prompt]))
    delay_s = since_s - period_s * numbers
    noise_s = np.quantile(np.abs(np.diff(delay_s[prompt])), 0.5)
    if not period_s > 0 or noise_s > max(2 * period_s, _MOST_WANDER_S):
        return None

    least_loss_s, ahead = max(0.6 * period_s, 6 * noise_s), _LASTING_BLOCKS * block
    lasting_s = minimum_filter1d(delay_s, ahead, mode="nearest", origin=-(ahead // 2))
    rises_s = np.diff(lasting_s, prepend=lasting_s[0])
    is_loss = rises_s > least_loss_s
    # At the very end, nothing shows whether a usual delay would have passed.
    is_loss[-block:] &= rises_s[-block:] > np.quantile(delay_s - lasting_s, 0.99) + least_loss_s
    if is_loss.sum() > 2 * len(prompt):
        return None
    numbers = numbers + np.cumsum(np.rint(rises_s / period_s) * is_loss)

    prompt = _least_delayed(since_s - period_s * numbers, block)
    period_s, start_s = np.polyfit(numbers[prompt], since_s[prompt], 1)
    period_s = 1 / simplest_rate(1 / period_s, max(noise_s, period_s / 10) / since_s[-1])
    time_s = start_s + period_s * numbers
    if np.abs(off_s := (since_s - time_s)[prompt]).max() > max(least_loss_s, _MOST_WANDER_S):
        time_s += np.interp(numbers, numbers[prompt], off_s)
    return stamps_s[0] + time_s if (np.diff(time_s) > 0).all() else None


def simplest_rate(rate_hz: float, relative_error: float) -> float:
    """The roundest rate that the stamps cannot tell from this one."""
    for digits in range(3):
        if abs(round(rate_hz, digits) / rate_hz - 1) <= max(relative_error, 1e-7):
            return float(round(rate_hz, digits))
    return rate_hz


def _least_delayed(delay_s: np.ndarray, block: int) -> np.ndarray:
    """The position of one sample in each block."""
    blocks = delay_s[: len(delay_s) // block * block].reshape(-1, block)
    return blocks.argmin(axis=1) + block * np.arange(len(blocks))
