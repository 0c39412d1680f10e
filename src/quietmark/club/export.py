"""The labelled recordings as study tables for `quietmark add TASK --from`.

Athletes go by their codes. A prediction that nobody reviewed is no label, and stays behind.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from quietmark.club.history.records import Recording
from quietmark.club.history.store import History
from quietmark.club.sports import Labels, sport_of
from quietmark.club.tables import to_csv
from quietmark.core.catalogue import options_of, task_names
from quietmark.core.hashing import content_id


@dataclass
class Study:
    # Each file's content or source, by its path in the export.
    files: dict[str, bytes | Path] = field(default_factory=dict)
    recordings: dict[str, int] = field(default_factory=dict)  # by task
    left_out: int = 0


def labels_of(recording: Recording) -> Labels | None:
    details = recording.details
    return sport_of(recording.task).labels(recording, details.answer) if details else None


def gather_study(history: History) -> Study:
    study, tables = Study(), defaultdict(list)
    for recording, labels in _labelled(history):
        tables[recording.task].append(_row(history, recording, labels, study.files))
    for task, rows in tables.items():
        study.files[f"{task}.csv"] = to_csv(rows).encode()
        study.recordings[task] = len(rows)
    study.left_out = len(history.entries()) - sum(study.recordings.values())
    return study


def _labelled(history: History) -> Iterator[tuple[Recording, Labels]]:
    """Of a file that was dropped in twice, only the later: the lab takes each one once."""
    seen = set()
    for entry in history.entries():
        if entry.athlete_id is None or entry.task not in task_names():
            continue
        recording = history.recording(entry.id)
        labels = labels_of(recording)
        if labels and (content := content_id(history.files(entry))) not in seen:
            seen.add(content)
            yield recording, labels


def _row(
    history: History, recording: Recording, labels: Labels, files: dict[str, bytes | Path]
) -> dict[str, Any]:
    folder = f"{recording.task}/{recording.id}"
    names = [f"{folder}/{name}" for name in recording.files]
    files |= zip(names, history.files(recording), strict=True)
    known = options_of(recording.task, "AddOptions").model_fields
    row: dict[str, Any] = {"file": "|".join(names), "athlete": recording.athlete_id}
    row["date"] = recording.date
    row |= {name: value for name, value in recording.options.items() if name in known}
    for option, attachment in history.attachments(recording.id).items():
        if option in known:
            row[option] = name = f"{folder}/{option}/{attachment.name}"
            files[name] = attachment.content
    if labels.rows:
        row["labels"] = name = f"{folder}/labels.csv"
        files[name] = to_csv(labels.rows).encode()
    return row | labels.options
