"""How every flow and task runs: nothing cached or persisted, and retries for passing faults."""

import errno
import logging
from functools import partial
from typing import Any

import prefect
from prefect.cache_policies import NO_CACHE
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogHandler, APILogWorker

from quietmark.errors import Refusal


def _may_pass(task: Any, task_run: Any, state: Any) -> bool:
    """Whether a second try could go better: a lost connection might, a full disk will not."""
    error = state.result(raise_on_failure=False)
    if isinstance(error, Refusal) or getattr(error, "errno", None) == errno.ENOSPC:
        return False
    return isinstance(error, OSError) or type(error).__module__.startswith(("mlflow", "sqlalchemy"))


# DVC decides what is stale and holds the results.
flow = partial(prefect.flow, persist_result=False, validate_parameters=False)
task = partial(
    prefect.task,
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=2,
    retry_delay_seconds=[1, 5],
    retry_condition_fn=_may_pass,
)


def route_logs() -> None:
    """Quietmark's lines go to Prefect too; Prefect's own stay off the terminal."""
    prefect.logging.configuration.ensure_logging_setup()
    logging.getLogger().handlers = [logging.NullHandler()]
    logging.getLogger("quietmark").addHandler(APILogHandler())


def send_pending() -> None:
    """Prefect sends logs and events from the background, and at exit the server may be gone."""
    APILogWorker.drain_all()
    EventsWorker.drain_all()
