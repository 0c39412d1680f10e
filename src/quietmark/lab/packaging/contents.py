"""What goes into a Bento. Files are listed in, so that nothing of an athlete's can slip in."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from quietmark.core.additions import BUNDLE_FOLDER
from quietmark.core.catalogue import (
    BUNDLED_SPORTS_FILE,
    PACKAGE_FOLDER,
    all_sports,
    sport_addresses,
    sport_named,
)
from quietmark.core.model import Model
from quietmark.core.recording import Recording
from quietmark.core.sport import LAB_FOLDERS, Sport
from quietmark.errors import Refusal
from quietmark.lab.data.manifest import recording_folders
from quietmark.lab.job import Job
from quietmark.lab.packaging.requirements import club_requirements
from quietmark.lab.params import read_params
from quietmark.workspace import Workspace

# By its path in the bundle: a file to copy, or a text to write.
Contents = dict[str, Path | str]

_NOT_FOR_THE_SERVICE = (
    "lab", "flows", "cli", "feed", "template", "api.py", "model_lookup.py", "__main__.py",
)  # fmt: skip


def bundle_contents(workspace: Workspace, task: str | None = None) -> Contents:
    """For the tasks in `params.yaml`, or for that one alone."""
    names = [task] if task else list(read_params(workspace.root).tasks)
    sports = [sport_named(name) for name in names]
    champions = champions_to_ship(workspace, task)
    if not champions:
        which = f"{task} champion" if task else "champion"
        raise Refusal(f"There is no {which} to package. Run: dvc repro")

    contents: Contents = dict(_code(sports))
    for model in champions:
        contents.update(_files_in(model.folder, f"champions/{model.folder.name}"))
    for sport in sports:
        if sample := _sample(Job(workspace, sport.name)):
            contents.update(_files_in(sample, f"samples/{sport.name}"))
        for name in sport.workspace_files:
            if (workspace.root / name).is_file():
                contents[f"{BUNDLE_FOLDER}/{name}"] = workspace.root / name
    addresses = {name: sport_addresses()[name] for name in names}
    contents[f"quietmark/{BUNDLED_SPORTS_FILE}"] = json.dumps(addresses, sort_keys=True)
    contents["service.py"] = PACKAGE_FOLDER / "club" / "bento_entry.py"
    contents["requirements.txt"] = "\n".join(club_requirements(*names)) + "\n"
    contents["README.md"] = _description(champions)
    return contents


def champions_to_ship(workspace: Workspace, task: str | None = None) -> list[Model]:
    """A task that was taken out of `params.yaml` keeps its champions, and ships none."""
    tasks = [task] if task else read_params(workspace.root).tasks
    return [model for model in workspace.open_champions().values() if model.card.task in tasks]


def _code(sports: Sequence[Sport]) -> Iterator[tuple[str, Path]]:
    """Quietmark and each sport's own package, less what runs in the lab alone."""
    left_out = [PACKAGE_FOLDER / name for name in _NOT_FOR_THE_SERVICE]
    left_out += [PACKAGE_FOLDER / "core" / "training"]
    packages = {PACKAGE_FOLDER}
    for sport in all_sports().values():
        if sport in sports:
            depth = sport.package.count(".")
            packages.add(sport.folder.parents[depth - 1] if depth else sport.folder)
            left_out += [sport.folder / name for name in LAB_FOLDERS]
            left_out += [sport.folder / f"{name}.py" for name in LAB_FOLDERS]
        else:
            left_out.append(sport.folder)
    barred = set(left_out)
    for package in sorted(packages):
        for place, path in _files_in(package, package.name):
            is_hidden = "/." in place or "/__pycache__/" in place
            if not is_hidden and barred.isdisjoint([path, *path.parents]):
                yield place, path


def _files_in(folder: Path, place: str) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            yield f"{place}/{path.relative_to(folder).as_posix()}", path


def _sample(job: Job) -> Path | None:
    """One simulated recording, of a test athlete if there is one."""
    sample = None
    for recording in map(Recording.open, recording_folders(job.simulated, [job.main_kind])):
        if recording.about.source == "simulated":
            sample = recording.folder
            if recording.about.side == "test":
                break
    return sample


def _description(champions: Sequence[Model]) -> str:
    lines = ["Quietmark's service for a club, with these models:", ""]
    for model in champions:
        info, card = model.info, model.card
        lines.append(
            f"- {info.name} version {info.version} ({info.candidate}, hash {info.hash}), trained "
            f"on {card.examples} {info.data} examples of {card.athletes} athlete(s)."
        )
    return "\n".join(lines) + "\n"
