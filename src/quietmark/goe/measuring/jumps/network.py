"""Runs the finder's network over a body, and reads flights from what it says."""

from dataclasses import dataclass

import numpy as np

from quietmark.core.model import Predictor
from quietmark.goe.measuring.jumps.body import Body
from quietmark.goe.measuring.jumps.signals import RATE_HZ, SEEN, even_times, signals_of

NETWORK = "jump_finder"
SETTINGS = "jump_finder"
# For each moment: the log odds that the skater is in the air; the time since take-off and until
# landing; the log of how much slower than life it plays; and the log odds that it plays backwards.
OUTPUTS = 5
IN_AIR, SINCE_TAKEOFF, UNTIL_LANDING, SLOWNESS, BACKWARDS = range(OUTPUTS)
# The network sees a jump that plays up to about 1.6 times slower or faster than it assumes.
SLOW_MOTIONS = (1.0, 2.0, 4.0, 8.0)
TIME_UNIT_S = 0.2  # of the two times, so that they are near 1
_MARGIN_STEPS = 32  # of emptiness around a clip, which is how the network learnt where one ends
_PIECE_STEPS = 8192
_FAINTEST = 0.1
_SURE_STEPS = 5


@dataclass(frozen=True)
class Sighting:
    """What may be a flight, in seconds of the clip."""

    takeoff_s: float
    landing_s: float
    confidence: float
    viewed_at: float  # the slow motion that was assumed in order to see it
    slow_motion: float  # the one that it then seemed to have
    backwards_log_odds: float
    seen_share: float  # of the flight
    disagreement_s: float  # between the flight's moments, on where its two ends are

    @property
    def merit(self) -> float:
        """Of two sightings of one flight, the surer one that is nearer its own speed is better."""
        return self.confidence - abs(float(np.log(self.slow_motion / self.viewed_at)))

    def overlaps(self, other: "Sighting") -> bool:
        return self.takeoff_s < other.landing_s and other.takeoff_s < self.landing_s


@dataclass(frozen=True)
class View:
    """The network's outputs for a body, at one assumed slow motion."""

    time_s: np.ndarray
    outputs: np.ndarray
    is_seen: np.ndarray
    slow_motion: float

    @property
    def in_air(self) -> np.ndarray:
        return 1 / (1 + np.exp(-self.outputs[:, IN_AIR].clip(-30, 30)))

    def sightings(self) -> list[Sighting]:
        in_air = self.in_air
        edges = np.flatnonzero(np.diff(in_air > _FAINTEST, prepend=False, append=False))
        runs = [run for pair in edges.reshape(-1, 2) for run in _split_at_dips(in_air, *pair)]
        return [self._sighting(run, in_air[run]) for run in runs if self.is_seen[run].sum() >= 3]

    def between(self, takeoff_s: float, landing_s: float) -> Sighting | None:
        """What the network makes of a flight that someone else has marked."""
        run = slice(*np.searchsorted(self.time_s, [takeoff_s, landing_s]))
        return self._sighting(run, self.in_air[run]) if self.is_seen[run].sum() >= 3 else None

    def _sighting(self, run: slice, in_air: np.ndarray) -> Sighting:
        """Each moment of the flight votes, and the surer ones count for more."""
        outputs, unit_s = self.outputs[run], TIME_UNIT_S * self.slow_motion
        votes = np.column_stack(
            [
                self.time_s[run] - outputs[:, SINCE_TAKEOFF] * unit_s,
                self.time_s[run] + outputs[:, UNTIL_LANDING] * unit_s,
                outputs[:, SLOWNESS],
                outputs[:, BACKWARDS],
            ]
        )
        weights = in_air.astype(float) ** 2 + 1e-12
        means = np.average(votes, axis=0, weights=weights)
        variances = np.average((votes - means) ** 2, axis=0, weights=weights)
        flight = slice(*np.searchsorted(self.time_s, means[:2]))
        steps = max((means[1] - means[0]) * RATE_HZ / self.slow_motion, 1)
        return Sighting(
            takeoff_s=float(means[0]),
            landing_s=float(means[1]),
            confidence=float(np.sort(in_air)[-_SURE_STEPS:].sum() / _SURE_STEPS),
            viewed_at=self.slow_motion,
            slow_motion=self.slow_motion * float(np.exp(means[2].clip(-3, 3))),
            backwards_log_odds=float(means[3]),
            seen_share=float(self.is_seen[flight].sum() / steps),
            disagreement_s=float(np.sqrt(variances[:2].mean())),
        )


def view(model: Predictor, body: Body, slow_motion: float) -> View:
    """The mean of playing it forwards and backwards.

    That is steadier than either, and cancels any leaning of the network towards one direction.
    """
    time_s = even_times(body, slow_motion)
    signals = signals_of(body, time_s, slow_motion)
    forwards = _run(model, signals)
    backwards = _run(model, signals_of(body.backwards(), -time_s[::-1], slow_motion))[::-1].copy()
    backwards[:, [SINCE_TAKEOFF, UNTIL_LANDING]] = backwards[:, [UNTIL_LANDING, SINCE_TAKEOFF]]
    backwards[:, BACKWARDS] *= -1
    return View(time_s, (forwards + backwards) / 2, signals[:, SEEN] > 0, slow_motion)


def _run(model: Predictor, signals: np.ndarray) -> np.ndarray:
    """In pieces that overlap by more than the network sees, so that memory stays small."""
    padded = np.pad(signals, [(_MARGIN_STEPS, _MARGIN_STEPS), (0, 0)])
    pieces = (
        padded[None, start : start + _PIECE_STEPS + 2 * _MARGIN_STEPS]
        for start in range(0, len(signals), _PIECE_STEPS)
    )
    return np.vstack(
        [model.run(NETWORK, piece)[0][0, _MARGIN_STEPS:-_MARGIN_STEPS] for piece in pieces]
    )


def _split_at_dips(in_air: np.ndarray, start: int, end: int) -> list[slice]:
    """The two jumps of a quick combination may be joined by a faint stretch."""
    run = in_air[start:end]
    peak_before = np.maximum.accumulate(run)
    peak_after = np.maximum.accumulate(run[::-1])[::-1]
    depth = np.minimum(peak_before, peak_after) - run
    if depth.max() < 0.4:
        return [slice(start, end)]
    dip = start + int(depth.argmax())
    return _split_at_dips(in_air, start, dip) + _split_at_dips(in_air, dip + 1, end)
