"""Columns that count or tell the time, known by their values whatever they are called."""

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.tables.table import Table


def is_ramp(values: np.ndarray) -> bool:
    """Whether they keep going one way, but for starting again. A signal goes up and down alike."""
    steps = np.diff(values)
    fewer, more = sorted([int((steps > 0).sum()), int((steps < 0).sum())])
    return more >= max(20, 7 * fewer)


def is_ramp_column(table: Table, name: str) -> bool:
    """Its start alone does not settle that: an electrode may drift one way for seconds."""
    if not is_ramp(table.first_numbers(name)):
        return False
    try:
        return is_ramp(table.numbers(name))
    except Refusal:  # text further down, in a column that may never be used
        return True


def sample_numbers(counter: np.ndarray) -> np.ndarray | None:
    """Each row's number from 0, skipping those of lost samples. None if it does not count rows."""
    steps = np.diff(counter)
    if len(steps) < 20 or np.mean(steps == 1) < 0.8 or not (counter == np.rint(counter)).all():
        return None
    if (wraps := steps < 0).any():
        sizes, counts = np.unique(steps[wraps], return_counts=True)
        cycle = max(1 - sizes[counts.argmax()], np.ptp(counter) + 1)
        across = steps[wraps] + cycle
        # Going back to the start from far below the top is a fresh count, not a loss.
        is_restart = (counter[1:][wraps] == counter.min()) & (across > cycle / 8)
        steps[wraps] = np.where(is_restart, 1, across)
    return np.r_[0, np.cumsum(steps)]
