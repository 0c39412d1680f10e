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
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

import pebble
import psutil

from quietmark.club import limits
from quietmark.club.errors import DISK_FULL, NO_ROOM, Busy, DiskFull
from quietmark.club.worker.progress import Gauge, Listener
from quietmark.core.long_work import attended
from quietmark.errors import Refusal
from quietmark.processes import end_with, is_alive

# The server names the jobs and never imports them, as they load pandas and every reader.
_JOBS = "quietmark.club.worker.jobs"
STOPPING = "Quietmark is stopping. Try again once it has started."
_NICENESS, _LONG_NICENESS = 10, 15
_WATCH_S = 0.25
# Memory that a large file took is not all handed back, so past this the process is replaced.
_BLOATED_BYTES = 260 * limits.MB
_FRUGAL = {
    # glibc then hands a clip's frames back to the system as soon as they are freed.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": "1000000",
    "MALLOC_TRIM_THRESHOLD_": "4000000",
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin on the streams' core
}

OnProgress = Callable[[float], None] | None

_gauge: Gauge  # in the worker process


class Worker:
    """One job at a time, each a function of `jobs.py`."""

    def __init__(self, champions: Path, takes_long_jobs: bool = False) -> None:
        self._champions, self._takes_long_jobs = champions, takes_long_jobs
        self._gauge = Gauge()
        self._turn = threading.Lock()
        self._places = threading.Semaphore(limits.WAITING_JOBS)
        self._is_closed = False
        os.environ.update(_FRUGAL)  # read by a process as it starts, so not by this one
        self._start()

    def call(
        self, job: str, arguments: dict[str, Any], folder: Path | None, on_progress: OnProgress
    ) -> Any:
        if not self._places.acquire(blocking=False):
            raise Busy("Many recordings are waiting. Try again in a minute.")
        try:
            with self._turn:
                return self._run((job, arguments, folder, self._takes_long_jobs), on_progress)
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

    def _run(self, order: tuple[Any, ...], on_progress: OnProgress) -> Any:
        self._replace_if_unfit()
        if self._is_closed:
            raise Busy(STOPPING)
        try:
            self._gauge.write(0)
            outcome = self._pool.schedule(_do, order)
            # Once the answer is out: a plot is a knot of references.
            self._pool.schedule(gc.collect)
            self._watch(outcome, on_progress)
            return outcome.result()
        except (pebble.ProcessExpired, BrokenProcessPool):
            if self._is_closed:
                raise Busy(STOPPING) from None
            raise Refusal(
                f"The analysis broke off, or made no progress for {limits.JOB_S} s. "
                "Export the recording again, or a shorter stretch of it."
            ) from None
        finally:
            self._replace_if_unfit()

    def _watch(self, outcome: Future[Any], on_progress: OnProgress) -> None:
        """Until the job is done. One that stands still for too long is ended."""
        beats, moved_s = self._gauge.beats, time.monotonic()
        while not wait([outcome], _WATCH_S).done:
            if self._gauge.beats != beats:
                beats, moved_s = self._gauge.beats, time.monotonic()
                if on_progress:
                    on_progress(self._gauge.share)
            elif time.monotonic() - moved_s > limits.JOB_S and (process := self._process()):
                process.kill()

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
            initargs=[self._champions, self._gauge, self._takes_long_jobs],
            context=multiprocessing.get_context("spawn"),  # a fork would copy the server's locks
        )
        self._pid = self._pool.schedule(os.getpid)

    def _stop(self) -> None:
        self._pool.stop()
        self._pool.join()


def _prepare(champions: Path, gauge: Gauge, takes_long_jobs: bool) -> None:
    global _gauge
    _gauge = gauge
    # pandas would load pyarrow wherever the lab has installed it: 35 MB that the club does not use.
    sys.modules["pyarrow"] = None  # type: ignore[assignment]
    if hasattr(os, "nice"):
        os.nice(_LONG_NICENESS if takes_long_jobs else _NICENESS)
    end_with(os.getppid())
    importlib.import_module(_JOBS).load(champions)
    gc.freeze()


def _do(job: str, arguments: dict[str, Any], folder: Path | None, may_take_long: bool) -> Any:
    with attended(Listener(_gauge, folder, may_take_long), folder):
        return getattr(importlib.import_module(_JOBS), job)(**arguments)
