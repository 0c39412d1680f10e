"""The lab's side of a sport: all that the pipeline knows about it.

It comes in parts, each at a fixed place in the sport's package. A stage loads only the parts that
it needs, and so only a change to those, or to what they import, makes it stale.

    simulation/simulator.py   SIMULATOR, a `Simulator`         simulate
    training/data.py          DATA, a `DataPreparation`        validate, preprocess, features
    training/task.py          TASK, a `Task`                   train, evaluate
    training/plots.py         winner_plots, a `WinnerPlots`    evaluate; optional
    paper/tables.py           paper_tables, a `PaperTables`    evaluate; optional
    paper/NAME_study.py       run_study, a `Study`             the stage NAME-study; optional

`training/params.yaml` holds the sport's default block for a workspace's `params.yaml`.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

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


class WorkspaceCandidate(Strict):
    """A model that a workspace enters in the contest, as `params.yaml` names it."""

    # One of these two: `package.module.NAME`, or `FILE.py:NAME` from the workspace's root.
    estimator: str | None = None
    keras: str | None = None
    arguments: dict[str, Any] = {}
    standardise: bool = False
    reads: list[str] = []  # other files of the workspace that its code opens
    epochs: PositiveInt = 20
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 0.001

    @property
    def address(self) -> str:
        return self.estimator or self.keras or ""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "WorkspaceCandidate":
        if bool(self.estimator) == bool(self.keras):
            raise ValueError("give either estimator or keras")
        if self.estimator and self.model_fields_set & {"epochs", "batch_size", "learning_rate"}:
            raise ValueError("an estimator takes its own settings under arguments")
        return self


class ContestSettings(Strict):
    """What the lab reads from a task's `train` block. A task's own class adds to it."""

    folds: int = Field(ge=2)
    inner_folds: int = Field(3, ge=2)
    candidates: dict[str, WorkspaceCandidate] = {}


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
class Framed:
    """A network between two ONNX graphs, which make its rows and turn its answers into outputs.

    The three are exported as one, under the network's operator set. The graphs must therefore keep
    to operators that all sets share, such as Add, Gather, Log, MatMul, Mul and Reshape.
    """

    before: Any
    network: Any
    after: Any


@dataclass(frozen=True)
class Fit:
    """A trained candidate. The lab runs its networks, exports them and checks the export."""

    # Keras models, scikit-learn estimators, ONNX `ModelProto`s, or any of those `Framed`.
    networks: Mapping[str, Any]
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
    # A hash of whatever else shapes its fits than the task's code and settings.
    version: str = ""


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


class Learner(Protocol):
    """A workspace's own model, lent to a task to be fitted. Classes are numbered from 0."""

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> Any:
        """A network for a `Fit`. It takes each row of `inputs` flattened.

        A classifier's gives each class's probability, and a regressor's one value.
        """

    def unseen_outputs(
        self, inputs: np.ndarray, targets: np.ndarray, examples: Examples
    ) -> np.ndarray:
        """For the rows of `examples`, the outputs of fits that did not see the row's group."""

    def predictor(self, fit: Fit) -> Predictor:
        """To try a fit's networks before they are handed back."""


@dataclass(frozen=True)
class CandidateContract:
    """How a task makes a candidate of a workspace's own model."""

    kind: Literal["classifier", "regressor"]
    fit: Callable[[Learner, Examples, Context], Fit]
    # The task's own candidates' names, which a workspace may not give to its.
    taken_names: tuple[str, ...]


@dataclass(frozen=True)
class Simulator:
    """`simulate` takes a scratch folder, the `simulate` block as `settings`, and a seed.

    It writes tagged files in that folder, and yields each recording after its athlete.
    """

    settings: type[Strict]
    simulate: Callable[[Path, Any, int], Iterator[tuple[str, Draft]]]


class DataPreparation(Protocol):
    """From a user's files to examples. Subclass it, to inherit what is optional."""

    settings: type[Strict] = Strict  # of the `features` block
    checks: Sequence[Check] = ()

    @abstractmethod
    def drafts(self, files: Sequence[Path], options: Any) -> list[Draft]:
        """Read a user's files and labels for `quietmark add`, or raise a `Refusal`."""

    @abstractmethod
    def summarise(self, recording: Recording) -> dict[str, float]:
        """The columns that `checks` look at, and `examples`: how many labelled ones it holds.

        With a `signature` from `core.training.signature`, a copy saved another way is caught.
        """

    @abstractmethod
    def preprocess(self, recording: Recording) -> dict[str, np.ndarray]:
        """One recording's cleaned signals and labels, as plain arrays."""

    @abstractmethod
    def features(
        self, recordings: Mapping[str, Recording], load: Callable[[str], Columns], settings: Any
    ) -> Iterator[tuple[str, Examples]]:
        """One domain's recording ids with their examples. `load` gives `preprocess`'s arrays.

        Nothing here may be fitted across recordings: that belongs in a candidate.
        """

    def mended_labels(self, recording: Recording) -> dict[str, pd.DataFrame]:
        """For `quietmark migrate`: label tables that an earlier version stored wrongly, by name."""
        return {}


class Task(Protocol):
    """The contest. Subclass it, to inherit what is optional.

    Commands load it too, so its module should import training libraries only when they are used.
    """

    settings: type[ContestSettings] = ContestSettings  # of the `train` block
    # The score that searches and contests go by, and which way is better.
    objective: str
    higher_is_better: bool
    # Without one, a workspace cannot add a candidate.
    contract: CandidateContract | None = None

    @abstractmethod
    def candidates(self, settings: Any, context: Context) -> list[Candidate]:
        """The task's own, baselines included."""

    @abstractmethod
    def predict(self, model: Predictor, examples: Examples) -> pd.DataFrame:
        """A row for each example, by the code that `analysis` uses. It reads no label."""

    @abstractmethod
    def score(self, columns: Columns) -> dict[str, float]:
        """Every metric of a table of labels and predictions; NaN where one is undefined."""

    def finish(
        self, fit: Fit, held_out: pd.DataFrame, settings: Any, context: Context
    ) -> tuple[Mapping[str, Any], list[str]]:
        """The winner's final settings and its card's notes, given its out-of-fold table."""
        return fit.settings, []


# Figures of the winner's out-of-fold table, whose rows are those of the examples.
WinnerPlots = Callable[[pd.DataFrame, Examples], list[Exhibit]]
# The paper's own tables, given the training side, the contest and the `train` block. They decide
# nothing.
PaperTables = Callable[[CrossValidator, Examples, Mapping[str, Trial], Any, Context], list[Exhibit]]
# Given `data/raw` and the task's simulated recordings, it writes `index.html` and more in a folder.
Study = Callable[[Path, Path, Path], None]
