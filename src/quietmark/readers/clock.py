"""Sample times and rates from timestamps that may be rounded, repeated, uneven or have gaps."""

from dataclasses import dataclass

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.files import MAX_VALUES
from quietmark.readers.layout import key
from quietmark.readers.table import Table

SECONDS = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0)
    | dict.fromkeys(("ms", "msec", "millisec", "milliseconds"), 1e-3)
    | dict.fromkeys(("us", "μs", "microsec", "microseconds"), 1e-6)
    | dict.fromkeys(("min", "minutes"), 60.0)
    | {"ns": 1e-9}
)
_TIME_NAMES = ("time", "t", "elapsed", "elapsed_time", "timestamp", "time_stamp", "times")
_LEAST_STEP_S = 1e-9
_RATE_TOLERANCE = 0.02


@dataclass(frozen=True)
class Sampled:
    """Rows of values at times that rise strictly."""

    time_s: np.ndarray
    values: np.ndarray  # (n, columns)
    rate_hz: float
    longest_step_s: float  # anything longer is a gap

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


def time_column(table: Table) -> tuple[str, float | None] | None:
    """The column that holds times, and its unit in seconds where its heading gives one."""
    found = []
    for column in table.columns:
        stem, _, unit = key(column).rpartition("_")
        if unit in SECONDS and stem in ("", "epoch", *_TIME_NAMES):
            found.append((column, SECONDS[unit]))
        elif key(column) == "seconds_elapsed":
            found.append((column, 1.0))
    if found:
        return max(found, key=lambda option: key(option[0]) == "time_s")
    return (name, None) if (name := table.find(*_TIME_NAMES)) else None


def row_times(table: Table, rate_hz: float | None) -> np.ndarray:
    """Each row's timestamp in seconds: from the time column, or else from the given rate."""
    if rate_hz is not None and not 0 < rate_hz < np.inf:
        raise Refusal(f"The rate must be above 0 Hz, not {rate_hz:g}.")
    found = time_column(table)
    if found is None:
        if rate_hz is None:
            raise Refusal(
                f"{table.name} has no time column, so its rate is unknown. "
                "Add a column time_s, or give --rate-hz."
            )
        return np.arange(len(table)) / rate_hz
    column, unit_s = found
    stamps = table.numbers(column)
    if unit_s is None:
        per_unit = sample(table.name, stamps, np.arange(len(stamps))[:, None]).rate_hz
        unit_s = _infer_unit(f"{table.name}: {column}", per_unit, rate_hz)
    return stamps if unit_s == 1 else stamps / (1 / unit_s)


def check_rate(name: str, found_hz: float, given_hz: float | None) -> None:
    if given_hz is not None and not abs(given_hz / found_hz - 1) <= _RATE_TOLERANCE:
        raise Refusal(
            f"{name} is sampled at {found_hz:.6g} Hz by its own account, not at the "
            f"{given_hz:g} Hz given. Leave out --rate-hz, or correct the file's times."
        )


def _infer_unit(name: str, samples_per_unit: float, rate_hz: float | None) -> float:
    """The one unit that gives a sensor's rate. Steps of 1 may be a counter, so they prove none."""
    for unit_s in (1.0, 1e-3, 1e-6, 1e-9):
        implied_hz = samples_per_unit / unit_s
        if rate_hz is not None:
            if abs(implied_hz / rate_hz - 1) <= _RATE_TOLERANCE:
                return unit_s
        elif 20 < implied_hz < (11_000 if unit_s == 1 else 980):
            return unit_s
    if rate_hz is not None:
        return 1 / rate_hz if abs(samples_per_unit - 1) < 1e-6 else 1.0
    raise Refusal(
        f"{name} rises by {1 / samples_per_unit:.4g} a row, in an unknown unit. "
        "Name the column time_s or time_ms, or give --rate-hz."
    )


def sample(
    name: str, stamps_s: np.ndarray, values: np.ndarray, given_hz: float | None = None
) -> Sampled:
    """Put rows on their true times, and check them against a rate that the user gave.

    A row that was written twice is dropped. Stamps that are a steady clock, rounded, become that
    clock again; stamps that several samples share are spread out; uneven stamps are believed.
    """
    time_s, values = _in_order(name, stamps_s, values)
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
            rate_hz = _simplest(1 / period_s, rounding_s / 4 / np.ptp(time_s))
            time_s = line_s if error_s > period_s / 1000 else time_s
            break
    else:
        period_s = float(steps[steps <= longest_s].mean())
        rate_hz = _simplest(1 / period_s, 0)
        if in_packets or steps.min() <= period_s / 100:
            time_s = _spread(time_s, shared, period_s)
    check_rate(name, rate_hz, given_hz)
    return Sampled(time_s, values, rate_hz, longest_s)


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


def _in_order(name: str, time_s: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not (timed := np.isfinite(time_s)).all():
        time_s, values = time_s[timed], values[timed]
    check_length(name, len(time_s))
    steps = np.diff(time_s)
    if (steps <= 0).all():
        time_s, values, steps = time_s[::-1], values[::-1], -steps[::-1]
    if not (steps > _LEAST_STEP_S).any():
        raise Refusal(f"{name} has the same time in every row. Export it with finer times.")
    if steps.min() < 0:
        # Packets may swap places, but a clock that starts again would mix two recordings.
        behind = np.maximum.accumulate(time_s) - time_s
        if behind.max() > 5 * np.median(steps[steps > 0]):
            at = int(behind.argmax())
            raise Refusal(
                f"Time in {name} goes back from {time_s[:at].max():.10g} to {time_s[at]:.10g}. "
                "Sort the rows by time, or split the file there if it holds two recordings."
            )
        order = np.argsort(time_s, kind="stable")
        time_s, values = time_s[order], values[order]
        steps = np.diff(time_s)
    if (repeats := steps == 0).any():
        same = np.isclose(values[:-1], values[1:], 0, 0, equal_nan=True).all(axis=1)
        # Under a coarse clock rows that share a time differ, unless the whole signal is flat.
        coarse = same[repeats].mean() < 0.99 or same[~repeats].mean() > 0.9
        if not (coarse and repeats.mean() > 0.01):
            kept = np.r_[True, ~repeats]
            time_s, values = time_s[kept], values[kept]
    return time_s, values


def check_length(name: str, rows: int) -> None:
    if rows < 2:
        raise Refusal(f"{name} has fewer than two samples. Export the whole recording.")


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


def _simplest(rate_hz: float, relative_error: float) -> float:
    """The roundest rate that the stamps cannot tell from this one."""
    for digits in range(3):
        if abs(round(rate_hz, digits) / rate_hz - 1) <= max(relative_error, 1e-7):
            return float(round(rate_hz, digits))
    return rate_hz
