"""One task in one workspace: its settings, and where each of its stages writes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from quietmark.core.additions import use_additions_of
from quietmark.core.catalogue import sport_named
from quietmark.core.settings import parse
from quietmark.core.sport import Sport
from quietmark.core.task import DataPreparation, Task
from quietmark.errors import Refusal
from quietmark.lab.params import Params, TaskParams, read_params
from quietmark.workspace import Workspace

# A task's blocks in `params.yaml`, and the part of its sport that reads each.
BLOCKS = {"simulate": "simulator", "features": "data", "train": "task"}


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    name: str

    @property
    def sport(self) -> Sport:
        use_additions_of(self.workspace.root)
        return sport_named(self.name)

    @property
    def data(self) -> DataPreparation:
        return self.sport.data

    @property
    def task(self) -> Task:
        return self.sport.task

    @cached_property
    def params(self) -> Params:
        return read_params(self.workspace.root)

    @property
    def task_params(self) -> TaskParams:
        if self.name not in self.params.tasks:
            raise Refusal(
                f"params.yaml has no task {self.name!r}. Choose from: "
                f"{', '.join(self.params.tasks)}. Or add it: quietmark init . --task {self.name}"
            )
        return self.params.tasks[self.name]

    @property
    def main_kind(self) -> str:
        """The kind that records athletes. Another, such as viewers' gaze, has no side."""
        return self.task_params.kinds[0]

    def settings(self, block: str) -> Any:
        """One of `BLOCKS`, as the class that its part of the sport gives for it."""
        values = getattr(self.task_params, block)
        part = getattr(self.sport, BLOCKS[block])
        return parse(part.settings, values, f"params.yaml: tasks.{self.name}.{block}.")

    @property
    def whole_code_file(self) -> Path:
        """Only where `dvc.yaml` is the first release's, which has one hash for all stages."""
        return self._under("build/code").with_suffix(".txt")

    @property
    def simulated(self) -> Path:
        return self._under("data/simulated")

    @property
    def manifest(self) -> Path:
        return self._under("data/validated").with_suffix(".json")

    @property
    def preprocessed(self) -> Path:
        return self._under("data/preprocessed")

    @property
    def features(self) -> Path:
        return self._under("data/features")

    @property
    def contests(self) -> Path:
        return self._under("data/contests")

    @property
    def models(self) -> Path:
        return self._under("models")

    @property
    def results(self) -> Path:
        return self._under("results")

    @property
    def cache(self) -> Path:
        return self.workspace.state / "cache" / self.name

    def _under(self, folder: str) -> Path:
        return self.workspace.root / folder / self.name


def all_jobs(workspace: Workspace) -> list[Job]:
    return [Job(workspace, name) for name in read_params(workspace.root).tasks]
