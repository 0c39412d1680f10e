"""Builds the Bento of the current champions, from a folder that holds nothing else."""

import contextlib
import logging
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bentoml

from quietmark.core.catalogue import PACKAGE_FOLDER, package_of, task_names
from quietmark.core.hashing import hash_file, hash_folder, hash_values
from quietmark.core.model import Model
from quietmark.core.recording import Recording
from quietmark.errors import Refusal
from quietmark.lab.files import replacing, write_text
from quietmark.lab.job import Job
from quietmark.lab.manifest import recording_folders
from quietmark.lab.params import read_params
from quietmark.lab.requirements import club_requirements
from quietmark.workspace import Workspace

_LEFT_OUT = ("__pycache__", "lab", "flows", "cli", "template")


def wanted_tag(workspace: Workspace, task: str | None = None) -> str:
    """Named after everything that goes in, so that the same champions give the same tag."""
    version = hash_values(
        hash_folder(workspace.champions),
        hash_folder(PACKAGE_FOLDER, ignore=_LEFT_OUT),
        hash_file(workspace.root / "bentofile.yaml"),
        {name: hash_folder(folder) for name, folder in _samples(workspace, task).items()},
        club_requirements(),
        sys.version_info[:2],
    )
    return f"quietmark:{task}-{version}" if task else f"quietmark:{version}"


def is_packaged(workspace: Workspace) -> bool:
    if not workspace.open_champions():
        return True
    tag = wanted_tag(workspace)
    return workspace.bento_tag == tag and _in_store(tag)


def package(workspace: Workspace) -> str:
    """Refresh the bundle, build it unless the store has it, and record its tag."""
    tag = wanted_tag(workspace)
    with replacing(workspace.bundle) as bundle:
        _write_bundle(workspace, bundle)
        if not _in_store(tag):
            logging.getLogger("bentoml").setLevel(logging.ERROR)
            # BentoML walks every file of its context; a workspace has a hundred thousand.
            with tempfile.TemporaryDirectory() as context:
                shutil.copytree(bundle, Path(context) / bundle.name)
                bentofile = shutil.copy(workspace.root / "bentofile.yaml", context)
                with contextlib.chdir(context):
                    bentoml.bentos.build_bentofile(bentofile, version=_version(tag))
        (bundle / "tag.txt").write_text(tag, encoding="utf-8")
    return tag


def package_task(workspace: Workspace, task: str) -> str:
    """A Bento with one task's code and champions. The recorded tag stays the whole one's."""
    package_of(task)
    tag = wanted_tag(workspace, task)
    if _in_store(tag):
        return tag
    with tempfile.TemporaryDirectory() as context:
        _write_bundle(workspace, Path(context) / workspace.bundle.name, task)
        shutil.copy(workspace.root / "bentofile.yaml", context)
        # In a process of its own: this one has every task loaded, and would describe them all.
        command = [sys.executable, "-B", "-m", "bentoml", "build", "--version", _version(tag)]
        done = subprocess.run(command, cwd=context, capture_output=True, text=True)
    if done.returncode:
        raise Refusal(f"BentoML could not build {tag}: {' '.join(done.stderr.split())[-300:]}")
    return tag


def _write_bundle(workspace: Workspace, bundle: Path, task: str | None = None) -> None:
    champions = _champions(workspace, task)
    others = [name.replace("-", "_") for name in task_names() if task not in (None, name)]
    ignored = shutil.ignore_patterns(*_LEFT_OUT, *others)
    shutil.copytree(PACKAGE_FOLDER, bundle / "quietmark", ignore=ignored)
    for model in champions:
        shutil.copytree(model.folder, bundle / "champions" / model.folder.name)
    for name, folder in _samples(workspace, task).items():
        shutil.copytree(folder, bundle / "samples" / name)
    shutil.copyfile(PACKAGE_FOLDER / "club" / "entry.py", bundle / "service.py")
    write_text(bundle / "requirements.txt", "\n".join(club_requirements()) + "\n")
    write_text(bundle / "README.md", _description(champions))


def _champions(workspace: Workspace, task: str | None) -> list[Model]:
    models = workspace.open_champions().values()
    if not (chosen := [model for model in models if task in (None, model.card.task)]):
        raise Refusal(
            f"There is no {task + ' ' if task else ''}champion to package. Run: dvc repro"
        )
    return chosen


def _samples(workspace: Workspace, task: str | None) -> dict[str, Path]:
    """For each task one simulated recording, of a test athlete if there is one."""
    samples = {}
    for name, params in read_params(workspace.root).tasks.items():
        if task not in (None, name):
            continue
        folders = recording_folders(Job(workspace, name).simulated, params.kinds[:1])
        simulated = (each for each in map(Recording.open, folders) if each.about.source != "real")
        for recording in simulated:
            samples[name] = recording.folder
            if recording.about.side == "test":
                break
    return samples


def _description(champions: list[Model]) -> str:
    lines = ["Quietmark's service for a club, with these models:", ""]
    for model in champions:
        info, card = model.info, model.card
        lines.append(
            f"- {info.name} version {info.version} ({info.candidate}, hash {info.hash}), trained "
            f"on {card.examples} {info.data} examples of {card.athletes} athlete(s)."
        )
    return "\n".join(lines) + "\n"


def _version(tag: str) -> str:
    return tag.split(":")[1]


def _in_store(tag: str) -> bool:
    try:
        bentoml.get(tag)
    except bentoml.exceptions.NotFound:
        return False
    return True
