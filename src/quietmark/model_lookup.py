"""The models that an analysis uses: the champions, a folder's, or a registered version."""

import re
from pathlib import Path

from quietmark.core.model import Model
from quietmark.errors import Refusal
from quietmark.workspace import Workspace, open_models

_REFERENCE = re.compile(r"[\w.-]+(:\d+|@\w+)|[0-9a-f]{16}")


def find_models(task: str, folder: str | Path | None = None) -> dict[str, Model]:
    """The models at hand, by registered name.

    Parameters
    ----------
    task
        The task that they are wanted for, such as ``"shot"``.
    folder
        A model folder or a folder of them. In a workspace it may also be a registered version,
        as ``"NAME:VERSION"``, ``"NAME@challenger"`` or a hash. By default they are the champions
        of the workspace that holds the current folder, and outside a workspace there are none.

    Raises
    ------
    quietmark.errors.Refusal
        If what was named is not there, or holds no model for the task.
    """
    if folder is None:
        workspace = Workspace.find()
        return workspace.open_champions() if workspace else {}
    models = open_models(_folder_of(str(folder)))
    if not any(model.card.task == task for model in models.values()):
        raise Refusal(f"{folder} holds {', '.join(models)}, and no model for {task}.")
    return models


def _folder_of(given: str) -> Path:
    if Path(given).exists():
        return Path(given)
    if not _REFERENCE.fullmatch(given):
        raise Refusal(f"There is no folder {given}. Give a model folder, or NAME:VERSION.")
    workspace = Workspace.require()
    from quietmark.lab.registry.fetching import fetch_version

    return fetch_version(workspace, given)
