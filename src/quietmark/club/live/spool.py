"""A stream's samples, written in the plain form as they come, for the history."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic_core import to_json

from quietmark.readers.signals import SIMULATED_TAG


class Spool:
    def __init__(self, folder: Path, columns: Sequence[str], simulated: bool) -> None:
        self.folder, self.path = folder, folder / "live.csv"
        self._file = self.path.open("wb")
        self._file.write((f"# {SIMULATED_TAG}\n" * simulated + ",".join(columns) + "\n").encode())

    def write(self, rows: np.ndarray) -> None:
        # JSON has every digit, and is written ten times faster than by `savetxt`.
        self._file.write(to_json(rows.tolist())[2:-2].replace(b"],[", b"\n") + b"\n")

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
