"""The simulated recordings that a Bento holds, one for each task, for trying the page."""

import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from quietmark.core.catalogue import sport_named
from quietmark.core.recording import Recording
from quietmark.core.settings import Strict
from quietmark.core.streams import FileReading
from quietmark.errors import Refusal


def unpack_sample(task: str, sample: Path, into: Path) -> dict[str, Any]:
    """Copy the device's files into a folder, with what a coach would know about them."""
    recording = Recording.open(sample)
    return {
        "files": [Path(shutil.copy(path, into)) for path in recording.files],
        "options": _details(recording, sport_named(task).options),
        "tables": {
            option: table.to_csv(index=False) for option, table in _tables(task, recording).items()
        },
    }


def sample_stream(task: str, sample: Path) -> dict[str, Any]:
    """What the page needs in order to play a sample as a live stream."""
    sport, recording = sport_named(task), Recording.open(sample)
    if not (kind := sport.stream):
        raise Refusal(f"A recording for {sport.title} cannot be played as a stream.")
    recorded = kind.read_file(recording.files, FileReading())
    releases = _tables(task, recording).get("releases")
    return {
        "start": kind.start_for(recorded) | _details(recording, kind.settings),
        "rows": recorded.rows.tolist(),
        "releases": [] if releases is None else sorted(releases["release_s"].tolist()),
    }


def _tables(task: str, recording: Recording) -> dict[str, pd.DataFrame]:
    tables = {}
    for option, (name, columns) in sport_named(task).club.sample_tables.items():
        table = pd.read_csv(recording.labels(name))
        tables[option] = table[columns or table.columns]
    return tables


def _details(recording: Recording, wanted: type[Strict]) -> dict[str, Any]:
    details = recording.about.details
    return {name: value for name, value in details.items() if name in wanted.model_fields}
