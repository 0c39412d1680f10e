"""A task's scores with intervals from a bootstrap over groups."""

import math
import warnings
from collections.abc import Callable, Mapping

import pandas as pd

from quietmark.core.model import Score
from quietmark.core.task import Columns, Task, columns_of
from quietmark.core.training.bootstrap import resampled_rows

RESAMPLES = 300


def bootstrap(
    score: Callable[[Columns], Mapping[str, float]], table: pd.DataFrame, seed: int
) -> dict[str, Score]:
    columns = columns_of(table)
    values = score(columns)
    # A resample may hold one class or one value, where a metric is undefined.
    with warnings.catch_warnings(action="ignore"):
        resamples = pd.DataFrame(
            score({name: column[rows] for name, column in columns.items()})
            for rows in resampled_rows(table["group"], RESAMPLES, seed)
        )
        low, high = resamples.quantile(0.025), resamples.quantile(0.975)
    has_interval = table["group"].nunique() > 1
    return {
        name: Score(
            value=_rounded(value),
            low=_rounded(low[name]) if has_interval else None,
            high=_rounded(high[name]) if has_interval else None,
        )
        for name, value in values.items()
    }


def paired_bootstrap(
    task: Task, index: pd.DataFrame, first: pd.DataFrame, second: pd.DataFrame, seed: int
) -> dict[str, Score]:
    """The objective of two predictions of the same rows, and the first's less the second's."""

    def paired(columns: Columns) -> dict[str, float]:
        sides = (
            {**columns, **{name: columns[side + name] for name in table}}
            for side, table in (("first:", first), ("second:", second))
        )
        one, other = (task.score(each)[task.objective] for each in sides)
        return {"first": one, "second": other, "difference": one - other}

    both = index.join([first.add_prefix("first:"), second.add_prefix("second:")])
    return bootstrap(paired, both, seed)


def _rounded(value: float) -> float | None:
    return float(f"{value:.5g}") if math.isfinite(value) else None
