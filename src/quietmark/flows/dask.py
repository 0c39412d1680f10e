"""Where a stage's independent calls run: in turn here, or through prefect-dask.

A call only fills the workspace's caches. The stage then runs as it would have anyway, and finds
its work done, so that where they ran cannot change what is made of them.
"""

import contextvars
import logging
import math
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from quietmark.errors import Refusal
from quietmark.flows.policy import task
from quietmark.lab.training.cross_validation import Call

log = logging.getLogger(__name__)

ADDRESS_VARIABLE = "DASK_SCHEDULER_ADDRESS"
CONNECT_TIMEOUT_S = 30
# Prefect's record of a task costs as much as a small recording does, so calls go in batches.
MOST_TASKS = 64
# Local workers take about ten seconds to start. From either amount on, that pays.
MANY_RECORDINGS, MANY_BYTES = 500, 500_000_000
MOST_LOCAL_WORKERS = 8


class DaskRunner(ExitStack):
    """Makes calls on Dask workers, and with none to be had, leaves them to the stage."""

    def __init__(self, local_workers: int = 0) -> None:
        super().__init__()
        self._address, self._local_workers = os.environ.get(ADDRESS_VARIABLE), local_workers
        self._runner: Any = None
        # Prefect sends its context along with a call, and that of a running task cannot be sent.
        self._flow_context = contextvars.copy_context()

    def __call__(self, calls: Sequence[Call]) -> None:
        if len(calls) < 2 or not (self._address or self._usable_workers() > 1):
            return
        self._runner = self._runner or self._start()
        started_s, size = time.monotonic(), math.ceil(len(calls) / MOST_TASKS)
        futures = [
            self._flow_context.run(
                self._runner.submit, task(make_calls), {"calls": calls[first : first + size]}
            )
            for first in range(0, len(calls), size)
        ]
        for future in futures:
            future.result()
        log.info("%d calls on Dask in %.1f s", len(calls), time.monotonic() - started_s)

    def _usable_workers(self) -> int:
        if self._local_workers < 2:
            return 0
        from dask.system import CPU_COUNT

        return min(self._local_workers, CPU_COUNT)

    def _start(self) -> Any:
        import dask
        from prefect_dask import DaskTaskRunner

        dask.config.set({"logging.distributed": "error"})
        if self._address:
            patience = {"timeout": CONNECT_TIMEOUT_S}
            runner = DaskTaskRunner(address=self._address, client_kwargs=patience)
        else:
            # The workers share this terminal, and inherit this.
            os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
            runner = DaskTaskRunner(
                cluster_kwargs={
                    "n_workers": self._usable_workers(),
                    "threads_per_worker": 1,
                    "host": "127.0.0.1",
                    "dashboard_address": None,
                    "memory_limit": 0,
                    "silence_logs": 50,
                }
            )
        try:
            self.enter_context(runner)
            runner.client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_S)
        except OSError as error:
            raise Refusal(
                f"No Dask worker answers at {self._address}. "
                f"Start the cluster, or unset {ADDRESS_VARIABLE}."
            ) from error
        return runner


def workers_for(recordings: Sequence[Path]) -> int:
    """How many local processes should read these recordings' folders."""
    size = sum(path.stat().st_size for folder in recordings for path in folder.rglob("*"))
    is_much = len(recordings) >= MANY_RECORDINGS or size >= MANY_BYTES
    return MOST_LOCAL_WORKERS if is_much else 0


def make_calls(calls: Sequence[Call]) -> None:
    for call in calls:
        call()
