"""How far the worker's job has come, in memory that the server can read."""

import multiprocessing
import time
from pathlib import Path

from quietmark.club import limits
from quietmark.club.errors import GONE, Missing

# A job's first moments say little about its pace.
_SETTLING_S = 2


class TakesLong(Exception):
    """The job gave up its place among the short ones."""


class Gauge:
    """Made by the server, and handed to the worker process as that starts."""

    def __init__(self) -> None:
        self._share = multiprocessing.get_context("spawn").RawValue("d", 0)
        self._beats = multiprocessing.get_context("spawn").RawValue("q", 0)

    def write(self, share: float) -> None:
        self._share.value = share
        self._beats.value += 1

    @property
    def share(self) -> float:
        return self._share.value

    @property
    def beats(self) -> int:
        """It rises with each sign of life."""
        return self._beats.value


class Listener:
    """Takes one job's progress in the worker process, and ends a job that should not go on."""

    def __init__(self, gauge: Gauge, folder: Path | None, may_take_long: bool) -> None:
        self._gauge, self._folder, self._may_take_long = gauge, folder, may_take_long
        self._first: tuple[float, float] | None = None

    def __call__(self, share: float) -> None:
        self._gauge.write(share)
        if self._folder and not self._folder.exists():
            raise Missing(GONE.format("recording"))
        now_s = time.monotonic()
        first_s, first_share = self._first = self._first or (now_s, share)
        spent_s, done = now_s - first_s, share - first_share
        if self._may_take_long or spent_s < _SETTLING_S or done <= 0:
            return
        if spent_s * (1 - share) / done > limits.SHORT_JOB_S:
            raise TakesLong
