"""Where a stage's independent pieces run: in turn here, or through prefect-dask.

A piece only fills the workspace's caches. The stage then runs as it would have anyway, and finds
its pieces done, so that where they ran cannot change what is made of them.
"""

import contextvars
import logging
import math
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from quietmark.errors import Refusal
from quietmark.flows.policy import task
from quietmark.lab.training.cross_validation import Piece

log = logging.getLogger(__name__)

ADDRESS_VARIABLE = "DASK_SCHEDULER_ADDRESS"
CONNECT_TIMEOUT_S = 30
# Prefect's record of a task costs as much as a small recording does, so pieces go in batches.
MOST_TASKS = 64
# Local workers take about ten seconds to start. Short pieces are timed, to see if that pays.
TRIAL_S, WORTH_SPREADING_S = 3, 40
MOST_LOCAL_WORKERS = 8


class DaskRunner(ExitStack):
    """Does pieces on Dask workers, and with none to be had, leaves them to the stage."""

    def __init__(self, local_workers: int = 0) -> None:
        super().__init__()
        self._address, self._local_workers = os.environ.get(ADDRESS_VARIABLE), local_workers
        self._runner: Any = None
        # Prefect sends its context along with a piece, and that of a running task cannot be sent.
        self._flow_context = contextvars.copy_context()

    def __call__(self, pieces: Sequence[Piece]) -> None:
        if len(pieces) < 2 or not (self._address or self._usable_workers() > 1):
            return
        self._runner = self._runner or self._start()
        started_s, size = time.monotonic(), math.ceil(len(pieces) / MOST_TASKS)
        futures = [
            self._flow_context.run(
                self._runner.submit, task(do_pieces), {"pieces": pieces[first : first + size]}
            )
            for first in range(0, len(pieces), size)
        ]
        for future in futures:
            future.result()
        log.info("%d pieces on Dask in %.1f s", len(pieces), time.monotonic() - started_s)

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


def spread_where_it_pays(pieces: Sequence[Piece]) -> None:
    """For many like pieces: the first are done here, and show how long the rest would take."""
    waiting, done, started_s = list(pieces), 0, None
    while waiting and not os.environ.get(ADDRESS_VARIABLE):
        waiting.pop()()
        if started_s is None:  # the first also loaded the libraries
            started_s = time.monotonic()
            continue
        done, took_s = done + 1, time.monotonic() - started_s
        if took_s > TRIAL_S:
            if took_s / done * len(waiting) < WORTH_SPREADING_S:
                return
            break
    with DaskRunner(MOST_LOCAL_WORKERS) as spread:
        spread(waiting)


def do_pieces(pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        piece()
