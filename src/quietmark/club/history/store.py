"""Reads and changes the history. A change is on disk, whole, before its method returns."""

import datetime
import json
import os
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import psutil

from quietmark.club.errors import Missing
from quietmark.club.history.database import migrate, transaction
from quietmark.club.history.records import Athlete, Attachment, Entry, Recording, Result, Scalar
from quietmark.errors import Refusal

DATABASE_FILE = "history.sqlite3"
_ENTRIES = """
    SELECT recordings.*, athletes.name AS athlete, summary {more} FROM recordings
    LEFT JOIN athletes ON athletes.id = athlete_id
    LEFT JOIN results ON recording_id = recordings.id
"""
_JSON_COLUMNS = ("files", "facts", "options", "summary", "details")
_GONE = "There is no such {}. It may have been deleted."


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._recordings = folder / "recordings"
        self._incoming = folder / "incoming" / str(os.getpid())
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._recordings.mkdir(exist_ok=True)
        migrate(folder / DATABASE_FILE)

    def sweep(self) -> None:
        """Remove what a killed service left: half an upload, or a deleted recording's files."""
        for left in self._incoming.parent.glob("[0-9]*"):
            if left == self._incoming or not psutil.pid_exists(int(left.name)):
                shutil.rmtree(left, ignore_errors=True)
        self._remove_unlisted()

    def new_scratch(self) -> Path:
        """On the history's own disk, so that keeping it is a rename."""
        self._incoming.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self._incoming))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self.new_scratch()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def add(
        self,
        folder: Path,
        files: Sequence[Path],
        task: str,
        facts: Mapping[str, Any],
        options: Mapping[str, Scalar],
        attachments: Mapping[str, Attachment],
        athlete: str | None = None,
        date: datetime.date | None = None,
    ) -> str:
        """Keep `folder`, which holds `files`, as a recording with no result yet."""
        recording_id = secrets.token_hex(8)
        names = [path.relative_to(folder).as_posix() for path in files]
        for path in (*files, *{path.parent for path in files}):
            _flush(path)
        with self._transaction(write=True) as database:
            database.execute(
                "INSERT INTO recordings VALUES (?, ?, ?, ?, ?, ?, '{}', NULL, NULL)",
                (
                    recording_id,
                    _athlete_id(database, athlete),
                    task,
                    (date or datetime.date.today()).isoformat(),
                    json.dumps(names),
                    json.dumps(facts),
                ),
            )
            _set_options(database, recording_id, options, attachments)
            folder.rename(self._recordings / recording_id)
            _flush(self._recordings)
        return recording_id

    def save_outcome(
        self,
        recording_id: str,
        options: Mapping[str, Scalar],
        attachments: Mapping[str, Attachment],
        outcome: Result | Refusal,
    ) -> None:
        """What the coach said and what came of it change together."""
        problem = str(outcome) if isinstance(outcome, Refusal) else None
        with self._transaction(write=True) as database:
            _update(database, recording_id, "problem", problem)
            _set_options(database, recording_id, options, attachments)
            if isinstance(outcome, Result):
                parts = (outcome.summary.model_dump_json(), outcome.details.model_dump_json())
                database.execute(
                    "REPLACE INTO results VALUES (?, ?, ?, ?)",
                    (recording_id, *parts, outcome.report),
                )

    def change(self, recording_id: str, changes: Mapping[str, Any]) -> None:
        """Any of `athlete`, `date` and `mark`."""
        with self._transaction(write=True) as database:
            if "athlete" in changes:
                athlete_id = _athlete_id(database, changes["athlete"])
                _update(database, recording_id, "athlete_id", athlete_id)
                _forget_idle_athletes(database)
            for column in {"date", "mark"} & changes.keys():
                _update(database, recording_id, column, changes[column])

    def recording(self, recording_id: str) -> Recording:
        with self._transaction() as database:
            query = _ENTRIES.format(more=", details") + "WHERE recordings.id = ?"
            if not (row := database.execute(query, (recording_id,)).fetchone()):
                raise Missing(_GONE.format("recording"))
            names = database.execute(
                "SELECT option, name FROM attachments WHERE recording_id = ?", (recording_id,)
            )
            return Recording(**_decoded(row), attachments=dict(map(tuple, names)))

    def entries(self, athlete_id: str | None = None, most: int = -1) -> list[Entry]:
        """The latest first: everyone's, one athlete's, or for "" those of no athlete."""
        query = _ENTRIES.format(more="") + "WHERE ?1 IS NULL OR ifnull(athlete_id, '') = ?1 "
        with self._transaction() as database:
            rows = database.execute(
                query + "ORDER BY date DESC, recordings.rowid DESC LIMIT ?2", (athlete_id, most)
            )
            return [Entry(**_decoded(row)) for row in rows]

    def files(self, entry: Entry) -> list[Path]:
        return [self._recordings / entry.id / name for name in entry.files]

    def attachments(self, recording_id: str) -> dict[str, Attachment]:
        query = "SELECT option, name, content FROM attachments WHERE recording_id = ?"
        with self._transaction() as database:
            rows = database.execute(query, (recording_id,))
            return {option: Attachment(name, content) for option, name, content in rows}

    def report(self, recording_id: str) -> str:
        query = "SELECT report FROM results WHERE recording_id = ?"
        with self._transaction() as database:
            if not (row := database.execute(query, (recording_id,)).fetchone()):
                raise Missing(_GONE.format("result"))
            return row["report"]

    def athletes(self) -> list[Athlete]:
        with self._transaction() as database:
            rows = database.execute(
                """SELECT athletes.id, name, count(*) AS recordings, max(date) AS latest
                FROM athletes JOIN recordings ON athlete_id = athletes.id
                GROUP BY athletes.id ORDER BY folded_name"""
            )
            return [Athlete(**row) for row in rows]

    def athlete(self, athlete_id: str) -> Athlete:
        for athlete in self.athletes():
            if athlete.id == athlete_id:
                return athlete
        raise Missing(_GONE.format("athlete"))

    def delete_recording(self, recording_id: str) -> None:
        self._delete("recording", recording_id)

    def delete_athlete(self, athlete_id: str) -> None:
        """The name, and every recording, file, label and result."""
        self._delete("athlete", athlete_id)

    def _delete(self, what: str, its_id: str) -> None:
        with self._transaction(write=True) as database:
            if not database.execute(f"DELETE FROM {what}s WHERE id = ?", (its_id,)).rowcount:
                raise Missing(_GONE.format(what))
            _forget_idle_athletes(database)
        self._remove_unlisted()

    def _remove_unlisted(self) -> None:
        # Under the write lock, as `add` moves a folder in just before its row can be seen.
        with self._transaction(write=True) as database:
            listed = {row["id"] for row in database.execute("SELECT id FROM recordings")}
            unlisted = [path for path in self._recordings.iterdir() if path.name not in listed]
        for path in unlisted:
            shutil.rmtree(path, ignore_errors=True)

    def _transaction(self, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.folder / DATABASE_FILE, write)


def _athlete_id(database: sqlite3.Connection, name: str | None) -> str | None:
    if name is None:
        return None
    database.execute(
        "INSERT INTO athletes VALUES (?, ?, ?) ON CONFLICT (folded_name) DO NOTHING",
        (f"club-{secrets.token_hex(5)}", name, name.casefold()),
    )
    query = "SELECT id FROM athletes WHERE folded_name = ?"
    return database.execute(query, (name.casefold(),)).fetchone()["id"]


def _forget_idle_athletes(database: sqlite3.Connection) -> None:
    database.execute(
        "DELETE FROM athletes WHERE NOT EXISTS "
        "(SELECT 1 FROM recordings WHERE athlete_id = athletes.id)"
    )


def _update(database: sqlite3.Connection, recording_id: str, column: str, value: Any) -> None:
    query = f"UPDATE recordings SET {column} = ? WHERE id = ?"
    if not database.execute(query, (value, recording_id)).rowcount:
        raise Missing(_GONE.format("recording"))


def _set_options(
    database: sqlite3.Connection,
    recording_id: str,
    options: Mapping[str, Scalar],
    attachments: Mapping[str, Attachment],
) -> None:
    _update(database, recording_id, "options", json.dumps(options))
    database.execute("DELETE FROM attachments WHERE recording_id = ?", (recording_id,))
    database.executemany(
        "INSERT INTO attachments VALUES (?, ?, ?, ?)",
        [(recording_id, option, *attachment) for option, attachment in attachments.items()],
    )


def _decoded(row: sqlite3.Row) -> dict[str, Any]:
    return {
        name: json.loads(value) if value and name in _JSON_COLUMNS else value
        for name, value in dict(row).items()
    }


def _flush(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
