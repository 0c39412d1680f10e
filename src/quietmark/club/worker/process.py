"""Runs the heavy jobs in a second process, so that they cannot hold up a live stream.

A decoder that crashes or hangs on a damaged file takes only that process with it.
"""

import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from quietmark.club import limits
from quietmark.club.errors import DISK_FULL, Busy, DiskFull
from quietmark.core.catalogue import PACKAGE_FOLDER
from quietmark.errors import Refusal

# pandas would load pyarrow wherever the lab has installed it: 35 MB that the club does not use.
_MAIN = (
    "import sys; sys.modules['pyarrow'] = None; from quietmark.club.worker.jobs import main; main()"
)
_FRUGAL = {
    # glibc then hands a clip's frames back to the system as soon as they are freed.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": "1000000",
    "MALLOC_TRIM_THRESHOLD_": "4000000",
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin on the streams' core
}


class Worker:
    """One job at a time, each a function of `jobs.py`, as a line of JSON each way."""

    def __init__(self, champions: Path) -> None:
        self._champions = champions
        self._turn = threading.Lock()
        self._places = threading.Semaphore(limits.WAITING_JOBS)
        self._is_closed = False
        self._process = self._start()

    def call(self, job: str, **arguments: Any) -> Any:
        if not self._places.acquire(blocking=False):
            raise Busy("Many recordings are waiting. Try again in a minute.")
        try:
            with self._turn:
                reply = self._exchange(to_json([job, arguments]) + b"\n")
        finally:
            self._places.release()
        if "refusal" in reply:
            raise Refusal(reply["refusal"])
        if "disk_is_full" in reply:
            raise DiskFull(DISK_FULL)
        if "fault" in reply:
            raise RuntimeError(f"The job {job} failed; its trace is above.")
        return reply["value"]

    def close(self) -> None:
        self._is_closed = True
        self._process.kill()
        with self._turn:
            self._bury()

    def _exchange(self, request: bytes) -> dict[str, Any]:
        if self._process.poll() is not None:
            self._restart()
        process = self._process
        assert process.stdin and process.stdout
        deadline = threading.Timer(limits.JOB_S, process.kill)
        deadline.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            reply = from_json(process.stdout.readline())
        except (OSError, ValueError):
            self._restart()
            raise Refusal(
                f"The analysis broke off, or took over {limits.JOB_S} s. "
                "Export the recording again, or a shorter stretch of it."
            ) from None
        finally:
            deadline.cancel()
        if reply["is_bloated"]:
            self._restart()
        return reply

    def _restart(self) -> None:
        if self._is_closed:
            raise Busy("Quietmark is stopping. Try again once it has started.")
        self._process.kill()
        self._bury()
        self._process = self._start()

    def _bury(self) -> None:
        with contextlib.suppress(OSError):
            self._process.communicate()

    def _start(self) -> "subprocess.Popen[bytes]":
        # A Bento's own copy of Quietmark is on no path that a new interpreter knows.
        paths = [str(PACKAGE_FOLDER.parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _MAIN, self._champions],
            env=os.environ | _FRUGAL | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Out of Ctrl+C's reach, but in the same session: Linux weighs niceness within one.
            process_group=0,
        )
