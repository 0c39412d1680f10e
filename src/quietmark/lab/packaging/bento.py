"""Builds the Bento of the current champions, from a folder that holds nothing else."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bentoml

from quietmark.core.hashing import hash_file, hash_values
from quietmark.errors import Refusal
from quietmark.lab.files import replacing
from quietmark.lab.packaging.contents import Contents, bundle_contents, champions_to_ship
from quietmark.workspace import Workspace


def is_packaged(workspace: Workspace) -> bool:
    if not champions_to_ship(workspace):
        return True
    tag = _tag_of(workspace, bundle_contents(workspace))
    return workspace.bento_tag == tag and _in_store(tag)


def package(workspace: Workspace) -> str:
    """Refresh the bundle, build it unless the store has it, and record its tag."""
    contents = bundle_contents(workspace)
    tag = _tag_of(workspace, contents)
    _build(workspace, contents, tag)
    with replacing(workspace.bundle) as bundle:
        _write(contents | {"tag.txt": tag}, bundle)
    return tag


def package_task(workspace: Workspace, task: str) -> str:
    """A Bento with one task's code and champions. The recorded tag stays the whole one's."""
    contents = bundle_contents(workspace, task)
    tag = _tag_of(workspace, contents, prefix=f"{task}-")
    _build(workspace, contents, tag)
    return tag


def _tag_of(workspace: Workspace, contents: Contents, prefix: str = "") -> str:
    """Named after everything that goes in, so that the same champions give the same tag."""
    hashes = {
        place: hash_file(source) if isinstance(source, Path) else source
        for place, source in contents.items()
    }
    bentofile = hash_file(workspace.root / "bentofile.yaml")
    return f"quietmark:{prefix}{hash_values(hashes, bentofile, sys.version_info[:2])}"


def _build(workspace: Workspace, contents: Contents, tag: str) -> None:
    if _in_store(tag):
        return
    # BentoML walks every file of its context, and a workspace has a hundred thousand.
    with tempfile.TemporaryDirectory() as context:
        _write(contents, Path(context) / workspace.bundle.name)
        shutil.copy(workspace.root / "bentofile.yaml", context)
        # In a process of its own, which sees the bundle's sports and not all that are installed.
        command = [sys.executable, "-B", "-m", "bentoml", "build", "--version", tag.split(":")[1]]
        done = subprocess.run(command, cwd=context, capture_output=True, text=True)
    if done.returncode:
        raise Refusal(f"BentoML could not build {tag}: {' '.join(done.stderr.split())[-300:]}")


def _write(contents: Contents, bundle: Path) -> None:
    for place, source in contents.items():
        target = bundle / place
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes() if isinstance(source, Path) else source.encode())


def _in_store(tag: str) -> bool:
    try:
        bentoml.get(tag)
    except bentoml.exceptions.NotFound:
        return False
    return True
