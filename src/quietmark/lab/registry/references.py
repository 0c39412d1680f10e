"""How people name a registered model or one of its versions, in every command."""

import re
from collections.abc import Sequence

from mlflow.entities.model_registry import ModelVersion

from quietmark.core.catalogue import sport_addresses
from quietmark.errors import Refusal
from quietmark.lab.params import read_params
from quietmark.lab.registry.versions import CHALLENGER, CHAMPION, Registry, hash_of
from quietmark.workspace import Workspace


def version_named(registry: Registry, reference: str) -> ModelVersion:
    """By NAME:VERSION, NAME@champion, NAME@challenger, NAME for its champion, or its hash."""
    for version in registry.all_versions():
        if hash_of(version) == reference:
            return version
    target = re.split("[:@]", reference)[0]
    name = model_named(registry, target)
    choices = {f":{version.version}": version for version in registry.versions(name)}
    for alias in (CHAMPION, CHALLENGER):
        if version := registry.aliased(name, alias):
            choices[f"@{alias}"] = version
    wanted = reference.removeprefix(target) or f"@{CHAMPION}"
    if wanted not in choices:
        listed = ", ".join(name + choice for choice in choices)
        remedy = f"Choose from: {listed}." if choices else "It has no version left. Run: dvc repro"
        raise Refusal(f"The registry has no {name}{wanted}. {remedy}")
    return choices[wanted]


def model_named(registry: Registry, target: str, prefer: Sequence[str] = ()) -> str:
    """A model's name. A task's will do where it has one model, or one among `prefer`."""
    names = registry.names()
    matches = models_matching(names, target)
    if not matches:
        remedy = f"Choose from: {', '.join(names)}." if names else "It is empty. Run: dvc repro"
        raise Refusal(f"The registry has no model {target!r}. {remedy}")
    matches = [name for name in matches if name in prefer] or matches
    if len(matches) > 1:
        raise Refusal(f"{target} has several models. Name one: {', '.join(matches)}.")
    return matches[0]


def models_matching(names: Sequence[str], target: str) -> list[str]:
    if target in names:
        return [target]
    return [name for name in names if name.startswith(f"{target}-")]


def is_in_params(workspace: Workspace, name: str) -> bool:
    """Whether `params.yaml` has the task of the model with this name, TASK or TASK-DOMAIN."""
    tasks = read_params(workspace.root).tasks
    possible = [task for task in {*tasks, *sport_addresses()} if models_matching([name], task)]
    # One task's name may be the start of another's.
    return max(possible, key=len, default=None) in tasks
