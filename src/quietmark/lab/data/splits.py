"""Who is on which side, and the groups that folds keep whole."""

import datetime
from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from quietmark.core.athletes import athlete_key
from quietmark.core.recording import About, Side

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
