"""The gyroscope's bias, estimated from the past alone."""

from itertools import product

import numpy as np

from quietmark.shot.measuring.motion import EPSILON_S, Motion

BLOCK_S = 0.5
# A sensor that warms up changes its bias, so the last minute counts before the last ten.
RECENT_S, MEMORY_S = 60.0, 600.0
MOST_BLOCKS = 120
# The spread of the rates in a block, for a gun that lies still and for one that is held still.
RESTING_DPS, HOLDING_DPS = 0.25, 6.0


def block_of(time_s: np.ndarray | float) -> np.ndarray:
    return np.floor((time_s + EPSILON_S) / BLOCK_S)


class GyroBias:
    """The median rate of recent half-seconds at rest.

    Failing those it takes the holds, in which the barrel keeps coming back to the target.
    """

    def __init__(self) -> None:
        self._start_s = np.empty(0)
        self._mean_dps = np.empty((0, 3))
        self._spread_dps = np.empty(0)
        self._latest: tuple[float, np.ndarray] | None = None

    def add(self, motion: Motion) -> None:
        """Take in whole blocks, later than those before."""
        if motion.sensor != "IMU" or not len(motion):
            return
        blocks, firsts, counts = np.unique(
            block_of(motion.time_s), return_index=True, return_counts=True
        )
        mean = np.add.reduceat(motion.rate_dps, firsts) / counts[:, None]
        square = np.add.reduceat(motion.rate_dps**2, firsts) / counts[:, None]
        spread = np.sqrt(np.maximum(square - mean**2, 0).sum(axis=1))
        # A stream must not grow for ever; a late shot may still ask about the last minute.
        kept, full = self._start_s > motion.time_s[0] - MEMORY_S - 60, counts >= 10
        self._start_s = np.concatenate([self._start_s[kept], blocks[full] * BLOCK_S])
        self._mean_dps = np.concatenate([self._mean_dps[kept], mean[full]])
        self._spread_dps = np.concatenate([self._spread_dps[kept], spread[full]])

    def forget(self, start_s: float, end_s: float) -> None:
        """Ignore the blocks that lie wholly before `end_s` and reach past `start_s`."""
        first, last = self._start_s.searchsorted((start_s - BLOCK_S, end_s - BLOCK_S), "right")
        self._spread_dps[first:last] = np.inf
        self._latest = None

    def at(self, time_s: float) -> np.ndarray:
        """From the blocks that ended by this time."""
        edge_s = float(block_of(time_s)) * BLOCK_S
        if self._latest is None or self._latest[0] != edge_s:
            self._latest = edge_s, self._estimate(edge_s)
        return self._latest[1]

    def _estimate(self, edge_s: float) -> np.ndarray:
        for age_s, limit_dps in product((RECENT_S, MEMORY_S), (RESTING_DPS, HOLDING_DPS)):
            known = slice(*self._start_s.searchsorted((edge_s - age_s, edge_s)))
            calm = (self._spread_dps[known] < limit_dps).nonzero()[0][-MOST_BLOCKS:]
            if len(calm) >= 2:
                # The median, in a tenth of the time that `np.median` takes over so few.
                ordered = np.sort(self._mean_dps[known].take(calm, axis=0), axis=0)
                return (ordered[(len(calm) - 1) // 2] + ordered[len(calm) // 2]) / 2
        return np.zeros(3)
