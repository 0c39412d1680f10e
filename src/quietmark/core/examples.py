"""A data set: an index table, and arrays with one row for each of its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Examples:
    """One row for each shot or jump.

    A task puts the labels in `index`, with `time_s`, the example's time in its recording. The
    pipeline adds `recording`, `athlete`, `side` and `group`, the unit that a split keeps whole.
    """

    index: pd.DataFrame
    arrays: Mapping[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: np.ndarray) -> "Examples":
        """The rows at these positions, or where this mask is true."""
        return Examples(
            self.index.iloc[rows].reset_index(drop=True),
            {name: array[rows] for name, array in self.arrays.items()},
        )

    def assign(self, **columns: object) -> "Examples":
        return Examples(self.index.assign(**columns), self.arrays)

    @classmethod
    def concat(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            pd.concat([part.index for part in parts], ignore_index=True),
            {
                name: np.concatenate([part.arrays[name] for part in parts])
                for name in parts[0].arrays
            },
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.index.to_parquet(folder / "index.parquet")
        for name, array in self.arrays.items():
            np.save(folder / f"{name}.npy", array, allow_pickle=False)

    @classmethod
    def load(cls, folder: Path) -> "Examples":
        return cls(
            pd.read_parquet(folder / "index.parquet"),
            {path.stem: np.load(path) for path in sorted(folder.glob("*.npy"))},
        )
