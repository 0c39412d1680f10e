"""Two registered versions on the same athletes, each scored by a fit that did not see them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from mlflow.entities.model_registry import ModelVersion
from pydantic import BaseModel

from quietmark.core.athletes import athlete_key
from quietmark.core.examples import Examples
from quietmark.core.model import Model, Score
from quietmark.core.task import Columns, Task
from quietmark.errors import Refusal
from quietmark.lab.data.splits import split_unit
from quietmark.lab.registry.versions import HELD_OUT_FILE, Registry
from quietmark.lab.training.contest import Contest
from quietmark.lab.training.scoring import bootstrap


class PairedScore(BaseModel):
    challenger: Score
    champion: Score
    difference: Score  # challenger less champion, resampled in pairs


class Comparison(BaseModel):
    objective: str
    higher_is_better: bool
    data: str
    athletes: int
    examples: int
    scores: dict[str, PairedScore]

    @property
    def is_worse(self) -> bool:
        score = self.scores[self.objective]
        if score.difference.value is None:
            return score.challenger.value is None
        return score.difference.value < 0 if self.higher_is_better else score.difference.value > 0

    @property
    def direction(self) -> str:
        return "higher is better" if self.higher_is_better else "lower is better"

    @property
    def scope(self) -> str:
        return f"on {self.examples} {self.data} examples of {self.athletes} athlete(s)"

    def objective_text(self) -> str:
        score = self.scores[self.objective]
        return "\n".join(
            [
                f"{self.objective} ({self.direction}) {self.scope}, with 95% intervals:",
                f"  challenger  {score.challenger.text()}",
                f"  champion    {score.champion.text()}",
                f"  difference  {score.difference.text()}",
            ]
        )


def compare(
    registry: Registry, contest: Contest, challenger: ModelVersion, champion: ModelVersion
) -> Comparison:
    """On the present training side. The test athletes decide nothing."""
    task, examples = contest.job.task, contest.sides()[0]
    challengers = _unseen_predictions(registry, contest, challenger, examples)
    champions = _unseen_predictions(registry, contest, champion, examples)
    rows = challengers.index.intersection(champions.index)
    if rows.empty:
        raise Refusal("The two share no example that both can be scored on without having seen it.")
    index, seed = examples.index.loc[rows], contest.job.params.seed
    return Comparison(
        objective=task.objective,
        higher_is_better=task.higher_is_better,
        data=contest.origin.source,
        athletes=index["athlete"].nunique(),
        examples=len(index),
        scores=_paired_scores(task, index, challengers.loc[rows], champions.loc[rows], seed),
    )


def predict(task: Task, model: Model, examples: Examples) -> pd.DataFrame:
    try:
        return task.predict(model, examples)
    except Exception as error:  # whatever features of another shape may cause
        raise Refusal(
            f"Version {model.info.version} cannot be run on the present features: {error}"
        ) from error


def _paired_scores(
    task: Task, index: pd.DataFrame, challengers: pd.DataFrame, champions: pd.DataFrame, seed: int
) -> dict[str, PairedScore]:
    """Each of the task's scores for both tables of predictions, on the same resamples."""

    def score_both(columns: Columns) -> dict[str, float]:
        first = task.score({**columns, **{n: columns[f"challenger:{n}"] for n in challengers}})
        second = task.score({**columns, **{n: columns[f"champion:{n}"] for n in champions}})
        values = {}
        for name in first:
            if name in second:
                values[f"challenger:{name}"] = first[name]
                values[f"champion:{name}"] = second[name]
                values[f"difference:{name}"] = first[name] - second[name]
        return values

    both = index.join([challengers.add_prefix("challenger:"), champions.add_prefix("champion:")])
    by_name: dict[str, dict[str, Score]] = {}
    for key, score in bootstrap(score_both, both, seed).items():
        side, _, name = key.partition(":")
        by_name.setdefault(name, {})[side] = score
    return {name: PairedScore(**sides) for name, sides in by_name.items()}


def _unseen_predictions(
    registry: Registry, contest: Contest, version: ModelVersion, examples: Examples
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
            predictions = predict(contest.job.task, model, examples.take(is_new))
            parts.append(predictions.set_axis(index.index[is_new]))
    predictions = pd.concat(parts, join="inner")
    return predictions[~predictions.index.duplicated(keep="last")]


def _matching_rows(index: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    key = ["recording", "time_s"]
    predicted = held_out.columns.difference([*index.columns, "fold"])
    stored = held_out.drop_duplicates(key).set_index(key)[predicted]
    return index[key].join(stored, on=key, how="inner")[predicted]
