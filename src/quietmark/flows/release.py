"""The flow that registers the winners and builds the Bento."""

import logging

from prefect.utilities.annotations import quote

from quietmark.flows.policy import flow, task
from quietmark.lab.packaging import bento
from quietmark.lab.registry.champions import Champions, Change

log = logging.getLogger(__name__)


@task(task_run_name="{description}")
def apply(change: Change, description: str) -> None:
    log.info(description)
    change.apply()


@flow(flow_run_name="release")
def release(champions: Champions) -> None:
    for change in champions.changes():
        apply(quote(change), change.description)
    if not bento.is_packaged(champions.workspace):
        log.info("building the Bento")
        task(bento.package)(champions.workspace)
