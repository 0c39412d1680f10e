"""Takes named streams into the history, and holds those of a stopped service for their sensors."""

import contextlib
import threading
import time
from collections.abc import Collection

from quietmark.club import limits
from quietmark.club.history.folders import new_id, recording_folders
from quietmark.club.history.store import History
from quietmark.club.live.protocol import Start
from quietmark.club.live.spool import SAMPLES_FILE, Spool, drop_cut_line
from quietmark.core.athletes import athlete_key
from quietmark.core.streams import StreamAdapter
from quietmark.errors import Refusal


class Keeper:
    def __init__(self, history: History) -> None:
        self._history = history
        self._open: set[Spool] = set()
        self._paused: dict[str, Spool] = {}  # by the stream's id
        # Over, but not all in the history, as the disk is full.
        self._unkept: set[Spool] = set()
        self._one_keeping = threading.Lock()

    def recover(self) -> None:
        """At a start, before the history's scratch folders are swept."""
        for samples in self._history.left_in_scratch(SAMPLES_FILE):  # where version 0.1 kept them
            drop_cut_line(samples)
            samples.parent.rename(self._history.recordings / new_id())
        for spool in filter(None, map(Spool.left_in, recording_folders(self._history.recordings))):
            spool.is_listed = spool.is_paused
            if not spool.is_paused:
                self.keep(spool, may_return=True)
            self._paused[spool.journal.start.stream] = spool
        self._let_go_of_paused()

    def spool_for(self, start: Start, task: str, adapter: StreamAdapter) -> Spool:
        """The one that this sensor had before the service stopped, or a new one."""
        spool = self._paused.pop(start.stream, None)
        if spool and self._may_go_on(spool, start):
            self._unkept.discard(spool)
            spool.resume()
        else:
            if spool and spool not in self._unkept:
                spool.finish()
            folder = self._history.recordings / new_id()
            spool = Spool.begin(folder, start, task, dict(adapter.options), adapter.columns)
        self._open.add(spool)
        return spool

    def keep(self, spool: Spool, may_return: bool = False) -> str | None:
        """The recording's id, once it is in the history. What is left over is tried again."""
        with self._one_keeping:
            spool.secure()
            journal, is_whole = spool.journal, not spool.is_behind
            if journal.rows and not spool.is_discarded:
                note = journal.note.model_copy(update={"attachments": journal.attachments})
                try:
                    self._history.take_in_stream(spool.folder, note)
                    spool.is_listed = True
                except (Refusal, OSError):
                    is_whole = False
            if is_whole:
                self._unkept.discard(spool)
            else:
                self._unkept.add(spool)
            self._open.discard(spool)
            if is_whole and may_return:
                spool.pause()
            elif is_whole:
                spool.finish()
            return spool.folder.name if spool.is_listed and not spool.is_discarded else None

    def is_unkept(self, spool: Spool) -> bool:
        return spool in self._unkept

    def attend(self) -> None:
        """Once a second, from a thread that may wait for the disk."""
        for spool in list(self._open):
            spool.secure()
        for spool in list(self._unkept):
            spool.write()
            if not (spool.is_listed and spool.is_behind):
                self.keep(spool, may_return=spool.journal.start.stream in self._paused)
        self._let_go_of_paused()

    def open_ids(self) -> set[str]:
        return {spool.folder.name for spool in list(self._open)}

    def forget(self, recording_ids: Collection[str], athlete: str | None = None) -> None:
        """Write no more of these recordings, and keep nothing of this athlete's other streams."""
        for spool in [*self._open, *self._unkept]:
            own = athlete_key(spool.journal.start.athlete or "") == athlete_key(athlete or "")
            if spool.folder.name in recording_ids or (own and not spool.is_listed):
                spool.discard()

    def _may_go_on(self, spool: Spool, start: Start) -> bool:
        """Not where a coach has marked it since, as the stream's own marks would replace theirs."""
        journal = spool.journal
        return (
            journal.start.is_same_stream(start)
            and (spool.folder / SAMPLES_FILE).exists()
            and self._history.attachments(spool.folder.name) in (journal.attachments, {})
        )

    def _let_go_of_paused(self) -> None:
        for stream_id, spool in list(self._paused.items()):
            with contextlib.suppress(OSError):
                if time.time() - (spool.folder / SAMPLES_FILE).stat().st_mtime < limits.RETURN_S:
                    continue
            if self._paused.pop(stream_id, None) and spool not in self._unkept:
                spool.finish()
