"""Smooth random signals."""

import numpy as np
from scipy.ndimage import gaussian_filter1d


def wander(
    rng: np.random.Generator, time_s: np.ndarray, over_s: float, columns: int = 1
) -> np.ndarray:
    """(n, columns), with a standard deviation near 1, changing over about `over_s`."""
    places = 3 * (time_s - time_s[0]) / over_s
    knots = rng.standard_normal((int(places[-1]) + 2, columns), np.float32)
    knots = 2.2 * gaussian_filter1d(knots, 1.3, axis=0)
    before = places.astype(int)
    share = (places - before)[:, None].astype(np.float32)
    return knots[before] * (1 - share) + knots[before + 1] * share
