"""Finds the task packages: each sub-package with an `options` and a `task` module."""

import importlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from quietmark.errors import Refusal

if TYPE_CHECKING:
    from quietmark.core.analysis import Analysis
    from quietmark.core.settings import Strict
    from quietmark.core.task import Task

PACKAGE_FOLDER = Path(__file__).parents[1]


@cache
def task_names() -> list[str]:
    return sorted(
        path.parent.name.replace("_", "-")
        for path in PACKAGE_FOLDER.glob("*/options.py")
        if path.with_name("task.py").exists()
    )


def package_of(task: str) -> str:
    if task not in task_names():
        raise Refusal(f"There is no task {task!r}. Choose from: {', '.join(task_names())}.")
    return f"quietmark.{task.replace('-', '_')}"


def load_task(task: str) -> "Task":
    return importlib.import_module(f"{package_of(task)}.task").TASK


def load_analysis(task: str) -> "Analysis[Any]":
    return importlib.import_module(f"{package_of(task)}.analysis").ANALYSIS


def options_of(task: str, name: str = "Options") -> "type[Strict]":
    """Those of its analysis, or `AddOptions`. Nothing heavy is imported for them."""
    return getattr(importlib.import_module(f"{package_of(task)}.options"), name)


def command_of(task: str) -> str:
    """The analysis command's name: the task's own, unless its package sets `COMMAND`."""
    return getattr(importlib.import_module(package_of(task)), "COMMAND", task)


def summary_of(task: str) -> str:
    return importlib.import_module(package_of(task)).__doc__ or ""
