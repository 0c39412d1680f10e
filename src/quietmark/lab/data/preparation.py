"""The `preprocess` and `features` stages."""

import logging
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from quietmark.core.examples import Examples
from quietmark.core.hashing import hash_values
from quietmark.core.model import Source
from quietmark.core.recording import Recording
from quietmark.core.sport import DATA_MODULE
from quietmark.core.task import Columns
from quietmark.errors import Refusal
from quietmark.lab.data.manifest import DataSet, Manifest
from quietmark.lab.data.splits import groups_of
from quietmark.lab.files import empty_folder, replacing
from quietmark.lab.fingerprint import code_hash
from quietmark.lab.job import Job

log = logging.getLogger(__name__)

ORIGIN_FILE = "origin.json"


class Origin(BaseModel):
    """What a folder of examples was made from."""

    name: str
    domain: str
    source: Source
    data_hash: str
    code: str  # the manifest's


def preprocess(job: Job) -> None:
    """Preprocess the recordings that are new or changed; DVC leaves this stage's output be."""
    targets = _preprocessed_files(job)
    job.preprocessed.mkdir(parents=True, exist_ok=True)
    for stale in set(job.preprocessed.iterdir()) - set(targets.values()):
        (shutil.rmtree if stale.is_dir() else Path.unlink)(stale)
    for folder, target in unprocessed(job):
        preprocess_one(job, folder, target)


def unprocessed(job: Job) -> list[tuple[Path, Path]]:
    """The folder of each recording that is still to do, and the file that it should give."""
    targets = _preprocessed_files(job).items()
    return [(job.workspace.root / name, target) for name, target in targets if not target.exists()]


def preprocess_one(job: Job, folder: Path, target: Path) -> None:
    arrays = job.data.preprocess(Recording.open(folder))
    with replacing(target) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def build_features(job: Job) -> None:
    empty_folder(job.features)
    files = _preprocessed_files(job)
    manifest = Manifest.read(job)
    for data_set in manifest.data_sets:
        examples = _examples(job, data_set, files)
        folder = job.features / data_set.name
        examples.save(folder)
        origin = Origin(
            code=manifest.code, data_hash=data_set.hash, **data_set.model_dump(exclude={"entries"})
        )
        (folder / ORIGIN_FILE).write_text(origin.model_dump_json(indent=1), encoding="utf-8")
        log.info("%s: %d %s examples", data_set.name, len(examples), data_set.source)


def origins(job: Job) -> list[Origin]:
    files = sorted(job.features.glob(f"*/{ORIGIN_FILE}"))
    return [Origin.model_validate_json(path.read_bytes()) for path in files]


def _preprocessed_files(job: Job) -> dict[str, Path]:
    code = code_hash(job, __name__, DATA_MODULE)
    return {
        entry.folder: job.preprocessed / f"{hash_values(entry.hash, code)}.npz"
        for data_set in Manifest.read(job).data_sets
        for entry in data_set.entries
    }


def _examples(job: Job, data_set: DataSet, files: dict[str, Path]) -> Examples:
    entries = {Path(entry.folder).name: entry for entry in data_set.entries}
    recordings = {
        name: Recording.open(job.workspace.root / entry.folder) for name, entry in entries.items()
    }

    def load(recording_id: str) -> Columns:
        with np.load(files[entries[recording_id].folder]) as arrays:
            return dict(arrays)

    parts = [
        part.assign(recording=name, athlete=entries[name].athlete, side=entries[name].side)
        for name, part in job.data.features(recordings, load, job.settings("features"))
        if len(part)
    ]
    if not parts:
        raise Refusal(f"The recordings of {data_set.name} hold no usable labelled example.")
    examples = Examples.concat(parts)
    groups = pd.concat([groups_of(side) for _, side in examples.index.groupby("side")])
    return examples.assign(group=groups)
