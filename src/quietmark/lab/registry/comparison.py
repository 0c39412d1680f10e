"""Two registered versions on the same athletes, each scored by a fit that did not see them."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from quietmark.core.athletes import athlete_key
from quietmark.core.examples import Examples
from quietmark.core.model import Model, Score
from quietmark.core.task import Task
from quietmark.errors import Refusal
from quietmark.lab.data.splits import split_unit
from quietmark.lab.registry.versions import HELD_OUT_FILE, Registry
from quietmark.lab.training.contest import Contest
from quietmark.lab.training.scoring import paired_bootstrap

LATENCY_REPEATS = 5


@dataclass(frozen=True)
class Comparison:
    objective: str
    higher_is_better: bool
    data: str
    athletes: int
    examples: int
    challenger: Score
    champion: Score
    difference: Score  # challenger less champion, resampled in pairs

    @property
    def is_worse(self) -> bool:
        if self.difference.value is None:
            return self.challenger.value is None
        return self.difference.value * (1 if self.higher_is_better else -1) < 0

    def __str__(self) -> str:
        better = "higher" if self.higher_is_better else "lower"
        return "\n".join(
            [
                f"{self.objective} ({better} is better) on {self.examples} {self.data} examples "
                f"of {self.athletes} athlete(s), with 95% intervals:",
                f"  challenger  {self.challenger.text()}",
                f"  champion    {self.champion.text()}",
                f"  difference  {self.difference.text()}",
            ]
        )


def compare(registry: Registry, contest: Contest, challenger: Any, champion: Any) -> Comparison:
    """On the present training side. The test athletes decide nothing."""
    task, examples = contest.job.task, contest.sides()[0]
    ours, theirs = (
        _unseen_predictions(registry, contest, version, examples)
        for version in (challenger, champion)
    )
    rows = ours.index.intersection(theirs.index)
    if rows.empty:
        raise Refusal("The two share no example that both can be scored on without having seen it.")
    index, seed = examples.index.loc[rows], contest.job.params.seed
    scores = paired_bootstrap(task, index, ours.loc[rows], theirs.loc[rows], seed)
    return Comparison(
        task.objective,
        task.higher_is_better,
        contest.origin.source,
        index["athlete"].nunique(),
        len(index),
        challenger=scores["first"],
        champion=scores["second"],
        difference=scores["difference"],
    )


def latency_ms(task: Task, model: Model, examples: Examples) -> float:
    """The quickest of a few predictions of one example, so that a busy machine matters little."""
    one, times_s = examples.take(np.array([0])), []
    for _ in range(LATENCY_REPEATS):
        started_s = time.perf_counter()
        task.predict(model, one)
        times_s.append(time.perf_counter() - started_s)
    return 1000 * min(times_s)


def _unseen_predictions(
    registry: Registry, contest: Contest, version: Any, examples: Examples
) -> pd.DataFrame:
    """By row: its own answer for a new athlete, and its cross-validation's for one that it saw."""
    index, parts = examples.index, []
    is_new = np.ones(len(index), dtype=bool)
    with tempfile.TemporaryDirectory() as scratch:
        if version.tags["data"] == contest.origin.source:
            stored = registry.download(version.run_id, HELD_OUT_FILE, Path(scratch))
            if stored is None:
                raise Refusal(f"Version {version.version} has lost its cross-validation's table.")
            held_out = pd.read_parquet(stored)
            unit = "athlete" if split_unit(held_out) == "athlete" else "recording"
            seen = held_out[unit].map(athlete_key)
            is_new = ~index[unit].map(athlete_key).isin(seen).to_numpy()
            parts.append(_matching_rows(index, held_out))
        if is_new.any():
            model = registry.fetch(version, Path(scratch) / version.name)
            try:
                predictions = contest.job.task.predict(model, examples.take(is_new))
            except Exception as error:  # whatever features of another shape may cause
                raise Refusal(
                    f"Version {version.version} cannot be run on the present features: {error}"
                ) from error
            parts.append(predictions.set_axis(index.index[is_new]))
    predictions = pd.concat(parts, join="inner")
    return predictions[~predictions.index.duplicated(keep="last")]


def _matching_rows(index: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    key = ["recording", "time_s"]
    predicted = held_out.columns.difference([*index.columns, "fold"])
    stored = held_out.drop_duplicates(key).set_index(key)[predicted]
    return index[key].join(stored, on=key, how="inner")[predicted]
