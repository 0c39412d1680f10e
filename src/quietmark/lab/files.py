"""Writes that either finish or leave the old content in place, and locks between commands."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from quietmark.workspace import Workspace


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write a file or folder at. It becomes `target` when the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / "new" / target.name
        draft.parent.mkdir()
        yield draft
        if target.is_dir():
            target.rename(Path(scratch) / "old")
        draft.replace(target)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8")


def empty_folder(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def lock(workspace: Workspace, name: str) -> FileLock:
    workspace.state.mkdir(exist_ok=True)
    return FileLock(workspace.state / f"{name}.lock")
