"""From a model to what made it, and from an athlete to the models that rest on their data."""

import tempfile
from pathlib import Path
from typing import Any

from quietmark.core.athletes import athlete_key
from quietmark.lab.data.manifest import DataSet, Manifest, ManifestEntry
from quietmark.lab.registry.references import version_named
from quietmark.lab.registry.tracking import MANIFEST_FILE
from quietmark.lab.registry.versions import CHAMPION, Registry, hash_of


def model_lineage(registry: Registry, reference: str) -> dict[str, Any]:
    version = version_named(registry, reference)
    data_set = data_set_of(registry, version.name, version.run_id)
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
    for version in registry.all_versions():
        data_set = data_set_of(registry, version.name, version.run_id)
        own = entries_of(data_set, athlete)
        if own or (data_set is None and version.tags["data"] == "real"):
            uses = {"train": "trained on", "test": "tested on"}
            champion = registry.aliased(version.name, CHAMPION)
            rows.append(
                {
                    "model": version.name,
                    "version": int(version.version),
                    "hash": hash_of(version),
                    "champion": champion is not None and champion.run_id == version.run_id,
                    "use": uses[own[0].side] if own else "unknown: its manifest is lost",
                    "recordings": len(own),
                }
            )
    return rows


def same_athlete(athlete: str, other: str) -> bool:
    return athlete_key(athlete) == athlete_key(other)


def entries_of(data_set: DataSet | None, athlete: str) -> list[ManifestEntry]:
    entries = data_set.entries if data_set else []
    return [entry for entry in entries if same_athlete(entry.athlete, athlete)]


def data_set_of(registry: Registry, name: str, run_id: str) -> DataSet | None:
    with tempfile.TemporaryDirectory() as scratch:
        if stored := registry.download(run_id, MANIFEST_FILE, Path(scratch)):
            data_sets = Manifest.model_validate_json(stored.read_bytes()).data_sets
            return next((each for each in data_sets if each.name == name), None)
    return None
