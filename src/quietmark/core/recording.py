"""The recording folder: a device's files unchanged, their labels, and what they are.

<kind>/<id>/recording.yaml
<kind>/<id>/device/...       as the device wrote them
<kind>/<id>/<label>.csv      plain tables
"""

import datetime
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd
import yaml
from pydantic import ValidationError

from quietmark.core.hashing import content_id
from quietmark.core.model import Source
from quietmark.core.settings import Strict
from quietmark.errors import Refusal

FORMAT_VERSION = 1
ABOUT_FILE = "recording.yaml"

Side = Literal["train", "test"]
Detail = str | float | int | bool


class About(Strict):
    """The content of `recording.yaml`."""

    format: int = FORMAT_VERSION
    athlete: str
    domain: str
    side: Side
    source: Source
    date: datetime.date | None = None
    added: datetime.datetime | None = None
    # What the task needs and the device's files do not say: a channel, a distance, a viewer.
    details: dict[str, Detail] = {}
    excluded: str | None = None


@dataclass(frozen=True)
class Recording:
    folder: Path
    about: About

    @classmethod
    def open(cls, folder: Path) -> "Recording":
        path = folder / ABOUT_FILE
        try:
            about = About.model_validate(yaml.safe_load(path.read_bytes()))
        except (OSError, yaml.YAMLError, ValidationError) as error:
            raise Refusal(
                f"{path} is missing, damaged or from a newer Quietmark. Restore it with "
                "`dvc checkout --force`, or upgrade; new recordings go in with `quietmark add`."
            ) from error
        return cls(folder, about)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def kind(self) -> str:
        return self.folder.parent.name

    @property
    def files(self) -> list[Path]:
        return sorted((self.folder / "device").iterdir())

    def labels(self, name: str) -> Path:
        return self.folder / f"{name}.csv"

    def write_labels(self, name: str, table: pd.DataFrame) -> None:
        self._replace(self.labels(name), table.to_csv(index=False, lineterminator="\n"))

    def write_about(self) -> None:
        content = self.about.model_dump(mode="json", exclude_none=True)
        text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
        self._replace(self.folder / ABOUT_FILE, text)

    def _replace(self, path: Path, text: str) -> None:
        """Whole or not at all, and never through a link into DVC's cache."""
        draft = self.folder.with_name(f".partial-{self.id}-{path.name}")
        draft.write_bytes(text.encode())
        draft.replace(path)


@dataclass(frozen=True)
class Draft:
    """A recording that a task has read or simulated, not yet stored."""

    kind: str
    domain: str
    files: Sequence[Path]
    simulated: bool
    labels: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    details: Mapping[str, Detail] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """From the files' bytes alone, so a copy is caught and no name reaches git."""
        return content_id(self.files)

    def store(
        self,
        folder: Path,
        athlete: str,
        side: Side,
        date: datetime.date | None = None,
        added: datetime.datetime | None = None,
    ) -> Recording:
        device = folder / "device"
        device.mkdir(parents=True)
        for path in self.files:
            copy = shutil.copytree if path.is_dir() else shutil.copyfile
            copy(path, device / path.name)
        about = About(
            athlete=athlete,
            domain=self.domain,
            side=side,
            source="simulated" if self.simulated else "real",
            date=date,
            added=added,
            details=dict(self.details),
        )
        recording = Recording(folder, about)
        for name, table in self.labels.items():
            recording.write_labels(name, table)
        recording.write_about()
        return recording
