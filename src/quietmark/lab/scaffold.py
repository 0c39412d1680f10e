"""A workspace's own files: `quietmark init` lays them out, and `quietmark migrate` renews them."""

import re
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import yaml

from quietmark.core.catalogue import PACKAGE_FOLDER, sport_named
from quietmark.core.hashing import hash_values
from quietmark.core.sport import DEFAULT_PARAMS_FILE
from quietmark.errors import Refusal
from quietmark.lab.files import write_text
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


# Of the text of the first release's dvc.yaml.
_FIRST_PIPELINE_HASH = "95a15210a69adf50"
_TASKS_LINE = re.compile(r"^tasks:.*\n", flags=re.MULTILINE)


def template_folder() -> Path:
    """Where `dvc.yaml` and its companions lie: in the checkout, or in the installed wheel."""
    packaged = PACKAGE_FOLDER / "template"
    return packaged if packaged.is_dir() else PACKAGE_FOLDER.parents[1]


def default_params(tasks: Sequence[str]) -> str:
    """The text of `params.yaml`: the template's head, and the block that each sport brings."""
    head = _TASKS_LINE.split((template_folder() / "params.yaml").read_text(encoding="utf-8"))[0]
    return head + "tasks:\n" + "\n".join(map(_default_block, tasks))


def create_workspace(root: Path, tasks: Sequence[str]) -> Workspace:
    """A git repository with a first commit, and a DVC project."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise Refusal(f"{root} is not an empty folder. Name a new one.")
    if not shutil.which("git"):
        raise Refusal("A workspace is a git repository, and git is not installed. Install git.")
    params = default_params(tasks)
    root.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(root.resolve())
    for name in ("dvc.yaml", "bentofile.yaml"):
        shutil.copyfile(template_folder() / name, root / name)
    (root / "params.yaml").write_text(params, encoding="utf-8")
    (root / ".gitignore").write_text(GITIGNORE, encoding="utf-8")
    make_raw_folders(workspace)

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


def add_tasks(workspace: Workspace, tasks: Sequence[str]) -> list[str]:
    """Put their default blocks in `params.yaml`, keeping its comments. Returns the new ones."""
    path = workspace.root / "params.yaml"
    new = [task for task in tasks if task not in read_params(workspace.root).tasks]
    text, blocks = path.read_text(encoding="utf-8"), "".join(_default_block(t) + "\n" for t in new)
    wanted = yaml.safe_load(text)
    wanted["tasks"] |= yaml.safe_load(blocks) or {}
    text = _TASKS_LINE.sub(lambda line: line[0] + blocks, text, count=1)
    if not _reads_as(text, wanted):
        source = sport_named(new[0]).folder / DEFAULT_PARAMS_FILE
        raise Refusal(f"params.yaml is laid out in another way. Copy {source} under its tasks.")
    write_text(path, text)
    make_raw_folders(workspace)
    return new


def make_raw_folders(workspace: Workspace) -> None:
    """`validate` depends on them, also where a task's block was written by hand."""
    for task in read_params(workspace.root).tasks.values():
        for kind in task.kinds:
            if not (readme := workspace.raw / kind / "README.md").exists():
                write_text(readme, KIND_README.format(kind=kind))


def has_first_pipeline(workspace: Workspace) -> bool:
    """Whether `dvc.yaml` still has one code hash for all of a task's stages."""
    path = workspace.root / "dvc.yaml"
    return path.exists() and "build/code/${key}.txt" in path.read_text(encoding="utf-8")


def renew_pipeline(workspace: Workspace) -> bool:
    """Replace the first release's `dvc.yaml`, unless somebody has edited it."""
    path = workspace.root / "dvc.yaml"
    if hash_values(path.read_text(encoding="utf-8")) != _FIRST_PIPELINE_HASH:
        return False
    write_text(path, (template_folder() / "dvc.yaml").read_text(encoding="utf-8"))
    return True


def _default_block(task: str) -> str:
    path = sport_named(task).folder / DEFAULT_PARAMS_FILE
    if not path.is_file():
        raise Refusal(
            f"The sport {task} brings no {DEFAULT_PARAMS_FILE}. Choose others with --task."
        )
    return textwrap.indent(path.read_text(encoding="utf-8").rstrip() + "\n", "  ")


def _reads_as(text: str, wanted: object) -> bool:
    try:
        return yaml.safe_load(text) == wanted
    except yaml.YAMLError:
        return False
