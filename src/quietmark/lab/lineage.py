"""From a model to what made it, and from an athlete to the models that rest on their data."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock

from quietmark.core.recording import Recording
from quietmark.errors import Refusal
from quietmark.lab.manifest import DataSet, Manifest, recording_folders, unpulled_pointers
from quietmark.lab.registry import CHAMPION, MANIFEST_FILE, Registry
from quietmark.lab.tracking import MODEL_HASH_TAG
from quietmark.workspace import Workspace


def model_lineage(registry: Registry, reference: str) -> dict[str, Any]:
    """`reference` is the hash in an answer, NAME:VERSION, or NAME for its champion."""
    name, _, number = reference.partition(":")
    matches = [
        version
        for version in _all_versions(registry)
        if reference == version.tags[MODEL_HASH_TAG]
        or (name, number) == (version.name, str(version.version))
    ]
    if reference in registry.names():
        matches = list(filter(None, [registry.aliased(reference, CHAMPION)]))
    if not matches:
        raise Refusal(f"The registry has no model {reference!r}. List them: quietmark models")
    version, data_set = matches[0], _data_set(registry, matches[0])
    run = registry.client.get_run(version.run_id).data
    return {
        "name": version.name,
        "version": int(version.version),
        "run_id": version.run_id,
        **version.tags,
        "uncommitted_changes": run.tags.get("uncommitted_changes"),
        "parameters": run.params,
        "recordings": data_set and [entry.model_dump() for entry in data_set.entries],
    }


def athlete_lineage(registry: Registry, athlete: str) -> list[dict[str, Any]]:
    rows = []
    for version in _all_versions(registry):
        data_set = _data_set(registry, version)
        entries = data_set.entries if data_set else []
        own = [entry for entry in entries if _same(entry.athlete, athlete)]
        if own or (data_set is None and version.tags["data"] == "real"):
            uses = {"train": "trained on", "test": "tested on"}
            champion = registry.aliased(version.name, CHAMPION)
            rows.append(
                {
                    "model": version.name,
                    "version": int(version.version),
                    "hash": version.tags[MODEL_HASH_TAG],
                    "champion": champion is not None and champion.run_id == version.run_id,
                    "use": uses[own[0].side] if own else "unknown: its manifest is lost",
                    "recordings": len(own),
                }
            )
    return rows


def recordings_of(workspace: Workspace, athlete: str) -> list[Recording]:
    if unpulled_pointers(workspace.raw, ["*"]):
        raise Refusal("Some recordings are not here, and may be this athlete's. Run: dvc pull")
    recordings = map(Recording.open, recording_folders(workspace.raw, ["*"]))
    return [each for each in recordings if _same(each.about.athlete, athlete)]


def withdraw(workspace: Workspace, recordings: list[Recording]) -> None:
    """Delete the recordings, and what this clone kept from earlier runs on them."""
    workspace.state.mkdir(exist_ok=True)
    with FileLock(workspace.state / "raw.lock"):
        for recording in recordings:
            shutil.rmtree(recording.folder)
            recording.folder.with_suffix(".dvc").unlink(missing_ok=True)
        for kept in ("cache", "data-docs"):
            if (workspace.state / kept).exists():
                shutil.rmtree(workspace.state / kept)


def _same(athlete: str, other: str) -> bool:
    return athlete.casefold().split() == other.casefold().split()


def _all_versions(registry: Registry) -> list[Any]:
    return [version for name in registry.names() for version in registry.versions(name)]


def _data_set(registry: Registry, version: Any) -> DataSet | None:
    with tempfile.TemporaryDirectory() as scratch:
        if stored := registry.download(version, MANIFEST_FILE, Path(scratch)):
            data_sets = Manifest.model_validate_json(stored.read_bytes()).data_sets
            return next((each for each in data_sets if each.name == version.name), None)
    return None
