"""Unbroken stretches of motion, and the angles that they integrate to."""

from dataclasses import dataclass

import numpy as np

from quietmark.shot.measuring.motion import EPSILON_S, LONGEST_GAP_S, Motion


@dataclass(frozen=True)
class Window:
    """The motion around one shot."""

    motion: Motion
    angle_deg: np.ndarray  # (3, n), zero at the first sample

    def aim_deg(self, time_s: np.ndarray) -> np.ndarray:
        """Where the barrel points at these times: (2, n), to the right and up."""
        return _aim_deg(time_s, self.motion.time_s, self.angle_deg)

    def points_deg(self, time_s: np.ndarray) -> np.ndarray:
        """The same as complex numbers, whose real part is to the right."""
        return np.array([1, 1j]) @ self.aim_deg(time_s)


@dataclass(frozen=True)
class Holds:
    """The motion up to each of several moments. A shot has fifty, so they are worked on at once."""

    motion: Motion
    turned_deg: np.ndarray  # (3, samples): the rates integrated, bias and all
    first: np.ndarray  # for each hold, the positions of its first and its last sample
    last: np.ndarray
    bias_dps: np.ndarray  # (holds, 3)

    @property
    def end_s(self) -> np.ndarray:
        return self.motion.time_s[self.last]

    @property
    def duration_s(self) -> np.ndarray:
        return self.end_s - self.motion.time_s[self.first]

    def since(self, start_s: np.ndarray) -> "Holds":
        first = np.maximum(self.first, self.motion.time_s.searchsorted(start_s))
        return Holds(self.motion, self.turned_deg, first, self.last, self.bias_dps)

    def aim_deg(self, ages_s: np.ndarray) -> np.ndarray:
        """(holds, 2, ages): where the barrel pointed so long before the end, less where it ends."""
        aim_deg = _aim_deg(self.end_s[:, None] - ages_s, self.motion.time_s, self.turned_deg)
        drift_deg = (self.bias_dps[:, [2, 0]] * [-1, 1])[..., None] * ages_s
        return (aim_deg - aim_deg[..., :1]).swapaxes(0, 1) + drift_deg

    def angles_deg(self) -> np.ndarray:
        """(3, holds, samples), less the last angle: newest first, then zeros to one length."""
        last = self.last[:, None]
        rows = last - np.arange((self.last - self.first).max() + 1)
        rows = np.where(rows < self.first[:, None], last, rows)
        ages_s = self.end_s[:, None] - self.motion.time_s[rows]
        turned_deg = self.turned_deg.take(rows, axis=1) - self.turned_deg[:, last]
        return turned_deg + self.bias_dps.T[..., None] * ages_s

    def mean_and_variance(self) -> tuple[np.ndarray, np.ndarray]:
        """Each (holds, 6): of the rates, then of the accelerations."""
        start = self.first.min()
        part = self.motion[start : self.last.max() + 1]
        values = np.zeros((12, len(part) + 1))  # `reduceat` takes no position beyond the end
        values[:3, :-1], values[3:6, :-1] = part.rate_dps.T, part.acc_g.T
        np.square(values[:6], out=values[6:])
        edges = np.array([self.first, self.last + 1]).T.ravel() - start
        means = (np.add.reduceat(values, edges, axis=1)[:, ::2] / (self.last + 1 - self.first)).T
        return means[:, :6], np.maximum(means[:, 6:] - means[:, :6] ** 2, 0)


def cut_window(
    motion: Motion, start_s: float, anchor_s: float, end_s: float, bias_dps: np.ndarray
) -> Window | None:
    """As much of a span as is unbroken around `anchor_s`; None if that lies in a gap."""
    part = motion.between(start_s, end_s)
    found, first, last = _unbroken(part.time_s, np.array([start_s]), np.array([anchor_s]))
    if not found[0]:
        return None
    part = part[first[0] : last[0] + 1]
    return Window(part, _integrated(part.time_s, part.rate_dps - bias_dps))


def cut_holds(
    motion: Motion, end_s: np.ndarray, bias_dps: np.ndarray, shortest_s: float, longest_s: float
) -> tuple[np.ndarray, Holds | None]:
    """Which of these moments follow enough unbroken motion, and the holds of those."""
    part = motion.between(end_s.min() - longest_s, end_s.max())
    found, first, _ = _unbroken(part.time_s, end_s - longest_s, end_s)
    last = part.time_s.searchsorted(end_s + EPSILON_S) - 1
    found[found] = part.time_s[last[found]] - part.time_s[first[found]] >= shortest_s
    if not found.any():
        return found, None
    turned_deg = _integrated(part.time_s, part.rate_dps)
    return found, Holds(part, turned_deg, first[found], last[found], bias_dps[found])


def _unbroken(
    time_s: np.ndarray, start_s: np.ndarray, anchor_s: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether each anchor has samples, and the first and last that no gap parts from it."""
    first = time_s.searchsorted(start_s - EPSILON_S)
    anchor = time_s.searchsorted(anchor_s + EPSILON_S) - 1
    found = anchor > first
    found[found] = anchor_s[found] - time_s[anchor[found]] <= LONGEST_GAP_S / 2
    before_gaps = np.flatnonzero(time_s[1:] - time_s[:-1] > LONGEST_GAP_S)
    ends = np.concatenate([[-1], before_gaps, [len(time_s) - 1]])
    own = ends.searchsorted(anchor)
    return found, np.maximum(first, ends[own - 1] + 1), ends[own]


def _integrated(time_s: np.ndarray, rate_dps: np.ndarray) -> np.ndarray:
    turns_deg = np.zeros((3, len(time_s)))
    np.multiply(rate_dps[1:].T, time_s[1:] - time_s[:-1], out=turns_deg[:, 1:])
    return turns_deg.cumsum(axis=1)


def _aim_deg(time_s: np.ndarray, own_s: np.ndarray, angle_deg: np.ndarray) -> np.ndarray:
    return np.array(
        [-np.interp(time_s, own_s, angle_deg[2]), np.interp(time_s, own_s, angle_deg[0])]
    )
