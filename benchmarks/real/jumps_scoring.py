"""What the checks of the jump finder share."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.lab.training.scoring import bootstrap

Columns = Mapping[str, np.ndarray]


def match(jumps: Sequence[Jump], takeoff_s: float, landing_s: float) -> Jump | None:
    """The jump whose middle lies within that flight."""
    inside = (j for j in jumps if takeoff_s < (j.takeoff_s + j.landing_s) / 2 < landing_s)
    return next(inside, None)


def false_jumps(jumps: Sequence[Jump], flights: Sequence[tuple[float, float]]) -> int:
    return len(jumps) - sum(match(jumps, *flight) is not None for flight in flights)


def with_intervals(score: Callable[[Columns], dict], table: pd.DataFrame) -> dict:
    """Bootstrapped over the table's `group`."""
    if table.empty:
        return {}
    scores = bootstrap(score, table.reset_index(drop=True), 0)
    return {name: each.model_dump() for name, each in scores.items()}


def shares(table: pd.DataFrame, *names: str) -> dict:
    return with_intervals(lambda columns: {name: columns[name].mean() for name in names}, table)


def replay_row(jump: Jump | None, playback: str) -> dict:
    """For a flight in a clip that was slowed or reversed, and whose speed nobody stated."""
    return {
        "found": jump is not None,
        "recognised": jump is not None and jump.playback == playback,
        "given_a_height": jump is not None and jump.height_m is not None,
    }


def replay_scores(table: pd.DataFrame) -> dict:
    return {
        str(replay): shares(rows, "found", "recognised", "given_a_height")
        for replay, rows in table.groupby("replay")
    }
