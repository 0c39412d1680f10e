"""What whoever runs a long analysis lends it: a way to show progress, and a place to keep work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# Takes the share that is done, from 0 to 1.
ProgressListener = Callable[[float], None]

_listener: ContextVar[ProgressListener | None] = ContextVar("listener", default=None)
_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def attended(listener: ProgressListener | None, folder: Path | None = None) -> Iterator[None]:
    """Around an analysis. `folder` is the recording's own, and is deleted with it."""
    listening, keeping = _listener.set(listener), _folder.set(folder)
    try:
        yield
    finally:
        _listener.reset(listening)
        _folder.reset(keeping)


def tell_progress(share: float) -> None:
    if listener := _listener.get():
        listener(share)


def kept_file(name: str) -> Path | None:
    """Where to keep work for this recording's next analysis, if anywhere. It may vanish."""
    folder = _folder.get()
    # The dot tells it from the device's files.
    return folder / f".{name}" if folder else None
