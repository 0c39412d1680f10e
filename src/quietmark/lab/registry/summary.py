"""The state of a workspace's models, for `quietmark models` and the end of `dvc repro`."""

from typing import Any

from tabulate import tabulate

from quietmark.lab.data.manifest import Manifest
from quietmark.lab.job import all_jobs
from quietmark.lab.registry.champions import Champions
from quietmark.lab.registry.versions import CHALLENGER, CHAMPION, Registry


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
    jobs = {job.name: job for job in all_jobs(workspace)}
    models = workspace.open_champions()
    rows, remarks = [], []
    for name, model in models.items():
        card = model.card
        objective = jobs[card.task].task.objective if card.task in jobs else None
        score = card.cross_validation.get(objective or "")
        version = model.release and model.release.version
        scored = f"{objective} {score.text()}" if score else ""
        rows.append([name, version, card.candidate, card.data, scored])
    remarks += [
        f"{name} has a challenger. To compare and promote it: quietmark promote {name}"
        for name in champions.challenged()
    ]
    remarks += [
        f"{name}: the recorded champion cannot be restored here. Run `dvc pull` and `dvc repro`, "
        f"or choose another: quietmark promote {name}"
        for name in champions.lost()
    ]
    missing = {
        name: count
        for job in jobs.values()
        if job.manifest.exists()
        for name, count in Manifest.read(job).missing_examples.items()
        if count
    }
    if any(model.card.data == "simulated" for model in models.values()):
        remarks.append("A score on simulated data shows that the code works, not the model.")
    if missing:
        needs = ", ".join(f"{name} {count}" for name, count in missing.items())
        remarks.append(f"More labelled examples needed to train on real data: {needs}.")
    headers = ["champion", "version", "candidate", "data", "cross-validated (95% interval)"]
    return "\n".join(
        [
            "",
            tabulate(rows, headers),
            "",
            *remarks,
            f"Bento: {workspace.bento_tag or 'none'}. Report: results/index.html",
            "Next: quietmark serve    (or quietmark ui, to compare runs)",
        ]
    )
