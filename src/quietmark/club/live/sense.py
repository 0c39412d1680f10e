"""What a stream needs of a sport."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, Protocol

import numpy as np

from quietmark.club.live.protocol import Event
from quietmark.errors import Refusal


class Sense(Protocol):
    task: str
    columns: Sequence[str]
    # For how long a working sensor may repeat one value.
    frozen_s: float
    # Whether each channel means something without the others.
    has_separate_channels: bool
    # What the page needs in order to draw, and `notes`: what is missing and why.
    about: dict[str, Any]
    # The task's options for analysing the kept recording.
    options: dict[str, Any]

    def push(self, rows: np.ndarray) -> list[Event]: ...

    def release(self, time_s: float) -> list[Event]: ...

    def close(self) -> list[Event]: ...

    def trace(self, rows: np.ndarray) -> np.ndarray:
        """Rows of a time and what to draw at it."""

    def sum_up(self, shots: Sequence[Event]) -> str: ...


def to_array(rows: Sequence[Sequence[float | None]], columns: Sequence[str]) -> np.ndarray:
    if set(map(len, rows)) - {len(columns)}:
        raise Refusal(f"Each row needs {len(columns)} numbers: {', '.join(columns)}.")
    return np.array(list(chain.from_iterable(rows)), dtype=float).reshape(-1, len(columns))
