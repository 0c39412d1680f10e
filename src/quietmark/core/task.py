"""The lab's side of a task: all that the flows know about a sport."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pandas as pd
from pydantic import Field

from quietmark.core.examples import Examples
from quietmark.core.model import Predictor, Score, Source
from quietmark.core.recording import Draft, Recording
from quietmark.core.settings import Strict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# An index and its predictions, side by side. Arrays, because the bootstrap scores it many times.
Columns = Mapping[str, np.ndarray]
# Positions of the rows to fit on, and of the rows to predict.
Fold = tuple[np.ndarray, np.ndarray]


def columns_of(table: pd.DataFrame) -> Columns:
    return {name: column.to_numpy() for name, column in table.items()}


class TrainSettings(Strict):
    """What the lab reads from a task's `train` block. A task's own class adds to it."""

    folds: int = Field(ge=2)
    inner_folds: int = Field(3, ge=2)


@dataclass(frozen=True)
class Check:
    """A range that one column of a recording's summary must be present in."""

    kind: str
    column: str
    cause: str  # may hold {value}
    remedy: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Fit:
    """A trained candidate. The lab runs its networks, exports them and checks the export."""

    networks: Mapping[str, Any]  # Keras models, scikit-learn estimators or ONNX `ModelProto`s
    settings: Mapping[str, Any]  # JSON: preprocessing, thresholds, the domain's limits
    curves: Mapping[str, Sequence[float]] = field(default_factory=dict)  # a value for each epoch


@dataclass(frozen=True)
class Context:
    """What a contest is about."""

    domain: str
    source: Source
    seed: int
    # Kept while the code and the `train` block stay the same: for weights that no fold shaped.
    cache: Path


@dataclass(frozen=True)
class Candidate:
    """One way to predict. `fit` sees only a fold's training rows and one choice of parameters."""

    name: str
    fit: Callable[[Examples, Mapping[str, Any]], Fit]
    baseline: bool = False
    # False for one that is only compared: its networks would hold athletes' data, say.
    ships: bool = True
    space: Mapping[str, Any] = field(default_factory=dict)  # hyperopt expressions of JSON values
    trials: int = 0


@dataclass(frozen=True)
class Trial:
    """A cross-validated candidate."""

    # The held-out rows' index, their predictions and `fold`.
    table: pd.DataFrame
    hyperparameters: list[dict[str, Any]]  # for each fold
    curves: list[dict[str, list[float]]]  # for each fold


class CrossValidator(Protocol):
    """The lab's cross-validation, lent to a task's own study. Finished folds are kept."""

    def folds(self, examples: Examples, count: int) -> list[Fold]:
        """Clean folds: no group is on both sides."""

    def cross_validate(
        self,
        candidate: Candidate,
        examples: Examples,
        folds: Sequence[Fold],
        inner_folds: Callable[[Examples], Sequence[Fold]] | None = None,
    ) -> Trial:
        """Search inside each fold, fit, and predict the held-out rows.

        Results are kept by the candidate's name and the fold's data, so two candidates that differ
        need two names.
        """

    def scores(self, table: pd.DataFrame) -> dict[str, Score]:
        """The task's scores, with intervals from a bootstrap over groups."""


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure for the run's report and for MLflow."""

    name: str  # a file name without its ending
    caption: str
    content: "pd.DataFrame | Figure"


class Task(Protocol):
    """A task package holds one as `task.TASK`.

    Each `settings` is that stage's block of `params.yaml`, as an instance of the class that
    `blocks` gives for it. Importing the module must not import a training library.

    A task may also have `mended_labels(recording)`: by name, the label tables that an earlier
    version stored wrongly, put right. `quietmark migrate` writes them.
    """

    name: str
    # The classes of the `simulate`, `features` and `train` blocks; the last is a `TrainSettings`.
    blocks: Mapping[str, type[Strict]]
    # The options of `quietmark add`, in the manner of `Analysis.options`.
    add_options: type[Strict]
    checks: Sequence[Check]
    # The score that searches and contests go by, and which way is better.
    objective: str
    higher_is_better: bool

    def simulate(self, scratch: Path, settings: Any, seed: int) -> Iterator[tuple[str, Draft]]:
        """Write tagged files under `scratch`, and yield each recording with its athlete."""

    def drafts(self, files: Sequence[Path], options: Any) -> list[Draft]:
        """Read a user's files and labels for `quietmark add`, or raise a `Refusal`."""

    def summarise(self, recording: Recording) -> dict[str, float]:
        """The columns that `checks` look at, and `examples`: how many labelled ones it holds.

        With a `signature` from `core.signature`, a copy that was saved another way is caught.
        """

    def preprocess(self, recording: Recording) -> dict[str, np.ndarray]:
        """One recording's cleaned signals and labels, as plain arrays."""

    def features(
        self, recordings: Mapping[str, Recording], load: Callable[[str], Columns], settings: Any
    ) -> Iterator[tuple[str, Examples]]:
        """One domain's recording ids with their examples. `load` gives `preprocess`'s arrays.

        Nothing here may be fitted across recordings: that belongs in a candidate.
        """

    def candidates(self, settings: Any, context: Context) -> list[Candidate]:
        """The contest, baselines included."""

    def predict(self, model: Predictor, examples: Examples) -> pd.DataFrame:
        """A row for each example, by the code that `analysis` uses. It reads no label."""

    def score(self, columns: Columns) -> dict[str, float]:
        """Every metric of a table of labels and predictions; NaN where one is undefined."""

    def finish(
        self, fit: Fit, held_out: pd.DataFrame, settings: Any, context: Context
    ) -> tuple[Mapping[str, Any], list[str]]:
        """The winner's final settings and its card's notes, given its out-of-fold table."""

    def plots(self, held_out: pd.DataFrame, examples: Examples) -> list[Exhibit]:
        """Figures of the winner's predictions; the table's rows are those of `examples`."""

    def study(
        self,
        bench: CrossValidator,
        examples: Examples,
        trials: Mapping[str, Trial],
        settings: Any,
        context: Context,
    ) -> list[Exhibit]:
        """The paper's own tables, given the training side and the contest. They decide nothing."""
