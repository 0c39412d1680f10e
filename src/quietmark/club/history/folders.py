"""A recording's folder: the device's files, and a note by which it outlasts the database."""

import contextlib
import datetime
import os
import re
import secrets
from pathlib import Path

from pydantic import ValidationError

from quietmark.club.history.records import Found, Note

NOTE_FILE = ".recording.json"
_ID = re.compile("[0-9a-f]{16}")


def new_id() -> str:
    return secrets.token_hex(8)


def recording_folders(parent: Path) -> list[Path]:
    """Those that Quietmark made. Whatever else lies there is somebody's own."""
    named = (path for path in parent.iterdir() if _ID.fullmatch(path.name))
    return sorted(path for path in named if path.is_dir() and not path.is_symlink())


def device_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def read_note(folder: Path) -> Note | None:
    with contextlib.suppress(OSError, ValidationError):
        return Note.model_validate_json((folder / NOTE_FILE).read_bytes())
    return None


def write_note(folder: Path, note: Note) -> None:
    """As well as it can: on a full disk the database's word must be enough."""
    draft = folder / f"{NOTE_FILE}.new"
    try:
        draft.write_text(note.model_dump_json(), encoding="utf-8")
        draft.replace(folder / NOTE_FILE)
    except OSError:
        for stale in (draft, folder / NOTE_FILE):
            stale.unlink(missing_ok=True)


def describe(folder: Path) -> Found:
    note, files = read_note(folder), device_files(folder)
    written_s = min((path.stat().st_mtime for path in files), default=folder.stat().st_mtime)
    return Found(
        id=folder.name,
        task=note.task if note else None,
        athlete=note.athlete if note else None,
        date=note.date if note else datetime.date.fromtimestamp(written_s),
        files=[path.relative_to(folder).as_posix() for path in files],
        size_bytes=sum(path.stat().st_size for path in files),
    )


def flush(path: Path) -> None:
    """To the disk itself, so that a power cut loses nothing."""
    if os.name == "posix" or path.is_file():
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
