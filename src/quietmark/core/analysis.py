"""The club's side of a task: one analysis behind the command, Python, MLflow and HTTP."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from quietmark.core.model import Model, ModelInfo
from quietmark.core.settings import Strict

OptionsT = TypeVar("OptionsT", bound=Strict)


class Answer(BaseModel, ABC):
    """A result. Its fields are the JSON; traces for the report are private attributes."""

    model: ModelInfo | None

    @abstractmethod
    def rows(self) -> list[dict[str, Any]]:
        """The table that a command prints, rounded for reading; None where there is no value."""

    @abstractmethod
    def remarks(self) -> list[str]:
        """The plain sentences under the table: summaries, advice, and what is missing and why."""

    @abstractmethod
    def report(self) -> str:
        """A self-contained HTML page."""

    def inputs(self) -> dict[str, list[float]]:
        """Model-free measures of the input, by plain label, for noticing drift.

        A model's `training_ranges` setting holds what the function of that name makes of them.
        """
        return {}


@dataclass(frozen=True)
class Analysis(Generic[OptionsT]):
    """A task package holds one as `analysis.ANALYSIS`.

    Each field of `options` becomes a command-line option, a keyword and a form field, with the
    field's description as its help. A `Path` field is a file, which HTTP takes as an upload.
    `run` gets the models at hand by registered name, which may be none.
    """

    options: type[OptionsT]
    run: Callable[[Sequence[Path], OptionsT, Mapping[str, Model]], Answer]


def training_ranges(inputs: Mapping[str, ArrayLike], digits: int) -> dict[str, list[float]]:
    """The 5th and 95th percentiles of each measure that has a value."""
    arrays = {label: np.asarray(values, dtype=float) for label, values in inputs.items()}
    return {
        label: np.nanpercentile(values, [5, 95]).round(digits).tolist()
        for label, values in arrays.items()
        if np.isfinite(values).any()
    }


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
