"""Keeps a long job, such as an hour's clip, out of the way of everyone's short ones."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from quietmark.club.errors import Busy
from quietmark.club.worker.process import STOPPING, Worker
from quietmark.club.worker.progress import TakesLong


class Lanes:
    """Every job starts in the standing worker. One whose progress is slow starts anew in another.

    That one lives only while there are long jobs, as a club's laptop has little memory to spare.
    """

    def __init__(self, champions: Path) -> None:
        self._champions = champions
        self._short = Worker(champions)
        self._long: Worker | None = None
        self._long_jobs, self._is_closed = 0, False
        self._changing = threading.Lock()

    def call(
        self,
        job: str,
        *,
        folder: Path | None = None,
        on_progress: Callable[[float], None] | None = None,
        **arguments: Any,
    ) -> Any:
        """`folder` is the recording's own, in which the job may keep work."""
        try:
            return self._short.call(job, arguments, folder, on_progress)
        except TakesLong:
            if on_progress:
                on_progress(0)
        long = self._join_long_lane()
        try:
            return long.call(job, arguments, folder, on_progress)
        finally:
            self._leave_long_lane()

    def close(self) -> None:
        with self._changing:
            self._is_closed = True
            workers = [self._short, self._long]
        for worker in filter(None, workers):
            worker.close()

    def _join_long_lane(self) -> Worker:
        with self._changing:
            if self._is_closed:
                raise Busy(STOPPING)
            self._long = self._long or Worker(self._champions, takes_long_jobs=True)
            self._long_jobs += 1
            return self._long

    def _leave_long_lane(self) -> None:
        with self._changing:
            self._long_jobs -= 1
            if self._long and not self._long_jobs and not self._is_closed:
                self._long.close()
                self._long = None
