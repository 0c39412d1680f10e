"""The state of a workspace's models, for `quietmark models` and the end of `dvc repro`."""

from typing import Any

from tabulate import tabulate

from quietmark.core.model import Model
from quietmark.lab.data.manifest import Manifest
from quietmark.lab.job import Job, all_jobs
from quietmark.lab.packaging.contents import champions_to_ship
from quietmark.lab.registry.champions import Champions
from quietmark.lab.registry.versions import CHALLENGER, CHAMPION, Registry
from quietmark.workspace import Workspace


def registered_models(registry: Registry) -> list[dict[str, Any]]:
    models = []
    for name in registry.names():
        aliased = {alias: registry.aliased(name, alias) for alias in (CHAMPION, CHALLENGER)}
        numbers = {alias: version and int(version.version) for alias, version in aliased.items()}
        versions = [
            {
                "version": int(version.version),
                "aliases": [alias for alias in numbers if numbers[alias] == int(version.version)],
                "run_id": version.run_id,
            }
            | {
                tag: version.tags.get(tag)
                for tag in ("candidate", "data", "profile", "data_hash", "model_hash", "git_commit")
            }
            for version in registry.versions(name)
        ]
        models.append({"name": name, **numbers, "versions": versions})
    return models


def closing_summary(champions: Champions) -> str:
    workspace = champions.workspace
    shipped = champions_to_ship(workspace)
    lines = [""]
    if shipped:
        headers = ["champion", "version", "candidate", "data", "cross-validated (95% interval)"]
        lines += [tabulate([_row(workspace, model) for model in shipped], headers), ""]
    for name in champions.challenged():
        lines.append(
            f"{name} has a challenger. See quietmark compare {name}, then: quietmark promote {name}"
        )
    for name in champions.lost():
        lines.append(
            f"{name}: the recorded champion cannot be restored here. Run `dvc pull` and "
            f"`dvc repro`, or choose another: quietmark promote {name}"
        )
    if any(model.card.data == "simulated" for model in shipped):
        lines.append("A score on simulated data shows that the code works, not the model.")
    if needs := _missing_examples(workspace):
        lines.append(f"More labelled examples needed to train on real data: {', '.join(needs)}.")
    lines.append(f"Bento: {workspace.bento_tag or 'none'}. Report: results/index.html")
    if shipped:
        lines.append("Next: quietmark serve    (or quietmark ui, to compare runs)")
    return "\n".join(lines)


def _row(workspace: Workspace, model: Model) -> list[Any]:
    card = model.card
    objective = Job(workspace, card.task).task.objective
    score = card.cross_validation.get(objective)
    scored = f"{objective} {score.text()}" if score else ""
    return [card.name, model.info.version, card.candidate, card.data, scored]


def _missing_examples(workspace: Workspace) -> list[str]:
    return [
        f"{name} {count}"
        for job in all_jobs(workspace)
        if job.manifest.exists()
        for name, count in Manifest.read(job).missing_examples.items()
        if count
    ]
