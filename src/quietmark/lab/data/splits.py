"""Who is on which side, and folds that keep a group whole."""

import datetime
from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from quietmark.core.athletes import athlete_key
from quietmark.core.recording import About, Side
from quietmark.core.task import Fold

TEST_ONE_IN = 5
# Fewer leave no room for a search inside a fold.
MIN_ATHLETES = 3
MIN_RECORDINGS = 5
TIME_BLOCKS = 20
GAP_S = 10.0

Unit = Literal["athlete", "recording", "time"]
SPLIT_WORDING: Mapping[Unit, str] = {
    "athlete": "by athlete",
    "recording": "by recording (too few athletes to split by athlete)",
    "time": f"by time with a {GAP_S:g} s gap (too few athletes and recordings)",
}


def by_age(abouts: Iterable[About]) -> list[About]:
    """The earliest addition first."""
    never = datetime.datetime.min.replace(tzinfo=datetime.UTC)
    return sorted(abouts, key=lambda about: about.added or never)


def sides_of(abouts: Iterable[About]) -> dict[str, Side]:
    """Each athlete's side, by `athlete_key`. Where clones disagree, the earlier addition holds."""
    return {athlete_key(about.athlete): about.side for about in reversed(by_age(abouts))}


def next_side(sides: Iterable[Side]) -> Side:
    """The side that keeps one athlete in five for testing."""
    taken = list(sides)
    return "test" if taken.count("test") < (len(taken) + 1) // TEST_ONE_IN else "train"


def split_unit(index: pd.DataFrame) -> Unit:
    if index["athlete"].nunique() >= MIN_ATHLETES:
        return "athlete"
    return "recording" if index["recording"].nunique() >= MIN_RECORDINGS else "time"


def groups_of(index: pd.DataFrame) -> pd.Series:
    """The unit that folds keep whole and that the bootstrap draws."""
    if (unit := split_unit(index)) != "time":
        return index[unit]
    in_order = index.sort_values(["recording", "time_s"]).index
    blocks = np.arange(len(index)) * TIME_BLOCKS // len(index)
    return pd.Series([f"block {block:02d}" for block in blocks], index=in_order).reindex(
        index.index
    )


def clean_folds(index: pd.DataFrame, count: int) -> list[Fold]:
    """At most `count` folds. No group is on both sides, and a shared recording keeps a gap.

    A fold that would leave nothing to train on is left out, so a handful of examples may give none.
    """
    from sklearn.model_selection import GroupKFold

    if index["group"].nunique() < 2:  # as inside a fold that leaves one athlete to train on
        index = index.assign(group=groups_of(index))
    groups = index["group"].to_numpy()
    names = np.unique(groups)
    if (count := min(count, len(names))) < 2:
        return []
    if index.groupby("recording")["group"].nunique().max() == 1:
        return list(GroupKFold(count).split(groups, groups=groups))
    # Neighbouring blocks are held out together, so that the gaps cost few examples.
    masks = (np.isin(groups, run) for run in np.array_split(names, count))
    folds = ((np.flatnonzero(~_near(index, mask)), np.flatnonzero(mask)) for mask in masks)
    return [fold for fold in folds if len(fold[0])]


def _near(index: pd.DataFrame, held_out: np.ndarray) -> np.ndarray:
    span_s = index[held_out].groupby("recording")["time_s"].agg(["min", "max"])
    first_s, last_s = span_s.reindex(index["recording"]).to_numpy().T
    return index["time_s"].between(first_s - GAP_S, last_s + GAP_S).to_numpy() | held_out
