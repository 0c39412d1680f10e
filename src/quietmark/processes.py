"""Ends a process with the one that started it, which after `kill -9` can tell nobody."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

import psutil

_POLL_S = 0.2


def is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def is_pid_alive(pid: int) -> bool:
    """A killed process keeps its id until it is reaped, which can take seconds."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return is_alive(psutil.Process(pid))
    return False


def end_with(owner_pid: int, end: Callable[[], object] = lambda: os._exit(1)) -> None:
    """Call `end`, from another thread, once that process has gone."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            owner = psutil.Process(owner_pid)
            while is_alive(owner):
                time.sleep(_POLL_S)
        end()

    threading.Thread(target=watch, daemon=True).start()


def become(*module_and_arguments: str) -> NoReturn:
    """Turn this process into another tool's command, whose children do not outlive it."""
    subprocess.Popen([sys.executable, "-P", "-m", __name__, str(os.getpid())], process_group=0)
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-m", *module_and_arguments])


def _end_orphans_of(owner: psutil.Process) -> None:
    children: set[psutil.Process] = set()
    with contextlib.suppress(psutil.NoSuchProcess):
        while is_alive(owner):
            children |= set(owner.children())
            time.sleep(_POLL_S)
    for child in children - {psutil.Process()}:
        with contextlib.suppress(psutil.NoSuchProcess):
            child.terminate()


if __name__ == "__main__":
    _end_orphans_of(psutil.Process(int(sys.argv[1])))
