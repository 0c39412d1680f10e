"""What the models see of one moment: the motion up to it, and the shooter's habit.

Hold features are relative to where the barrel points at that moment, and in units of the
discipline's good radius. No feature knows where the target is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring.motion import EPSILON_S
from quietmark.shot.measuring.windows import Holds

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
_AGES = np.arange(round(HOLD_S * GRID_HZ))
_SPAN_STARTS, _BIN_WIDTHS = np.r_[0, _SPANS[:-1]], np.diff(_BIN_EDGES)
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

    def added_to(self, own: np.ndarray) -> np.ndarray:
        """Whole feature vectors, from rows that `describe` gave."""
        offsets = (self.offsets / (self.shots + _HABIT_PRIOR_SHOTS))[None].repeat(len(own), axis=0)
        spreads = (self.spreads + own[:, _OF_USUAL]) / (self.shots + 1)
        return np.concatenate([own, offsets, spreads], axis=1)


def describe(holds: Holds, discipline: Discipline) -> tuple[np.ndarray, np.ndarray]:
    """Each hold's features that need no habit, and for how long the barrel has been on aim."""
    steps = np.minimum((holds.duration_s + EPSILON_S) * GRID_HZ + 1, len(_AGES)).astype(int)
    aim_deg = holds.aim_deg(_AGES / GRID_HZ)
    held = _held_steps(aim_deg, steps, discipline.hold_deg)
    # Raising the gun says nothing about the hold; but a wild last second does.
    known = np.minimum(steps, np.maximum(held, GRID_HZ))
    of_hold = _hold_features(aim_deg / discipline.good_deg, known[:, None, None])
    return np.concatenate([*_paper_features(holds), *of_hold], axis=1), held / GRID_HZ


def _paper_features(holds: Holds) -> list[np.ndarray]:
    """The paper's twelve, over the last 0.8 s, in the order of `PAPER_NAMES`."""
    recent = holds.since(holds.end_s - PAPER_S + EPSILON_S)
    deviations = np.sqrt(recent.mean_and_variance()[1])
    angle_deg, samples = recent.angles_deg(), recent.last + 1 - recent.first
    squares = np.einsum("ahs,ahs->ah", angle_deg, angle_deg) / samples
    deviation_deg = np.sqrt(np.abs(squares - (angle_deg.sum(axis=2) / samples) ** 2))
    range_deg = angle_deg.max(axis=2) - angle_deg.min(axis=2)
    return [deviations[:, :3], deviation_deg.T, deviations[:, 3:], range_deg.T]


def _held_steps(aim_deg: np.ndarray, steps: np.ndarray, hold_deg: float) -> np.ndarray:
    """Of the `steps` that a hold has, how many pass before it strays from its last second."""
    has = steps[:, None] > _AGES
    shares = has[:, :GRID_HZ, None] / np.minimum(steps, GRID_HZ)[:, None, None]
    squares = (aim_deg - aim_deg[..., :GRID_HZ] @ shares) ** 2
    is_held = has & (squares[:, 0] + squares[:, 1] <= hold_deg**2)
    return np.where(is_held.all(axis=1), steps, is_held.argmin(axis=1))


def _hold_features(aim: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the barrel was, and the logarithms of its spread and speed over several spans."""
    is_known, counts = known > _AGES, np.minimum(known, _SPANS)
    aim = aim * is_known
    means = _span_sums(aim) / counts
    deviations = np.sqrt(np.abs(_span_sums(aim * aim) / counts - means * means))
    moves = np.zeros_like(aim)
    np.subtract(aim[..., 1:], aim[..., :-1], out=moves[..., 1:])
    per_tenth_s = _span_sums(np.abs(moves) * is_known) / (counts - 1) * (GRID_HZ / 10)
    spreads = np.concatenate([deviations, per_tenth_s], axis=1) + _SMALLEST_SPREAD
    # Beyond what is known of a hold, bins take its mean.
    filled = np.where(is_known, aim, means[..., -1:])
    offsets = np.add.reduceat(filled, _BIN_EDGES[:-1], axis=-1) / _BIN_WIDTHS
    # Older places tell where the centre is, and a far swing or the approach tells little more.
    centre, reach = means[..., _LAST_SECOND], 0.5 * np.sqrt(spreads[:, :2, _LAST_SECOND])
    offsets[..., _OLDER] = centre + reach * np.tanh((offsets[..., _OLDER] - centre) / reach)
    return offsets.reshape(len(aim), -1), np.log(spreads).reshape(len(aim), -1)


def _span_sums(values: np.ndarray) -> np.ndarray:
    """Not by a matrix product, whose threads would wait for a core that is decoding a clip."""
    return np.add.reduceat(values, _SPAN_STARTS, axis=-1).cumsum(axis=-1)
