"""The simulated recordings that a Bento holds, one for each task, for trying the page."""

import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from quietmark.club.sports import sport_of
from quietmark.core.catalogue import sport_named
from quietmark.core.recording import Recording
from quietmark.feed.files import read_replay


def unpack(task: str, sample: str, into: str) -> dict[str, Any]:
    """Copy the device's files into a folder, with what a coach would know about them."""
    recording = Recording.open(Path(sample))
    tables = {}
    for option, (name, columns) in sport_of(task).sample_tables.items():
        table = pd.read_csv(recording.labels(name))
        tables[option] = table[columns or table.columns].to_csv(index=False)
    return {
        "files": [shutil.copy(path, into) for path in recording.files],
        "options": _options(task, recording),
        "tables": tables,
    }


def stream(task: str, sample: str) -> dict[str, Any]:
    """What the page needs in order to play a sample as a live stream."""
    recording = Recording.open(Path(sample))
    shots = recording.labels("shots")
    replay = read_replay(recording.files, releases=shots if shots.exists() else None)
    return {
        "start": replay.start | _options(task, recording),
        "rows": replay.rows.tolist(),
        "releases": replay.releases_s,
    }


def _options(task: str, recording: Recording) -> dict[str, Any]:
    known = sport_named(task).options.model_fields
    return {name: value for name, value in recording.about.details.items() if name in known}
