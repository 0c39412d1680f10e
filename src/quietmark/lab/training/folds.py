"""Folds that keep a group whole."""

import numpy as np
import pandas as pd

from quietmark.core.task import Fold
from quietmark.lab.data.splits import GAP_S, groups_of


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
