"""Lets one thread at a time work on each recording."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from quietmark.club import limits
from quietmark.club.errors import Busy


class Turns:
    def __init__(self) -> None:
        self._locks: dict[str, threading.Lock] = {}
        self._wanted: Counter[str] = Counter()
        self._counting = threading.Lock()

    def is_wanted(self, recording_id: str) -> bool:
        return recording_id in self._wanted

    @contextmanager
    def of(self, recording_id: str) -> Iterator[None]:
        with self._counting:
            if self._wanted.total() - len(self._wanted) >= limits.WAITING_JOBS:
                raise Busy("Many changes are waiting. Try again in a minute.")
            self._wanted[recording_id] += 1
            lock = self._locks.setdefault(recording_id, threading.Lock())
        try:
            with lock:
                yield
        finally:
            with self._counting:
                self._wanted[recording_id] -= 1
                if not self._wanted[recording_id]:
                    del self._wanted[recording_id], self._locks[recording_id]
