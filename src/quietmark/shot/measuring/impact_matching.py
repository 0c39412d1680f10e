"""Pairs impacts with shots, and says so where it cannot be sure."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from quietmark.errors import Remark, joined

if TYPE_CHECKING:
    import pandas as pd

# How far apart the two times of one shot may be: on the recording's clock, and on another.
SAME_CLOCK_S, OTHER_CLOCK_S = 0.5, 1.0
FEWEST_TO_ALIGN = 3
_BY_TIME = "Add a column fired_s to the impacts, in seconds on the recording's clock."


@dataclass(frozen=True)
class Matching:
    rows: np.ndarray  # for each shot, its impact's row, or -1
    remark: str | None

    @property
    def failed(self) -> bool:
        return bool((self.rows < 0).all())


def match_impacts(
    fired_s: np.ndarray, impacts: "pd.DataFrame", is_match: np.ndarray | None = None
) -> Matching:
    """By time where the impacts have one; otherwise only where nothing is seen to be missing.

    Impacts that do not fit all shots may be those of the match alone, which `is_match` marks.
    """
    if not len(fired_s) or not len(impacts):
        return _nothing(fired_s, "there is nothing to pair.")
    for column in ("fired_s", "clock_s"):
        if column in impacts and impacts[column].notna().any():
            return _by_time(fired_s, impacts[column].to_numpy(float), column == "fired_s", is_match)
    if "is_in_order" in impacts:
        return _nothing(fired_s, f"the file lists each card's holes from the best. {_BY_TIME}")
    numbers = impacts["shot"].to_numpy(float)
    of_all = _by_count(fired_s, numbers)
    if not of_all.failed or is_match is None or is_match.all() or not is_match.any():
        return of_all
    if (of_match := _by_count(fired_s[is_match], numbers, "match shots")).failed:
        return of_all
    rows = np.full(len(fired_s), -1)
    rows[is_match] = of_match.rows
    return Matching(rows, of_match.remark)


def _by_time(
    fired_s: np.ndarray, impact_s: np.ndarray, same_clock: bool, is_match: np.ndarray | None
) -> Matching:
    fewer = min(len(fired_s), np.isfinite(impact_s).sum())
    rows = _nearest(fired_s, impact_s, SAME_CLOCK_S)
    if not same_clock or (rows >= 0).sum() <= fewer / 2:
        offset_s = clock_offset_s(fired_s, impact_s[np.isfinite(impact_s)])
        if offset_s is None:
            return _nothing(
                fired_s, f"their times fit the shots' rhythm in no way, or in several. {_BY_TIME}"
            )
        rows = _nearest(fired_s, impact_s - offset_s, OTHER_CLOCK_S)
    return Matching(rows, _left_over(rows, len(impact_s), is_match))


def _nearest(fired_s: np.ndarray, impact_s: np.ndarray, tolerance_s: float) -> np.ndarray:
    """A shot and an impact pair up if each is the only one near the other."""
    near = np.abs(fired_s[:, None] - impact_s) <= tolerance_s
    near &= (near.sum(axis=1, keepdims=True) == 1) & (near.sum(axis=0) == 1)
    return np.where(near.any(axis=1), near.argmax(axis=1), -1)


def clock_offset_s(fired_s: np.ndarray, impact_s: np.ndarray) -> float | None:
    """The one offset that lines up most shots, if it clearly beats every other."""
    offsets_s = np.sort((impact_s - fired_s[:, None]).ravel())
    votes = offsets_s.searchsorted(offsets_s + OTHER_CLOCK_S) - np.arange(len(offsets_s))
    best = int(votes.argmax())
    rival = votes[np.abs(offsets_s - offsets_s[best]) > 2 * OTHER_CLOCK_S].max(initial=0)
    fewer = min(len(fired_s), len(impact_s))
    # With an even rhythm, a shift by one shot loses only the pair at the end.
    if votes[best] < max(FEWEST_TO_ALIGN, 0.6 * fewer, rival + 2):
        return None
    return float(np.median(offsets_s[best : best + votes[best]]))


def _by_count(fired_s: np.ndarray, numbers: np.ndarray, which: str = "shots") -> Matching:
    shots = len(fired_s)
    if np.isnan(numbers).all():
        numbers = np.arange(1, len(numbers) + 1)
    elif not (np.isin(numbers, np.arange(1, 100_000)).all() and len(set(numbers)) == len(numbers)):
        return _nothing(fired_s, f"their shot numbers repeat or do not count from 1. {_BY_TIME}")
    elif len(numbers) == shots == np.ptp(numbers) + 1:  # a later series of a longer match
        numbers = numbers - numbers.min() + 1
    if numbers.max() != shots:
        why = (
            f"the recording has {shots} shots and the impacts count {numbers.max():.0f}, with no "
            f"times to tell which are missing. {_BY_TIME}"
        )
        if (extra := shots - int(numbers.max())) > 0:
            why = Remark(
                f"{why} If the recording starts with sighters, give their number, {extra}, with "
                "--sighters.",
                ["sighters"],
            )
        return _nothing(fired_s, why)
    rows = np.full(shots, -1)
    rows[numbers.astype(int) - 1] = np.arange(len(numbers))
    remark = f"The impacts have no times, so they are paired with the {which} in order."
    return Matching(rows, f"{remark} {_left_over(rows, len(numbers)) or ''}".strip())


def _left_over(rows: np.ndarray, impacts: int, is_match: np.ndarray | None = None) -> str | None:
    """Shots have their numbers in the match. Sighters need no impact."""
    counted = rows[is_match] if is_match is not None and is_match.any() else rows
    sides = (
        ("Shots without an impact", np.flatnonzero(counted < 0)),
        ("Impacts without a shot", np.setdiff1d(np.arange(impacts), rows)),
    )
    sentences = [
        f"{label}: {', '.join(map(str, left[:12] + 1))}{' and more' * (len(left) > 12)}."
        for label, left in sides
        if len(left)
    ]
    return " ".join(sentences) or None


def _nothing(fired_s: np.ndarray, why: str) -> Matching:
    return Matching(np.full(len(fired_s), -1), joined("No impact is paired with a shot:", why))
