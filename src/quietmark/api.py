"""The analysis commands as Python functions.

Each takes its command's options as keywords, and uses the workspace's champions unless `model`
names a folder. Input that cannot be analysed raises `quietmark.errors.Refusal`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from quietmark.core.analysis import Answer
from quietmark.core.catalogue import sport_named
from quietmark.core.model import Model
from quietmark.core.settings import parse
from quietmark.errors import Refusal
from quietmark.workspace import Workspace, open_models

StrPath = str | Path


def inspect(
    file: StrPath, *, rate_hz: float | None = None, columns: str | None = None
) -> dict[str, Any]:
    """What the reader understood: at least `kind`, `rate_hz`, `duration_s` and `channels`."""
    from quietmark.readers.inspect import inspect_file

    return inspect_file(Path(file), rate_hz, columns)


def quiet_eye(file: StrPath, *, model: StrPath | None = None, **options: Any) -> Answer:
    """Each shot's Quiet Eye in an EOG recording."""
    return analyse("quiet-eye", [file], find_models("quiet-eye", model), options)


def shots(*files: StrPath, model: StrPath | None = None, **options: Any) -> Answer:
    """Each shot's feedback, and each series', from IMU recordings or aim traces."""
    return analyse("shot", files, find_models("shot", model), options)


def goe(clip: StrPath, *, model: StrPath | None = None, **options: Any) -> Answer:
    """A jump's Grade of Execution, air time and height."""
    return analyse("goe", [clip], find_models("goe", model), options)


def gaze_study(folder: StrPath) -> Answer:
    """Where judges and skaters look while they mark jumps."""
    from quietmark.gaze.study import gaze_study

    return gaze_study(Path(folder))


def analyse(
    task: str, files: Sequence[StrPath], models: Mapping[str, Model], options: Mapping[str, Any]
) -> Answer:
    """The one path behind the commands, the functions above, MLflow and the service."""
    analysis = sport_named(task).analysis
    if not files:
        raise Refusal("Give a recording to analyse.")
    own = {name: model for name, model in models.items() if model.card.task == task}
    return analysis.run([Path(file) for file in files], parse(analysis.options, options), own)


def find_models(task: str, folder: StrPath | None = None) -> dict[str, Model]:
    """The models in `folder`; without one, the champions of the workspace that we are in."""
    if folder is None:
        workspace = Workspace.find()
        return workspace.open_champions() if workspace else {}
    models = open_models(Path(folder))
    if not any(model.card.task == task for model in models.values()):
        raise Refusal(f"{folder} holds {', '.join(models)}, and no model for {task}.")
    return models
