"""The bootstrap over groups, such as athletes, whose rows are not independent."""

import numpy as np
import pandas as pd


def resampled_rows(groups: pd.Series, count: int, seed: int) -> list[np.ndarray]:
    """Row positions for each of `count` resamples of whole groups."""
    members = list(groups.groupby(groups.to_numpy()).indices.values())
    draws = np.random.default_rng(seed).integers(len(members), size=(count, len(members)))
    return [np.concatenate([members[group] for group in draw]) for draw in draws]
