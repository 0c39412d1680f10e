"""Runs the heavy jobs in a second process, so that they cannot hold up a live stream.

A decoder that crashes or hangs on a damaged file takes only that process with it.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import sys
import threading
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

import pebble
import psutil

from quietmark.club import limits
from quietmark.club.errors import DISK_FULL, NO_ROOM, Busy, DiskFull
from quietmark.errors import Refusal
from quietmark.processes import end_with, is_alive

# The server names the jobs and never imports them, as they load pandas and every reader.
_JOBS = "quietmark.club.worker.jobs"
_STOPPING = "Quietmark is stopping. Try again once it has started."
_NICENESS = 10
# Memory that a large file took is not all handed back, so past this the process is replaced.
_BLOATED_BYTES = 230 * limits.MB
_FRUGAL = {
    # glibc then hands a clip's frames back to the system as soon as they are freed.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": "1000000",
    "MALLOC_TRIM_THRESHOLD_": "4000000",
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin on the streams' core
}


class Worker:
    """One job at a time, each a function of `jobs.py`."""

    def __init__(self, champions: Path) -> None:
        self._champions = champions
        self._turn = threading.Lock()
        self._places = threading.Semaphore(limits.WAITING_JOBS)
        self._is_closed = False
        os.environ.update(_FRUGAL)  # read by a process as it starts, so not by this one
        self._start()

    def call(self, job: str, **arguments: Any) -> Any:
        if not self._places.acquire(blocking=False):
            raise Busy("Many recordings are waiting. Try again in a minute.")
        try:
            with self._turn:
                return self._run(job, arguments)
        except MemoryError:
            message = "The recording does not fit in memory. Give a shorter stretch of it."
            raise Refusal(message) from None
        except OSError as error:
            if error.errno in NO_ROOM:
                raise DiskFull(DISK_FULL) from error
            raise RuntimeError(f"The job {job} failed.") from error
        finally:
            self._places.release()

    def close(self) -> None:
        self._is_closed = True
        if process := self._process():
            process.kill()  # which ends a job that is under way
        with self._turn:
            self._stop()

    def _run(self, job: str, arguments: dict[str, Any]) -> Any:
        self._replace_if_unfit()
        if self._is_closed:
            raise Busy(_STOPPING)
        try:
            outcome = self._pool.schedule(_do, (job, arguments), timeout=limits.JOB_S)
            self._pool.schedule(
                gc.collect
            )  # once the answer is out: a plot is a knot of references
            return outcome.result()
        except (TimeoutError, pebble.ProcessExpired, BrokenProcessPool):
            if self._is_closed:
                raise Busy(_STOPPING) from None
            raise Refusal(
                f"The analysis broke off, or took over {limits.JOB_S} s. "
                "Export the recording again, or a shorter stretch of it."
            ) from None
        finally:
            self._replace_if_unfit()

    def _replace_if_unfit(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            if (process := self._process()) and process.memory_info().rss < _BLOATED_BYTES:
                return
        if not self._is_closed:
            self._stop()
            self._start()

    def _process(self) -> psutil.Process | None:
        """The pool's first, once it is ready; None if it has ended."""
        with contextlib.suppress(psutil.NoSuchProcess, pebble.ProcessExpired, BrokenProcessPool):
            if is_alive(process := psutil.Process(self._pid.result())):
                return process
        return None

    def _start(self) -> None:
        self._pool = pebble.ProcessPool(
            max_workers=1,
            initializer=_prepare,
            initargs=[self._champions],
            context=multiprocessing.get_context("spawn"),  # a fork would copy the server's locks
        )
        self._pid = self._pool.schedule(os.getpid)

    def _stop(self) -> None:
        self._pool.stop()
        self._pool.join()


def _prepare(champions: Path) -> None:
    # pandas would load pyarrow wherever the lab has installed it: 35 MB that the club does not use.
    sys.modules["pyarrow"] = None  # type: ignore[assignment]
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    end_with(os.getppid())
    importlib.import_module(_JOBS).load(champions)
    gc.freeze()


def _do(job: str, arguments: dict[str, Any]) -> Any:
    return getattr(importlib.import_module(_JOBS), job)(**arguments)
