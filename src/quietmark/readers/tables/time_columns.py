"""Which of a table's columns tells the time, and each row's time from it."""

import contextlib
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from quietmark.errors import Refusal
from quietmark.readers.arrivals import steady_times
from quietmark.readers.clock import RATE_TOLERANCE, check_rate, sample
from quietmark.readers.tables.counters import is_ramp, is_ramp_column, sample_numbers
from quietmark.readers.tables.layout import key
from quietmark.readers.tables.spelling import MISSING
from quietmark.readers.tables.table import Table

SECONDS = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds", "sek"), 1.0)
    | dict.fromkeys(("ms", "msec", "millis", "millisec", "milliseconds"), 1e-3)
    | dict.fromkeys(("us", "μs", "micros", "microsec", "microseconds"), 1e-6)
    | dict.fromkeys(("min", "minutes"), 60.0)
    | dict.fromkeys(("ns", "nanoseconds"), 1e-9)
)
_TIME_NAMES = ("time", "t", "elapsed", "elapsed_time", "timestamp", "time_stamp", "times")
_TIME_WORD = re.compile("time|stamp|epoc|clock|zeit|temps|ti?empo|tijd|czas|čas|aika|^tid|время")
_TICKS = "sampletimefine"  # Xsens's and Movella's
_HOURS = r"(?<![\d:+])(\d\d?):(\d\d?):(\d\d?(?:[.,]\d+)?)(?::(\d{1,4}))?"
_MINUTES = r"^()(\d+):(\d\d[.,]\d+)()$"
_STATED_RATE = re.compile(
    r"(?:(?:sampl\w*|update|output|data)[ _]?(?:rate|freq\w*)|abtastrate|\bfs)"
    r"(?:\W+?(\d+(?:\.\d+|,\d\d?)?) ?(k?)hz|\W+hz\W+?(\d+(?:\.\d+)?)\b)",
    re.IGNORECASE,
)
# Unix time from 2001 to 2096.
_EPOCH_S = (1e9, 4e9)
_UNITS_S = (1.0, 1e-3, 1e-6, 1e-9)


@dataclass(frozen=True)
class TimeColumn:
    name: str
    unit_s: float | None  # None where the heading does not say
    is_text: bool = False  # dates, or times of day

    def read(self, table: Table) -> np.ndarray:
        return _times_of_day(table, self.name) if self.is_text else table.numbers(self.name)


def time_column(table: Table) -> TimeColumn | None:
    """By the user's word, then by the usual headings, then by what the columns hold."""
    with_unit = [found for name in table.columns if (found := _named_with_unit(name))]
    with_unit.sort(key=lambda found: (key(found.name) != "time_s", "epoc" in found.name))
    named = [*with_unit, *(TimeColumn(name, None) for name in _TIME_NAMES if name in table)]
    if _TICKS in table and table.first_cells(_TICKS):  # a wireless Xsens leaves it empty
        named.insert(0, TimeColumn(_TICKS, None))
    named.sort(key=lambda found: key(found.name) not in table.given)
    if named and table.is_numeric(named[0].name):
        return named[0]
    dates = _of_text(table)
    dates.sort(key=lambda found: key(found.name) not in table.given)
    others = [found for found in named if table.is_numeric(found.name)]
    return next(iter(dates or others or _unusually_named(table) or named), None)


def row_times(table: Table, rate_hz: float | None) -> np.ndarray:
    """Each row's time in seconds: from its clock, or else from a stated rate and any counter."""
    if rate_hz is not None and not 0 < rate_hz < np.inf:
        raise Refusal(f"The rate must be above 0 Hz, not {rate_hz:g}.")
    column, stated_hz = time_column(table), stated_rate_hz(table)
    numbers = _counted(table, column)
    if column is not None:
        stamps_s = _seconds(table, column, rate_hz or stated_hz)
        return stamps_s if numbers is None else _with_losses(stamps_s, numbers)
    if stated_hz:
        check_rate(table.name, stated_hz, rate_hz)
    if not (rate_hz := rate_hz or stated_hz):
        raise Refusal(
            f"{table.name} has no time column, so its rate is unknown. Add a column time_s, say "
            "which one it is with --columns, or give --rate-hz.",
            needs=["columns", "rate_hz"],
        )
    return (np.arange(len(table)) if numbers is None else numbers) / rate_hz


def stated_rate_hz(table: Table) -> float | None:
    """As written above the header, if only one is."""
    rates_hz = {
        float((before or after).replace(",", ".")) * (1000 if kilo else 1)
        for before, kilo, after in _STATED_RATE.findall(table.preamble)
    }
    return (rates_hz.pop() or None) if len(rates_hz) == 1 else None


def wall_clock_start_s(table: Table, stamps_s: np.ndarray) -> float | None:
    """When `row_times` was zero by the calendar's clock, which one device's files share."""
    column = time_column(table)
    candidates = [column] if column and column.is_text else _of_epoch(table)
    if not (clocks := candidates or _of_text(table)):
        return None
    starts_s = (clocks[0].read(table) * (clocks[0].unit_s or 1) - stamps_s)[:1000]
    return float(np.nanmedian(starts_s)) if np.isfinite(starts_s).any() else None


def counts_microseconds(table: Table) -> bool:
    """A DOT's ticks do, at up to 120 samples a second. An MTi's come 10,000 to the second."""
    steps = np.diff(table.first_numbers(_TICKS)) if _TICKS in table else np.empty(0)
    return bool(len(steps) and np.median(steps) > 5000)


def _named_with_unit(name: str) -> TimeColumn | None:
    stem, _, unit = key(name).rpartition("_")
    if unit in SECONDS and stem in ("", "epoch", "epoc", *_TIME_NAMES):
        return TimeColumn(name, SECONDS[unit])
    return TimeColumn(name, 1.0) if key(name) == "seconds_elapsed" else None


def _of_text(table: Table) -> list[TimeColumn]:
    def is_clock(cells: list[str]) -> bool:
        return bool(cells) and all(re.search(f"{_HOURS}|{_MINUTES}", cell) for cell in cells[:5])

    names = [name for name in table.distinct_headings if is_clock(table.first_cells(name))]
    return [TimeColumn(name, 1.0, is_text=True) for name in names]


def _of_epoch(table: Table) -> list[TimeColumn]:
    return [
        TimeColumn(name, unit_s)
        for name in table.numeric_headings
        for unit_s in _UNITS_S
        if _EPOCH_S[0] < np.fmax.reduce(first := table.first_numbers(name), initial=0) * unit_s
        if np.nanmax(first) * unit_s < _EPOCH_S[1] and is_ramp(first)
        if 1e-5 < (np.nanmax(first) - np.nanmin(first)) * unit_s / len(first) < 1
    ]


def _unusually_named(table: Table) -> list[TimeColumn]:
    rising = [name for name in table.numeric_headings if is_ramp_column(table, name)]
    units_s = {name: SECONDS.get(key(name).rpartition("_")[2]) for name in rising}
    return (
        [TimeColumn(name, unit_s) for name, unit_s in units_s.items() if unit_s]
        or [TimeColumn(name, None) for name in rising if _TIME_WORD.search(key(name))]
        or _of_epoch(table)
    )


def _seconds(table: Table, column: TimeColumn, rate_hz: float | None) -> np.ndarray:
    """Dates, a device's ticks and columns named for the epoch count from the first row."""
    stamps, unit_s = column.read(table), column.unit_s
    if column.name == _TICKS:
        stamps = np.unwrap(stamps, period=2**32)
        unit_s = 1e-6 if counts_microseconds(table) else 1e-4
    if column.is_text or column.name == _TICKS or "epoc" in key(column.name):
        stamps = np.round(stamps - np.nanmin(stamps, initial=np.inf), 6)
    if column.is_text and not np.nansum(stamps % 1):
        stamps += 0.5  # a clock shows the second that has begun, not the nearest one
    if unit_s is None:
        unit_s = _infer_unit(table, column.name, stamps, rate_hz)
    return stamps if unit_s == 1 else stamps / (1 / unit_s)


def _times_of_day(table: Table, name: str) -> np.ndarray:
    """In seconds. The date is not needed, so its spelling cannot mislead."""
    cells = pd.Series(table.texts(name), dtype=object)
    has_hours = bool(re.search(_HOURS, table.first_cells(name)[0]))
    parts = cells.str.extract(_HOURS if has_hours else _MINUTES)
    if (unread := parts[1].isna() & ~cells.isin(MISSING)).any():
        row = int(unread.argmax())
        raise Refusal(f"{table.where(row)}: {cells[row][:40]!r} is not a time. Correct that row.")
    timed = parts[1].notna().to_numpy()
    parts[2] = parts[2].str.replace(",", ".")
    seconds = parts[timed].fillna("0").replace("", "0").to_numpy(float) @ [3600, 60, 1, 1e-3]
    stamps_s = np.full(len(cells), np.nan)
    # Half a day, as hours may be written from 1 to 12. Minutes alone start again each hour.
    cycle_s = 12 * 3600 if has_hours else 3600
    wraps = np.ceil(np.maximum(-np.diff(seconds, prepend=seconds[:1]) / cycle_s - 0.5, 0))
    stamps_s[timed] = seconds + cycle_s * wraps.cumsum()
    return stamps_s


def _infer_unit(table: Table, name: str, stamps: np.ndarray, rate_hz: float | None) -> float:
    """The one unit that gives a sensor's rate. Steps of 1 may be a counter, so they prove none."""
    for found in _of_epoch(table):
        if key(found.name) == key(name) and found.unit_s:
            return found.unit_s
    rows = np.arange(len(stamps))[:, None]
    step = 1 / sample(table.name, stamps, rows).rate_hz
    # Bursts are known by how many seconds they last, so only the long run can show their unit.
    if (long_run := np.ptp(stamps[np.isfinite(stamps)]) / len(stamps)) > 2.5 * step:
        for unit_s in _UNITS_S[1:]:
            if 20 < 1 / (long_run * unit_s) < 11_000:
                step = 1 / sample(table.name, stamps * unit_s, rows).rate_hz / unit_s
    for unit_s in _UNITS_S:
        implied_hz = 1 / (step * unit_s)
        if rate_hz is not None:
            if abs(implied_hz / rate_hz - 1) <= RATE_TOLERANCE:
                return unit_s
        elif 20 < implied_hz < (11_000 if unit_s == 1 else 980):
            return unit_s
    if rate_hz is not None:
        return 1 / rate_hz if abs(step - 1) < 1e-6 else 1.0
    raise Refusal(
        f"{table.name}: {name} rises by {step:.4g} a row, in an unknown unit. "
        "Name the column time_s or time_ms, or give --rate-hz.",
        needs=["rate_hz"],
    )


def _counted(table: Table, clock: TimeColumn | None) -> np.ndarray | None:
    """The samples' numbers, where a counter shows that some were lost."""
    for name in table.numeric_headings:
        is_clock = clock is not None and key(name) == key(clock.name)
        if is_clock or sample_numbers(table.first_numbers(name)) is None:
            continue
        with contextlib.suppress(Refusal):  # text in a column that need not be used
            numbers = sample_numbers(table.numbers(name))
            if numbers is not None and (np.diff(numbers) > 1).any():
                return numbers
    return None


def _with_losses(stamps_s: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The stamps, with room made for lost samples where they do not show the loss themselves."""
    steps_s, counts = np.diff(stamps_s), np.diff(numbers)
    usual_s = float(np.median(steps_s[counts == 1]))
    if np.mean(np.abs(steps_s[counts == 1] - usual_s) < usual_s / 2) < 0.95:
        found_s = steady_times(stamps_s, numbers) if counts.all() else None
        return stamps_s if found_s is None else found_s
    is_hidden = (counts > 1) & (steps_s < 1.5 * usual_s)
    period_s = np.mean(steps_s[(counts == 1) & (steps_s < 1.5 * usual_s)])
    return stamps_s + np.r_[0, np.cumsum((counts - 1) * is_hidden)] * period_s
