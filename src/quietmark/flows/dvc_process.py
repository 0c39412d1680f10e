"""Which process a stage and its Prefect server must end with."""

import os
from functools import cache

import psutil

from quietmark.errors import Refusal

# DVC sets this for a stage's command, so that all it starts has it and DVC itself does not.
_STAGE_VARIABLE = "DVC_STAGE"


@cache
def owner() -> psutil.Process:
    """The DVC process that runs this stage, through whatever shell; outside DVC, this process."""
    command = psutil.Process()
    if _STAGE_VARIABLE not in os.environ:
        return command
    for ancestor in command.parents():
        if _is_part_of_this_stage(ancestor):
            command = ancestor
        elif _has_started(ancestor, command):
            return ancestor
        else:
            break
    raise Refusal("DVC ended while this stage was starting. Run: dvc repro")


def _is_part_of_this_stage(process: psutil.Process) -> bool:
    try:
        return process.environ().get(_STAGE_VARIABLE) == os.environ[_STAGE_VARIABLE]
    except psutil.Error:  # it has ended, or is another user's
        return False


def _has_started(parent: psutil.Process, command: psutil.Process) -> bool:
    """False where the parent has only adopted the command, after DVC was killed."""
    try:
        # A command stays in DVC's process group, unless it leads one of its own as `timeout` does.
        return os.getpgid(command.pid) in (os.getpgid(parent.pid), command.pid)
    except ProcessLookupError:
        return False
