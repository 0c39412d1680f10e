"""The `validate` stage: check every recording, then write the manifest or list what failed."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd

from quietmark.core.hashing import hash_folder
from quietmark.core.recording import Recording
from quietmark.core.sport import DATA_MODULE
from quietmark.core.task import Check
from quietmark.errors import Refusal
from quietmark.lab.data.manifest import choose_data, recording_folders, require_pulled
from quietmark.lab.files import write_text
from quietmark.lab.fingerprint import code_hash
from quietmark.lab.job import Job

log = logging.getLogger(__name__)


def validate(job: Job) -> None:
    require_pulled(job)
    folders = _folders(job)
    recordings, hashes, summaries, excluded, problems = [], {}, {}, {}, []
    for folder in folders:
        try:
            recording = Recording.open(folder)
        except Refusal as refusal:
            problems.append(str(refusal))
            continue
        if folder.is_relative_to(job.workspace.raw) and not folder.with_suffix(".dvc").exists():
            path = folder.relative_to(job.workspace.root)
            problems.append(
                f"{_label(recording)}: it has no pointer. If its athlete was withdrawn, delete "
                f"{path}; otherwise run: dvc add {path}"
            )
        if recording.about.excluded:
            excluded[recording.id] = recording.about.excluded
            continue
        hashes[folder] = _folder_hash(folder)
        try:
            summaries[folder] = _summary(job, recording)
        except Refusal as refusal:
            problems.append(f"{_label(recording)}: {refusal}")
            continue
        recordings.append(recording)

    docs = job.workspace.state / "data-docs" / job.name
    problems += [
        f"{_label(recording)}: {fault}"
        for recording, fault in faults(
            job.data.checks, recordings, [summaries[each.folder] for each in recordings], docs
        )
    ]
    if problems:
        raise Refusal(
            "\n".join(
                [
                    f"Validation of {job.name} found {len(problems)} problem(s):",
                    *(f"  {problem}" for problem in problems),
                    'To train without a recording: quietmark exclude ID --reason "..."',
                    f"Data Docs: {docs / 'index.html'}",
                ]
            )
        )
    examples = {folder: summary.get("examples", 0) for folder, summary in summaries.items()}
    manifest = choose_data(job, recordings, hashes, examples)
    manifest.excluded = excluded
    write_text(job.manifest, manifest.model_dump_json(indent=1))
    log.info("%d recordings pass, %d excluded", len(recordings), len(excluded))


def faults(
    checks: Sequence[Check],
    recordings: Sequence[Recording],
    summaries: Sequence[dict[str, float]],
    docs: Path,
) -> list[tuple[Recording, str]]:
    """Each failed check, as its cause and its remedy."""
    from quietmark.lab.data.expectations import failed_checks

    if not recordings:
        return []
    names = [f"{each.folder.parents[1].name}/{each.kind}/{each.id}" for each in recordings]
    table = pd.DataFrame(summaries, dtype=float).assign(
        recording=names, kind=[each.kind for each in recordings]
    )
    position = {name: row for row, name in enumerate(names)}
    found = []
    for name, check in failed_checks(table, checks, docs):
        value = summaries[position[name]].get(check.column, float("nan"))
        cause = check.cause.format(value=value).rstrip(".")
        found.append((recordings[position[name]], f"{cause}. {check.remedy}"))
    return found + _copies(recordings, summaries)


def _copies(
    recordings: Sequence[Recording], summaries: Sequence[dict[str, float]]
) -> list[tuple[Recording, str]]:
    """One recording under two athletes would be on both sides of a split."""
    firsts: dict[float, Recording] = {}
    return [
        (each, f"It holds the same samples as {_label(first)}, saved another way. Keep one.")
        for each, summary in zip(recordings, summaries, strict=True)
        if "signature" in summary
        and (first := firsts.setdefault(summary["signature"], each)).id != each.id
    ]


def unsummarised(job: Job) -> list[Path]:
    return [folder for folder in _folders(job) if not _summary_file(job, folder).exists()]


def keep_summary(job: Job, folder: Path) -> None:
    # `validate` meets a fault again, and lists it with the others.
    with suppress(Refusal):
        _summary(job, Recording.open(folder))


def _folders(job: Job) -> list[Path]:
    kinds = job.task_params.kinds
    return recording_folders(job.simulated, kinds) + recording_folders(job.workspace.raw, kinds)


def _folder_hash(folder: Path) -> str:
    """Read once for each state of the folder's files, as a stage asks several times."""
    stamps = tuple((path, path.stat().st_mtime_ns) for path in sorted(folder.rglob("*")))
    return _hash_at(folder, stamps)


@cache
def _hash_at(folder: Path, stamps: object) -> str:
    return hash_folder(folder)


def _summary_file(job: Job, folder: Path) -> Path:
    code = code_hash(job, __name__, DATA_MODULE)
    return job.cache / "summaries" / code / f"{_folder_hash(folder)}.json"


def _summary(job: Job, recording: Recording) -> dict[str, float]:
    kept = _summary_file(job, recording.folder)
    if not kept.exists():
        try:
            summary = job.data.summarise(recording)
        except FileNotFoundError as error:
            raise Refusal(f"{error.filename} is missing. Run: dvc checkout --force") from error
        write_text(kept, json.dumps({name: float(value) for name, value in summary.items()}))
    return json.loads(kept.read_bytes())


def _label(recording: Recording) -> str:
    files = ", ".join(path.name for path in sorted(recording.folder.glob("device/*")))
    return f"{recording.id} ({files}, athlete {recording.about.athlete})"
