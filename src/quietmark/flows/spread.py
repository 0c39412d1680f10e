"""Where a stage's independent pieces run: in turn here, or through prefect-dask."""

import inspect
import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from quietmark.errors import Refusal
from quietmark.flows.policy import task

log = logging.getLogger(__name__)

ADDRESS_VARIABLE = "DASK_SCHEDULER_ADDRESS"
CONNECT_TIMEOUT_S = 30


def fan_out(
    work: Callable[..., None], pieces: Sequence[tuple[Any, ...]], local_workers: int = 0
) -> None:
    """Call `work` with each piece's arguments on Dask workers; with none to be had, do nothing.

    `work` only fills the workspace's caches. The stage then runs as it would have anyway, and
    finds its pieces done, so that where they ran cannot change what is made of them.
    """
    address = os.environ.get(ADDRESS_VARIABLE)
    workers = min(local_workers, os.cpu_count() or 1)
    if len(pieces) < 2 or not (address or workers > 1):
        return
    import dask
    from prefect_dask import DaskTaskRunner

    dask.config.set({"logging.distributed": "error"})
    if address:
        runner = DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_TIMEOUT_S})
    else:
        # The workers share this terminal, and inherit this.
        os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
        runner = DaskTaskRunner(
            cluster_kwargs={
                "n_workers": workers,
                "threads_per_worker": 1,
                "host": "127.0.0.1",
                "dashboard_address": None,
                "memory_limit": 0,
                "silence_logs": 50,
            }
        )
    piece = task(work)
    with ExitStack() as stack:
        try:
            stack.enter_context(runner)
            runner.client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_S)
        except OSError as error:
            raise Refusal(
                f"No Dask worker answers at {address}. "
                f"Start the cluster, or unset {ADDRESS_VARIABLE}."
            ) from error
        started_s = time.monotonic()
        names = list(inspect.signature(work).parameters)
        futures: list[Any] = [
            runner.submit(piece, dict(zip(names, each, strict=True))) for each in pieces
        ]
        for future in futures:
            future.result()
        log.info("%d pieces on Dask in %.1f s", len(pieces), time.monotonic() - started_s)
