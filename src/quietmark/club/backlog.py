"""Runs the analyses that no request waits for. The history lists them, so a restart loses none."""

import logging
import threading
import time

from quietmark.club import limits
from quietmark.club.errors import Busy
from quietmark.club.history.records import Progress
from quietmark.club.history.store import History
from quietmark.club.recordings import Recordings
from quietmark.errors import Refusal

_RETRY_S = 5
_FAULT = "Something went wrong inside Quietmark. Its log says what."


class Backlog:
    def __init__(self, history: History, recordings: Recordings) -> None:
        self._history, self._recordings = history, recordings
        self._working: set[str] = set()
        self._errors: dict[str, str] = {}
        self._changing = threading.Lock()
        # A day's clips, dropped at once, must leave the worker places for the coaches' requests.
        self._places = threading.Semaphore(limits.WAITING_JOBS // 2)

    def resume(self) -> None:
        for recording_id in self._history.due():
            self.start(recording_id)

    def start(self, recording_id: str) -> None:
        with self._changing:
            if recording_id not in self._working and recording_id in self._history.due():
                self._working.add(recording_id)
                self._errors.pop(recording_id, None)
                threading.Thread(target=self._catch_up, args=[recording_id], daemon=True).start()

    def progress(self, recording_id: str) -> Progress:
        progress = self._recordings.progress(recording_id)
        progress.is_working |= recording_id in self._working
        if not progress.is_working and recording_id in self._history.due():
            progress.error = self._errors.get(recording_id)
        return progress

    def _catch_up(self, recording_id: str) -> None:
        """Until the result knows all: the coach may go on ticking meanwhile."""
        while self._goes_on(recording_id):
            try:
                with self._places:
                    self._recordings.analyse(recording_id)
            except Busy:
                time.sleep(_RETRY_S)
            except Refusal as refusal:
                self._errors[recording_id] = str(refusal)
            except Exception:
                logging.getLogger(__name__).exception("An analysis failed.")
                self._errors[recording_id] = _FAULT

    def _goes_on(self, recording_id: str) -> bool:
        with self._changing:
            if recording_id in self._errors or recording_id not in self._history.due():
                self._working.remove(recording_id)
            return recording_id in self._working
