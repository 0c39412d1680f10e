"""The flow that registers the winners and builds the Bento."""

import logging

from prefect.utilities.annotations import quote

from quietmark.flows.policy import flow, task
from quietmark.lab.packaging import bento
from quietmark.lab.registry.champions import Champions

log = logging.getLogger(__name__)


@task(task_run_name="settle {name}")
def settle(champions: Champions, name: str) -> None:
    champions.settle_model(name)


@flow(flow_run_name="release")
def release(champions: Champions) -> None:
    for name in champions.unsettled():
        settle(quote(champions), name)
    if not bento.is_packaged(champions.workspace):
        log.info("building the Bento")
        task(bento.package)(champions.workspace)
