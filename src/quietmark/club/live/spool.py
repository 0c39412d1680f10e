"""A named stream on disk as it comes: its samples in the plain form, and a journal of the rest.

Both lie in the folder that the recording will keep, so a killed service loses neither.
"""

import contextlib
import datetime
import os
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic_core import from_json, to_json

from quietmark.club import limits
from quietmark.club.history.folders import flush
from quietmark.club.history.records import Attachment, Note
from quietmark.club.history.tables import to_csv
from quietmark.club.live.protocol import Start
from quietmark.core.streams import Event
from quietmark.readers.signals import SIMULATED_TAG, number_lines

SAMPLES_FILE = "live.csv"
# The journal's name says whether the history has yet to take in what the folder holds.
OPEN_JOURNAL, PAUSED_JOURNAL = ".stream-open.jsonl", ".stream-paused.jsonl"
_LONGEST_VALUE_BYTES = 28


@dataclass
class Journal:
    """All that a stream needs in order to go on, apart from its samples."""

    start: Start
    note: Note
    next_seq: int = 0
    rows: int = 0
    releases_s: list[float] = field(default_factory=list)
    results: list[Event] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "Journal":
        first, *entries = map(from_json, path.read_bytes().splitlines())
        journal = cls(Start.model_validate(first["start"]), Note.model_validate(first["note"]))
        for entry in entries:
            journal.add(*entry)
        return journal

    def add(self, next_seq: int, rows: int, releases_s: list[float], results: list[Event]) -> None:
        self.next_seq, self.rows = next_seq, self.rows + rows
        self.releases_s += releases_s
        self.results += results

    @property
    def attachments(self) -> dict[str, Attachment]:
        rows = [{"release_s": time_s} for time_s in sorted(set(self.releases_s))]
        return {"releases": Attachment("releases.csv", to_csv(rows).encode())} if rows else {}


class Spool:
    """What a full disk does not take waits in memory. Any thread may call it."""

    def __init__(self, folder: Path, journal: Journal) -> None:
        self.folder, self.journal = folder, journal
        self.is_listed = self.is_discarded = False
        self._waiting = {OPEN_JOURNAL: bytearray(), SAMPLES_FILE: bytearray()}
        self._lock = threading.Lock()

    @classmethod
    def begin(
        cls, folder: Path, start: Start, task: str, options: dict, columns: Sequence[str]
    ) -> "Spool":
        facts = start.model_dump(include={"kind", "rate_hz", "simulated"})
        note = Note(
            task=task,
            date=datetime.date.today(),
            athlete=start.athlete,
            files=[SAMPLES_FILE],
            facts=facts,
            options=options,
        )
        spool = cls(folder, Journal(start, note, start.seq))
        header = f"# {SIMULATED_TAG}\n" * start.simulated + ",".join(columns) + "\n"
        spool._waiting[SAMPLES_FILE] += header.encode()
        spool._waiting[OPEN_JOURNAL] += to_json({"start": start, "note": note}) + b"\n"
        return spool

    @classmethod
    def left_in(cls, folder: Path) -> "Spool | None":
        """The stream that a stopped or killed service left there, if any."""
        for path in (folder / OPEN_JOURNAL, folder / PAUSED_JOURNAL):
            with contextlib.suppress(OSError, ValueError):
                for file in (path, folder / SAMPLES_FILE):
                    drop_cut_line(file)
                return cls(folder, Journal.read(path))
        return None

    @property
    def is_behind(self) -> bool:
        return bool(self.journal.rows) and any(self._waiting.values())

    @property
    def is_paused(self) -> bool:
        return (self.folder / PAUSED_JOURNAL).exists()

    def add(
        self, next_seq: int, rows: np.ndarray, releases_s: list[float], results: list[Event]
    ) -> None:
        was_behind = self.is_behind
        with self._lock:
            if len(self._waiting[SAMPLES_FILE]) > limits.UNWRITTEN_BYTES:
                rows = rows[:0]
            if len(rows):
                self._waiting[SAMPLES_FILE] += number_lines(rows)
            entry = (next_seq, len(rows), releases_s, results)
            self._waiting[OPEN_JOURNAL] += to_json(entry) + b"\n"
            self.journal.add(*entry)
        if not was_behind:
            self.write()

    def write(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            if self.is_discarded:
                self._waiting = {name: bytearray() for name in self._waiting}
            elif self.is_behind:
                self.folder.mkdir(exist_ok=True)
                for name, waiting in self._waiting.items():
                    _append(self.folder / name, waiting)

    def secure(self) -> None:
        """Against a power cut. This may take a while."""
        self.write()
        with contextlib.suppress(OSError):
            for name in self._waiting:
                flush(self.folder / name)

    def last_rows(self, count: int, width: int) -> np.ndarray:
        with (self.folder / SAMPLES_FILE).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - count * width * _LONGEST_VALUE_BYTES))
            lines = [line for line in file.readlines()[1:] if line[:1] in b"-0123456789"]
        return np.array(from_json(b"[[" + b"],[".join(lines[-count:]) + b"]]"), dtype=float)

    def pause(self) -> None:
        with contextlib.suppress(OSError):
            (self.folder / OPEN_JOURNAL).rename(self.folder / PAUSED_JOURNAL)

    def resume(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            (self.folder / PAUSED_JOURNAL).rename(self.folder / OPEN_JOURNAL)

    def finish(self) -> None:
        for name in (OPEN_JOURNAL, PAUSED_JOURNAL):
            (self.folder / name).unlink(missing_ok=True)

    def discard(self) -> None:
        """For a stream that a person deletes."""
        with self._lock:
            self.is_discarded = True
            shutil.rmtree(self.folder, ignore_errors=True)


def drop_cut_line(path: Path) -> None:
    """A kill or a power cut may end a file in the middle of a line."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        start = file.seek(max(0, size - limits.MESSAGE_BYTES))
        whole = start + file.read().rfind(b"\n") + 1
    if whole < size:
        os.truncate(path, whole)


def _append(path: Path, waiting: bytearray) -> None:
    """As many whole lines as there is room for. They are taken from `waiting`."""
    with path.open("ab", buffering=0) as file:
        written = file.write(waiting) or 0
        whole = waiting.rfind(b"\n", 0, written) + 1
        if whole < written:
            file.truncate(file.tell() - (written - whole))
    del waiting[:whole]
