"""Content hashes that are the same on every machine."""

import hashlib
import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any


def hash_values(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_folder(folder: Path, ignore: Collection[str] = ()) -> str:
    """Of the files' names and bytes, less any file or folder named in `ignore`."""
    names = (path.relative_to(folder) for path in _files(folder))
    kept = (name for name in names if set(name.parts).isdisjoint(ignore))
    return hash_values({name.as_posix(): hash_file(folder / name) for name in kept})


def content_id(paths: Iterable[Path]) -> str:
    """Of the files' bytes, whatever their names and order."""
    return hash_values(sorted(hash_file(file) for path in paths for file in _files(path)))[:12]


def _files(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
