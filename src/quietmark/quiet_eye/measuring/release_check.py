"""Whether given releases fit the signal, or are on another clock or in another unit.

Two things mark a release: the eye is still before it, and the bow's jolt often shakes the
electrodes just after. Each moment is ranked among the recording's own by both. That shows
how unlikely the releases' ranks would be by chance: as given, and all shifted together.
"""

from dataclasses import dataclass

import numpy as np

from quietmark.core.intervals import without_bounces
from quietmark.errors import Refusal, Remark, joined
from quietmark.quiet_eye.measuring.quiet_periods import BOUNCE_S
from quietmark.quiet_eye.measuring.trace import TRACE_HZ, Trace

FARTHEST_SHIFT_S = 30.0
# Closer than this, a shift is within the error of a switch or a tap.
NEAR_S = 0.25
# Other sports have a blow that follows the marked moment, as a putt's does, but not this late.
LATEST_BLOW_S = 1.5
_BY_CHANCE, _BEYOND_DOUBT, _CHANCE_OF_EACH = 1e-3, 1e-6, 0.5
_SPAN, _STEP, _THINNING = 30, 4, 2  # in samples of the trace
_MOST_RELEASES, _MOST_MOMENTS = 400, 20_000
_RESTLESS_SHARE = 0.25
_LONGEST_BOUNCING_S, _QUICKEST_TRIALS_S = 0.05, 0.7
_REMEDY = Remark(
    "Give --releases in seconds on the recording's clock; if these are right, --no-check-releases.",
    needs=["releases", "check_releases"],
)


@dataclass(frozen=True)
class _Signs:
    """For each moment of a trace, its rank among them from 0 to 1; NaN where it is unusable."""

    unrest: np.ndarray  # just before it
    jolt: np.ndarray  # how much more the signal goes to and fro just after it
    start_s: float

    def index_of(self, time_s: np.ndarray) -> np.ndarray:
        return np.rint((time_s - self.start_s) * TRACE_HZ / _THINNING).astype(np.int64)

    def chances(self, time_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of times: that random ones would be as still, and jolt as much."""
        from scipy.special import bdtr, gammaincc

        at = self.index_of(time_s)
        unrest, jolt = (ranks.take(at, mode="clip") for ranks in (self.unrest, self.jolt))
        known = np.isfinite(jolt) & (at >= 0) & (at < len(self.jolt))
        count = np.maximum(known.sum(axis=-1), 1)
        restless = count - (known & (unrest < 1 - _RESTLESS_SHARE)).sum(axis=-1)
        surprise = -np.log(np.where(known, 1 - jolt, 1)).sum(axis=-1)
        return bdtr(restless, count, _RESTLESS_SHARE), gammaincc(count, surprise)


def check_releases(trace: Trace, release_s: np.ndarray) -> list[str]:
    """Refuses releases that the signal contradicts. Returns notes on what it only doubts."""
    # Minutes may lie as close together as a switch's bounces do, but for much longer.
    given_s, release_s = np.sort(release_s), without_bounces(release_s, BOUNCE_S)
    if (
        len(given_s) < 2
        or np.ptp(given_s) < _LONGEST_BOUNCING_S
        or trace.values.shape[1] < 4 * _SPAN
    ):
        return []
    signs = _signs(trace)
    some_s = release_s[:: 1 + len(release_s) // _MOST_RELEASES]
    near_s = np.arange(-NEAR_S, NEAR_S, 0.02)
    still_here, jolt_here = (each.min() for each in signs.chances(some_s + near_s[:, None]))
    if jolt_here < _BEYOND_DOUBT:
        return []
    if _are_minutes(signs, given_s, min(still_here, jolt_here)):
        raise Refusal(
            f"The releases look like minutes: as seconds, all would fall in the "
            f"recording's first {given_s[-1] - trace.start_s:.1f} s. {_REMEDY}",
            _REMEDY.needs,
        )

    shifts_s = np.arange(-FARTHEST_SHIFT_S, FARTHEST_SHIFT_S, 0.04)
    shifts_s = shifts_s[abs(shifts_s) > NEAR_S]
    still, jolt = signs.chances(some_s + shifts_s[:, None])
    # Among very many releases, a faint rhythm would be beyond doubt too.
    is_clear = jolt.min() < min(_BEYOND_DOUBT, _CHANCE_OF_EACH ** len(some_s))
    if is_clear and jolt_here > _BY_CHANCE:
        sign, shift_s = "a jolt", shifts_s[jolt.argmin()]
    # Tense muscles at full draw would make nearly every other moment seem stiller.
    elif still.min() < _BEYOND_DOUBT**2 * still_here and np.median(still) > _BY_CHANCE:
        sign, shift_s = "a still eye", shifts_s[still.argmin()]
    else:
        return []
    finding = (
        f"The signal shows {sign} about {abs(shift_s):.1f} s "
        f"{'after' if shift_s > 0 else 'before'} each release, and not at the releases."
    )
    if 0 < shift_s < LATEST_BLOW_S:
        return [f"{finding} If that is the true release, the Quiet Eye is that much longer."]
    raise Refusal(joined(finding, _REMEDY))


def _are_minutes(signs: _Signs, release_s: np.ndarray, chance_as_seconds: float) -> bool:
    end_s = signs.start_s + len(signs.jolt) * _THINNING / TRACE_HZ
    if not signs.start_s <= 60 * release_s[0] <= 60 * release_s[-1] <= end_s:
        return False
    if np.quantile(np.diff(release_s), 0.75, method="higher") < _QUICKEST_TRIALS_S:
        return True
    # Minutes to two decimals are half a second out, each in its own way.
    own_s = 60 * release_s[:_MOST_RELEASES, None] + np.arange(-0.3, 0.31, 0.02)
    best = np.nan_to_num(signs.jolt.take(signs.index_of(own_s), mode="clip")).argmax(axis=1)
    # Each release had its pick of several moments, which flatters the chance.
    chance = signs.chances(own_s[np.arange(len(best)), best])[1] * 4.0 ** len(best)
    return bool(chance < _BY_CHANCE * chance_as_seconds)


def _signs(trace: Trace) -> _Signs:
    steps = trace.values[:, _STEP:] - trace.values[:, :-_STEP]
    sizes = np.abs(steps[:, :: 1 + steps.shape[1] // _MOST_MOMENTS])
    usual = np.array([np.median(row[row > 0]) if (row > 0).any() else np.inf for row in sizes])
    is_known = np.isfinite(steps).any(axis=0)
    steps = np.nan_to_num(steps / usual[:, None])

    def spans(each: np.ndarray) -> np.ndarray:
        total = np.cumsum(each, axis=-1, dtype=float)[..., ::_THINNING]
        return total[..., _SPAN // _THINNING :] - total[..., : -_SPAN // _THINNING]

    to_and_fro = (spans(np.abs(steps)) - np.abs(spans(steps))).sum(axis=0)
    energy = np.where(spans(is_known) == _SPAN, spans(steps**2).sum(axis=0), np.nan)
    lag = (_SPAN + 2 * _STEP) // _THINNING  # smoothing spreads a jolt back a little
    before = np.r_[np.full(lag, np.nan), energy[:-lag]]
    return _Signs(_ranks(before), _ranks(to_and_fro / np.sqrt(before + 1)), trace.start_s)


def _ranks(values: np.ndarray) -> np.ndarray:
    usual = values[:: 1 + len(values) // _MOST_MOMENTS]
    usual = np.sort(usual[np.isfinite(usual)])
    return np.where(np.isnan(values), np.nan, usual.searchsorted(values) / (len(usual) + 1))
