"""Finds the files by which a workspace adds to a sport, in the lab and in a Bento alike."""

from pathlib import Path

from quietmark.core.catalogue import PACKAGE_FOLDER, is_bundled

BUNDLE_FOLDER = "additions"

_chosen_root: Path | None = None


def workspace_root() -> Path | None:
    """Of the workspace that holds the current folder."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "dvc.yaml").is_file() and (folder / "bentofile.yaml").is_file():
            return folder
    return None


def use_additions_of(root: Path) -> None:
    """For a process that works for a workspace from outside it, as a cluster's worker does."""
    global _chosen_root
    _chosen_root = root


def find_addition(name: str) -> Path | None:
    """One of a sport's `workspace_files`, if there is such a file."""
    if is_bundled():
        folder: Path | None = PACKAGE_FOLDER.parent / BUNDLE_FOLDER
    else:
        folder = _chosen_root or workspace_root()
    return folder / name if folder and (folder / name).is_file() else None
