"""A registered version as a model folder, for `--model NAME:VERSION`."""

from pathlib import Path

from quietmark.lab.files import lock
from quietmark.lab.registry.references import version_named
from quietmark.lab.registry.versions import Registry
from quietmark.workspace import Workspace


def fetch_version(workspace: Workspace, reference: str) -> Path:
    """The version's folder, checked against its hash and with its `release.json`.

    `reference` is NAME:VERSION, NAME@champion, NAME@challenger, NAME for its champion, or a hash.
    A task's name will do for NAME where the task has one model. The registry is asked each time,
    and the files are downloaded once. A `Refusal` lists what there is.
    """
    registry = Registry(workspace)
    version = version_named(registry, reference)
    with lock(workspace, "versions"):
        folder = workspace.versions / version.name / str(version.version)
        return registry.fetch(version, folder).folder
