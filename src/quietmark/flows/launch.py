"""Runs a stage's flow against a Prefect server, and starts none where there is nothing to do."""

import importlib
from types import ModuleType

from quietmark.flows import server
from quietmark.workspace import Workspace


def run_task_stage(workspace: Workspace, step: str, task: str) -> None:
    getattr(_flows(workspace, "stages"), step)(workspace.root, task)


def run_release(workspace: Workspace) -> str:
    """Returns the closing summary."""
    try:
        if workspace.in_experiment:
            return "An experiment's runs are in MLflow; it registers nothing and moves no alias."
        from quietmark.lab import bento
        from quietmark.lab.champions import Champions
        from quietmark.lab.summary import closing_summary

        with Champions.locked(workspace) as champions:
            if any(champions.changes()) or not bento.is_packaged(workspace):
                _flows(workspace, "release").release(champions)
            return closing_summary(champions)
    finally:
        server.stop(workspace)


def _flows(workspace: Workspace, module: str) -> ModuleType:
    server.connect(workspace)
    flows = importlib.import_module(f"quietmark.flows.{module}")
    importlib.import_module("quietmark.flows.policy").route_logs()
    server.wait_until_ready(workspace)
    return flows
