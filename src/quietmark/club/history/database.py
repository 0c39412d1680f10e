"""Transactions, and the migrations that bring a database up to date."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from quietmark.club.errors import DISK_FULL, DiskFull
from quietmark.core.athletes import athlete_key
from quietmark.errors import Refusal

MIGRATIONS = Path(__file__).with_name("migrations")
# SQLite reports a quota that is used up as a failed write.
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)


@contextmanager
def transaction(
    path: Path, write: bool = False, disk_is_full: bool = False
) -> Iterator[sqlite3.Connection]:
    with closing(_connect(path)) as database:
        try:
            if disk_is_full:  # so there is no room for the journal that guards against a crash
                database.execute("PRAGMA journal_mode = MEMORY")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield database
            database.execute("COMMIT")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode in _NO_ROOM or not shutil.disk_usage(path.parent).free:
                raise DiskFull(DISK_FULL) from error
            raise


def migrate(path: Path, migrations: Path = MIGRATIONS) -> None:
    """The version is the number of scripts that have run. All that are due run, or none."""
    scripts = sorted(migrations.glob("*.sql"))
    try:
        with transaction(path, write=True) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > len(scripts):
                raise Refusal(
                    f"{path} is from a newer Quietmark (history version {version}; this one reads "
                    f"up to {len(scripts)}). Upgrade, or restore a backup from before."
                )
            for number, script in enumerate(scripts[version:], version + 1):
                for statement in _statements(script):
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {number}")
    except sqlite3.DatabaseError as error:
        raise Refusal(
            f"{path} cannot be opened or upgraded: {error}. It is unchanged. Check that its folder "
            "can be written to, or restore a backup. If you move it aside, the page offers to "
            "bring the recordings back."
        ) from error


def _statements(script: Path) -> Iterator[str]:
    """One at a time, as `executescript` would commit first."""
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=30, isolation_level=None)
    database.row_factory = sqlite3.Row
    database.create_function("athlete_key", 1, athlete_key, deterministic=True)
    database.execute("PRAGMA foreign_keys = ON")
    database.execute("PRAGMA temp_store = MEMORY")
    # Deleted rows are overwritten. There is no write-ahead log either, which would keep copies.
    database.execute("PRAGMA secure_delete = ON")
    return database
