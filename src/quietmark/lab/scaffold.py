"""`quietmark init`: a new workspace, as a git repository with a first commit and a DVC project."""

import shutil
import subprocess
import sys
from pathlib import Path

from quietmark.errors import Refusal
from quietmark.lab.fingerprint import template_folder
from quietmark.lab.git import git_output
from quietmark.lab.params import read_params
from quietmark.workspace import Workspace

GITIGNORE = """\
# Athletes' data, and all that is made from it, belongs to DVC. Only pointers go into git.
# DVC takes a bare * to match the folder itself, and would then see no pointer in it.
/data/?*
!/data/raw/
/data/raw/*/?*
!/data/raw/*/*.dvc
!/data/raw/*/README.md
/models/
/results/

# Local to this clone.
/.quietmark/
/bento/
/build/
/dvc_plots/
/mlflow.db*
/mlruns/
/.venv/
"""

KIND_README = """\
Recordings of the kind `{kind}`: a folder and a `.dvc` pointer for each.
Put them here with `quietmark add`. This file keeps the folder in git.
"""


def create_workspace(root: Path) -> Workspace:
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise Refusal(f"{root} is not an empty folder. Name a new one.")
    if not shutil.which("git"):
        raise Refusal("A workspace is a git repository, and git is not installed. Install git.")
    root.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(root.resolve())
    for name in ("dvc.yaml", "params.yaml", "bentofile.yaml"):
        shutil.copyfile(template_folder() / name, root / name)
    (root / ".gitignore").write_text(GITIGNORE, encoding="utf-8")
    for kind in (kind for task in read_params(root).tasks.values() for kind in task.kinds):
        (workspace.raw / kind).mkdir(parents=True, exist_ok=True)
        (workspace.raw / kind / "README.md").write_text(KIND_README.format(kind=kind), "utf-8")

    def run(*command: str) -> None:
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        if done.returncode:
            raise Refusal(f"Setting up {root} failed: {' '.join(done.stderr.split())}")

    run("git", "init", "--initial-branch=main")
    run(sys.executable, "-m", "dvc", "init")
    (root / ".dvc" / "config").write_text(
        "[core]\n    analytics = false\n    check_update = false\n", encoding="utf-8"
    )
    # On a new machine git may not know who its user is yet.
    identity = [
        argument
        for key, value in (("user.name", "Quietmark"), ("user.email", "quietmark@localhost"))
        if not git_output(workspace, "config", key)
        for argument in ("-c", f"{key}={value}")
    ]
    run("git", "add", "--all")
    run("git", *identity, "commit", "--message", "Start a Quietmark workspace")
    return workspace
