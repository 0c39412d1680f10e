"""Runs a stage's flow against a Prefect server, and starts none where there is nothing to do."""

import importlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from quietmark.flows import prefect_server
from quietmark.workspace import Workspace


def run_task_stage(workspace: Workspace, step: str, task: str) -> None:
    with _flows(workspace, "stages") as flows:
        getattr(flows, step)(workspace.root, task)


def run_study(workspace: Workspace, name: str) -> None:
    with _flows(workspace, "stages") as flows:
        flows.study(workspace.root, name)


def run_release(workspace: Workspace) -> str:
    """Returns the closing summary."""
    try:
        from quietmark.lab.reporting.pages import write_run_report

        write_run_report(workspace)
        if workspace.in_experiment:
            return "An experiment's runs are in MLflow; it registers nothing and moves no alias."
        from quietmark.lab.packaging import bento
        from quietmark.lab.packaging.contents import champions_to_ship
        from quietmark.lab.registry.champions import Champions
        from quietmark.lab.registry.summary import closing_summary

        with Champions.locked(workspace) as champions:
            if champions.unsettled() or not bento.is_packaged(workspace):
                with _flows(workspace, "release") as flows:
                    flows.release(champions)
            if not champions_to_ship(workspace) and workspace.bundle.exists():
                shutil.rmtree(workspace.bundle)  # or `serve` would answer with former champions
            return closing_summary(champions)
    finally:
        prefect_server.stop(workspace)


@contextmanager
def _flows(workspace: Workspace, module: str) -> Iterator[ModuleType]:
    prefect_server.connect(workspace)
    from quietmark.flows import policy

    flows = importlib.import_module(f"quietmark.flows.{module}")
    policy.route_logs()
    prefect_server.wait_until_ready(workspace)
    try:
        yield flows
    finally:
        policy.send_pending()
