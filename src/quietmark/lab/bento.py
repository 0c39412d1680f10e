"""Builds the Bento of the current champions, from a folder that holds nothing else."""

import logging
import shutil
import sys
import tempfile
from pathlib import Path

import bentoml

from quietmark.core.catalogue import PACKAGE_FOLDER
from quietmark.core.hashing import hash_file, hash_folder, hash_values
from quietmark.errors import Refusal
from quietmark.lab.files import replacing, write_text
from quietmark.lab.requirements import club_requirements
from quietmark.workspace import Workspace

_LEFT_OUT = ("__pycache__", "lab", "flows", "cli", "template")


def wanted_tag(workspace: Workspace) -> str:
    """Named after everything that goes in, so that the same champions give the same tag."""
    version = hash_values(
        hash_folder(workspace.champions),
        hash_folder(PACKAGE_FOLDER, ignore=_LEFT_OUT),
        hash_file(workspace.root / "bentofile.yaml"),
        club_requirements(),
        sys.version_info[:2],
    )
    return f"quietmark:{version}"


def is_packaged(workspace: Workspace) -> bool:
    if not workspace.open_champions():
        return True
    tag = wanted_tag(workspace)
    return workspace.bento_tag == tag and _in_store(tag)


def package(workspace: Workspace) -> str:
    """Refresh the bundle, build it unless the store has it, and record its tag."""
    if not workspace.open_champions():
        raise Refusal("There is no champion to package. Run: dvc repro")
    tag = wanted_tag(workspace)
    with replacing(workspace.bundle) as bundle:
        _write_bundle(workspace, bundle)
        if not _in_store(tag):
            _build(workspace, bundle, tag)
        (bundle / "tag.txt").write_text(tag, encoding="utf-8")
    return tag


def _write_bundle(workspace: Workspace, bundle: Path) -> None:
    shutil.copytree(PACKAGE_FOLDER, bundle / "quietmark", ignore=shutil.ignore_patterns(*_LEFT_OUT))
    shutil.copytree(workspace.champions, bundle / "champions", ignore=shutil.ignore_patterns(".*"))
    shutil.copyfile(PACKAGE_FOLDER / "club" / "entry.py", bundle / "service.py")
    write_text(bundle / "requirements.txt", "\n".join(club_requirements()) + "\n")


def _build(workspace: Workspace, bundle: Path, tag: str) -> None:
    logging.getLogger("bentoml").setLevel(logging.ERROR)
    # BentoML walks every file of its context; a workspace has a hundred thousand.
    with tempfile.TemporaryDirectory() as context:
        shutil.copytree(bundle, Path(context) / bundle.name)
        bentofile = shutil.copy(workspace.root / "bentofile.yaml", context)
        bentoml.bentos.build_bentofile(bentofile, version=tag.split(":")[1], build_ctx=context)


def _in_store(tag: str) -> bool:
    try:
        bentoml.get(tag)
    except bentoml.exceptions.NotFound:
        return False
    return True
