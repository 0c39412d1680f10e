"""Sample times and rates from timestamps that may be rounded, repeated, uneven or have gaps."""

from dataclasses import dataclass, field

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.arrivals import come_in_bursts, simplest_rate, steady_times
from quietmark.readers.files import MAX_VALUES

_LEAST_STEP_S = 1e-9
RATE_TOLERANCE = 0.02


def nearest_sample(own_s: np.ndarray, time_s: np.ndarray) -> np.ndarray:
    """For each time, the position of the nearest of these rising ones."""
    return np.searchsorted((own_s[1:] + own_s[:-1]) / 2, time_s)


@dataclass(frozen=True)
class Sampled:
    """Rows of values at times that rise strictly."""

    time_s: np.ndarray
    values: np.ndarray  # (n, columns)
    rate_hz: float
    longest_step_s: float  # anything longer is a gap
    # Which of the table's rows these are.
    rows: np.ndarray | slice = field(default_factory=lambda: slice(None))

    def at(self, time_s: np.ndarray) -> np.ndarray:
        """The values at other times: interpolated, but NaN in a gap and beyond the ends."""
        after = np.searchsorted(self.time_s, time_s).clip(1, len(self.time_s) - 1)
        since, until = time_s - self.time_s[after - 1], self.time_s[after] - time_s
        weight = (since / (since + until))[:, None]
        values = self.values[after - 1] * (1 - weight) + self.values[after] * weight
        values[(since < 0) | (until < 0) | (since + until > self.longest_step_s)] = np.nan
        nearest = np.where(since < until, after - 1, after)
        distance = np.minimum(abs(since), abs(until)) * self.rate_hz
        same = (distance < 1e-3) | ((distance < 0.5) & np.isnan(values).all(axis=1))
        values[same] = self.values[nearest[same]]
        return values

    def on_grid(self, name: str) -> np.ndarray:
        """The values at even steps from the first time, with NaN in the gaps."""
        slots = (self.time_s - self.time_s[0]) * self.rate_hz
        count = round(slots[-1]) + 1
        if count * self.values.shape[1] > MAX_VALUES:
            gap = np.diff(self.time_s).argmax()
            raise Refusal(
                f"{name} spans more than {MAX_VALUES:,} samples, which is the limit; its "
                f"longest gap follows {self.time_s[gap]:.3f} s. Split the file there."
            )
        whole = np.rint(slots)
        if abs(slots - whole).max() > 0.1:
            return self.at(self.time_s[0] + np.arange(count) / self.rate_hz)
        if count == len(self.values):
            return self.values
        grid = np.full((count, self.values.shape[1]), np.nan)
        grid[whole.astype(int)] = self.values
        return grid


def check_rate(name: str, found_hz: float, given_hz: float | None) -> None:
    if given_hz is not None and not abs(given_hz / found_hz - 1) <= RATE_TOLERANCE:
        raise Refusal(
            f"{name} is sampled at {found_hz:.6g} Hz by its own account, not at the "
            f"{given_hz:g} Hz given. Leave out --rate-hz, or correct the file's times.",
            needs=["rate_hz"],
        )


def sample(
    name: str, stamps_s: np.ndarray, values: np.ndarray, given_hz: float | None = None
) -> Sampled:
    """Put rows on their true times, and check them against a rate that the user gave.

    A row that was written twice is dropped. Stamps that are a steady clock, rounded or delivered
    in bursts, become that clock again; stamps that several samples share are spread out; uneven
    stamps are believed.
    """
    rows = _in_order(name, stamps_s, values)
    time_s, rate_hz, longest_s, is_steady = _recovered(stamps_s[rows])
    if not is_steady or 1 / rate_hz < 0.4 * np.ptp(time_s) / len(time_s):
        steady_s = steady_times(stamps_s[rows]) if come_in_bursts(stamps_s[rows]) else None
        if steady_s is not None:
            steady_s += _packet_s(stamps_s[rows], steady_s)
            time_s, rate_hz, longest_s, _ = _recovered(steady_s)
    check_rate(name, rate_hz, given_hz)
    return Sampled(time_s, values[rows], rate_hz, longest_s, rows)


def _packet_s(stamps_s: np.ndarray, steady_s: np.ndarray) -> float:
    """A stamp that a whole packet shares is taken for its first sample's, not its last's."""
    steps = np.diff(stamps_s) / np.median(_some(np.diff(steady_s)))
    is_new = steps > 0.01
    if is_new.all() or np.mean(is_new & (steps < 0.5)) > 0.05:  # each has a stamp of its own
        return 0.0
    return float(np.median((stamps_s - steady_s)[1:][is_new]))


def _recovered(time_s: np.ndarray) -> tuple[np.ndarray, float, float, bool]:
    """The times, the rate, the longest step that is no gap, and whether the clock is steady."""
    steps = np.diff(time_s)
    reach = min(32, len(steps))
    rough_s = np.median(_some(time_s[reach:] - time_s[:-reach])) / reach
    shared = steps <= min(rough_s, np.quantile(_some(steps), 0.99)) / 4
    typical_s = float(np.median(_some(steps[~shared])))
    tick_s = _resolution(time_s, steps)
    in_packets = shared.mean() > 0.25
    rounding_s = max(tick_s, typical_s if in_packets or np.mean(steps == 0) > 0.01 else 0)
    readings_s = _longest_steps(steps, typical_s, tick_s)
    # Stamps written to so many significant digits grow coarser as they grow larger.
    if not (last := steps[-1000:]).all() and (last_tick_s := _resolution(time_s, last)) > tick_s:
        rounding_s = max(rounding_s, last_tick_s)
        readings_s = [max(*readings_s, 1.5 * last_tick_s)]

    for longest_s in readings_s:
        line_s, period_s = _steady_clock(time_s, np.r_[0, np.flatnonzero(steps > longest_s) + 1])
        error_s = abs(line_s - time_s).max()
        if error_s <= 0.7 * rounding_s and (line_s[1:] > line_s[:-1]).all():
            rate_hz = simplest_rate(1 / period_s, rounding_s / 4 / np.ptp(time_s))
            # A coarse clock or a device's own packets are regular, where arrivals are not.
            is_regular = not in_packets or np.mean(abs(steps[~shared] - typical_s) < 1e-6) > 0.9
            return line_s if error_s > period_s / 1000 else time_s, rate_hz, longest_s, is_regular
    period_s = float(steps[steps <= longest_s].mean())
    if in_packets or steps.min() <= period_s / 100:
        time_s = _spread(time_s, shared, period_s)
    return time_s, simplest_rate(1 / period_s, 0), longest_s, False


def _longest_steps(steps: np.ndarray, typical_s: float, tick_s: float) -> list[float]:
    """How long a step may be before it is a gap: the readings to try, the safest last."""
    # Jitter shortens steps as much as it lengthens them; a gap only lengthens them.
    jitter_s = typical_s - np.quantile(_some(steps), 0.01, method="higher")
    strict_s = typical_s + max(typical_s / 2, 1.5 * jitter_s)
    long_share = np.mean((steps > strict_s) & (steps < 3.5 * typical_s))
    if long_share > 0.1:  # so many long steps are the sensor's way, not losses
        return [max(strict_s, 3.5 * typical_s)]
    # At 950 Hz in whole milliseconds, a step of 2 is rounding; at 1000 Hz it is a lost sample.
    rounded_s = typical_s + 1.5 * tick_s
    return [rounded_s, strict_s] if long_share > 0.005 and rounded_s > strict_s else [strict_s]


def _in_order(name: str, time_s: np.ndarray, values: np.ndarray) -> np.ndarray | slice:
    """The rows to keep, in the order of their times."""
    check_length(name, int(np.isfinite(time_s).sum()))
    if (np.diff(time_s) > _LEAST_STEP_S).all():
        return slice(None)
    rows = np.flatnonzero(np.isfinite(time_s))
    steps = np.diff(time_s[rows])
    if (steps <= 0).all():
        rows, steps = rows[::-1], -steps[::-1]
    if not (steps > _LEAST_STEP_S).any():
        raise Refusal(f"{name} has the same time in every row. Export it with finer times.")
    if steps.min() < 0:
        # Packets may swap places, but a clock that starts again would mix two recordings.
        timed_s = time_s[rows]
        behind = np.maximum.accumulate(timed_s) - timed_s
        if behind.max() > 5 * np.median(steps[steps > 0]):
            at = int(behind.argmax())
            raise Refusal(
                f"Time in {name} goes back from {timed_s[:at].max():.10g} to {timed_s[at]:.10g}. "
                "Sort the rows by time, or split the file there if it holds two recordings."
            )
        rows = rows[np.argsort(timed_s, kind="stable")]
        steps = np.diff(time_s[rows])
    if (repeats := steps == 0).any():
        same = np.isclose(values[rows[:-1]], values[rows[1:]], 0, 0, equal_nan=True).all(axis=1)
        # Under a coarse clock rows that share a time differ, unless the whole signal is flat.
        coarse = same[repeats].mean() < 0.99 or same[~repeats].mean() > 0.9
        if not (coarse and repeats.mean() > 0.01):
            rows = rows[np.r_[True, ~repeats]]
    return rows


def check_length(name: str, rows: int) -> None:
    if rows < 2:
        raise Refusal(f"{name} has fewer than two samples. Export it whole, with no empty column.")


def _some(values: np.ndarray) -> np.ndarray:
    """Enough of a long array for a quantile, taken at random so that no rhythm is favoured."""
    most = 50_000
    return values if len(values) <= most else np.random.default_rng(0).choice(values, most)


def _resolution(time_s: np.ndarray, steps: np.ndarray) -> float:
    """The last decimal place that the stamps were written to."""
    noise_s = 4 * float(np.spacing(abs(time_s).max()))
    steps = _some(steps)
    for digits in range(10):
        if abs(steps - steps.round(digits)).max() <= noise_s:
            return 10.0**-digits
    return max(noise_s, 1e-9)


def _steady_clock(time_s: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, float]:
    """The least-squares line through each stretch between gaps, with one period for them all."""
    lengths = np.diff(starts, append=len(time_s))
    index = np.arange(len(time_s), dtype=float)
    index -= np.repeat(starts + (lengths - 1) / 2, lengths)
    centres_s = np.repeat(np.add.reduceat(time_s - time_s[0], starts) / lengths, lengths)
    centres_s += time_s[0]
    period_s = float(np.sum(index * (time_s - centres_s)) / np.sum(index * index))
    index *= period_s
    return np.add(centres_s, index, out=index), period_s


def _spread(time_s: np.ndarray, shared: np.ndarray, period_s: float) -> np.ndarray:
    """Samples that share a stamp follow it a period apart, or closer if the next comes sooner."""
    firsts = np.r_[0, np.flatnonzero(~shared) + 1]
    lengths = np.diff(firsts, append=len(time_s))
    steps_s = np.minimum(np.diff(time_s[firsts], append=np.inf) / lengths, period_s)
    within = np.arange(len(time_s)) - np.repeat(firsts, lengths)
    return np.repeat(time_s[firsts], lengths) + within * np.repeat(steps_s, lengths)
