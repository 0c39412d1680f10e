"""What the models see of one moment: the motion up to it, and the shooter's habit.

Hold features are relative to where the barrel points at that moment, and in units of the
discipline's good radius. No feature knows where the target is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from quietmark.shot.disciplines import Discipline
from quietmark.shot.motion import EPSILON_S, Window

GRID_HZ = 100
HOLD_S = 2.8
SHORTEST_S = 0.5
# The paper's samples 500 to 700.
PAPER_S = 0.8
PAPER_NAMES = tuple(kind + axis for kind in ("StdG", "StdA", "StdAcc", "R") for axis in "xyz")

# Ages in grid steps. Where the barrel was is averaged over bins that widen with age.
_BIN_EDGES = np.array(
    [1, 2, 3, 4, 6, 8, 11, 14, 18, 23, 29, 36, 45, 56, 70, 90, 115, 150, 200, 280]
)
_SPANS = np.array([25, 50, 100, 200, 280])
_LAST_SECOND = slice(2, 3)  # of the spans
_OLDER = slice(12, None)  # of the bins: from 0.45 s
_AGES_S = np.arange(round(HOLD_S * GRID_HZ)) / GRID_HZ
_BINS = len(_BIN_EDGES) - 1
# Keeps the logarithm of a dead-still trace finite.
_SMALLEST_SPREAD = 0.02
# A habit counts as if this many shots had shown none.
_HABIT_PRIOR_SHOTS = 3

# Columns of a feature vector. Those in two rows are for the horizontal and the vertical axis.
PAPER = np.arange(len(PAPER_NAMES))
OFFSETS = PAPER.size + np.arange(2 * _BINS).reshape(2, -1)
SPREADS = OFFSETS.max() + 1 + np.arange(4 * len(_SPANS))
_OF_HABIT = OFFSETS[:, [0, 1, 3, 6, 9, 13, 15, 17, 18]]
_OF_USUAL = SPREADS.reshape(4, -1)[:, [2, 3]].ravel()
HABIT_OFFSETS = SPREADS.max() + 1 + np.arange(_OF_HABIT.size).reshape(2, -1)
USUAL_SPREADS = HABIT_OFFSETS.max() + 1 + np.arange(_OF_USUAL.size)
COUNT = int(USUAL_SPREADS.max()) + 1


@dataclass(frozen=True)
class Habit:
    """Sums over the same moment of a session's earlier shots.

    Sights are set to where a shooter habitually fires, so the usual offset is no error.
    """

    shots: int
    offsets: np.ndarray
    spreads: np.ndarray

    @classmethod
    def of(cls, earlier: Sequence[np.ndarray]) -> "Habit":
        total = np.sum(earlier, axis=0) if earlier else np.zeros(COUNT)
        return cls(len(earlier), total[_OF_HABIT].ravel(), total[_OF_USUAL])


def describe(window: Window, discipline: Discipline, habit: Habit) -> tuple[np.ndarray, float]:
    """The feature vector at a window's end, and for how long the barrel has been on aim."""
    ages_s = _AGES_S[: int((window.duration_s + EPSILON_S) * GRID_HZ) + 1]
    aim_deg = window.aim_deg(window.motion.time_s[-1] - ages_s)  # the newest first
    held = _held_steps(aim_deg, discipline.hold_deg)
    # Raising the gun says nothing about the hold; but a wild last second does.
    aim = (aim_deg[:, : max(held, GRID_HZ)] - aim_deg[:, :1]) / discipline.good_deg
    own = np.concatenate([paper_features(window), *_hold_features(aim)])
    habit_offsets = habit.offsets / (habit.shots + _HABIT_PRIOR_SHOTS)
    usual_spreads = (habit.spreads + own[_OF_USUAL]) / (habit.shots + 1)
    return np.concatenate([own, habit_offsets, usual_spreads]), held / GRID_HZ


def paper_features(window: Window) -> np.ndarray:
    """The paper's twelve, over the window's last 0.8 s, in the order of `PAPER_NAMES`."""
    motion = window.motion
    first = motion.time_s.searchsorted(motion.time_s[-1] - PAPER_S + EPSILON_S)
    signals = np.empty((9, len(motion) - first))
    signals[:3], signals[6:] = motion.rate_dps[first:].T, motion.acc_g[first:].T
    signals[3:6] = angle_deg = window.angle_deg[:, first:]
    shares = np.full(signals.shape[1], 1 / signals.shape[1])
    signals -= (signals @ shares)[:, None]
    deviations = np.sqrt((signals * signals) @ shares)
    return np.concatenate([deviations, angle_deg.max(axis=1) - angle_deg.min(axis=1)])


def _held_steps(aim_deg: np.ndarray, hold_deg: float) -> int:
    last_second = aim_deg[:, :GRID_HZ]
    squares = (aim_deg - last_second.sum(axis=1, keepdims=True) / last_second.shape[1]) ** 2
    strays = squares[0] + squares[1] > hold_deg**2
    first = int(strays.argmax())
    return first if strays[first] else len(strays)


def _hold_features(aim: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the barrel was, and the logarithms of its spread and speed over several spans."""
    over_bins, over_spans, over_steps = _averages(aim.shape[1])
    means = aim @ over_spans
    deviations = np.sqrt(np.abs((aim * aim) @ over_spans - means * means))
    per_tenth_s = np.abs(aim[:, 1:] - aim[:, :-1]) @ over_steps * (GRID_HZ / 10)
    spreads = np.concatenate([deviations, per_tenth_s]) + _SMALLEST_SPREAD

    # Older places tell where the centre is, and a far swing or the approach tells little more.
    offsets = aim @ over_bins
    centre, reach = means[:, _LAST_SECOND], 0.5 * np.sqrt(spreads[:2, _LAST_SECOND])
    offsets[:, _OLDER] = centre + reach * np.tanh((offsets[:, _OLDER] - centre) / reach)
    return offsets.ravel(), np.log(spreads.ravel())


@cache
def _averages(known: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Matrices that average a hold of this many steps. Beyond it, bins take its mean."""
    ages = np.arange(len(_AGES_S))[:, None]
    bins = (_BIN_EDGES[:-1] <= ages) & (ages < _BIN_EDGES[1:])
    bins = bins / bins.sum(axis=0)
    spans, steps = ages[:known] < _SPANS, ages[: known - 1] < _SPANS - 1
    over_bins = bins[:known] + bins[known:].sum(axis=0) / known
    return over_bins, spans / spans.sum(axis=0), steps / steps.sum(axis=0)
