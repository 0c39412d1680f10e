"""The scheduled flow: pull new data, reproduce, and leave each challenger with its comparison."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from quietmark.errors import Refusal
from quietmark.flows.policy import flow, route_logs, task
from quietmark.lab.git import git_output
from quietmark.lab.registry.champions import NEVER_PROMOTE, Champions
from quietmark.lab.registry.ledger import LEDGER_FILE
from quietmark.lab.registry.promotion import review_and_record
from quietmark.lab.registry.versions import CHALLENGER
from quietmark.workspace import Workspace

log = logging.getLogger(__name__)


@task(task_run_name="{name}")
def run(root: Path, name: str, command: list[str]) -> None:
    # The stages are flows of their own, not children of this run's process.
    environment = {key: value for key, value in os.environ.items() if "PREFECT__" not in key}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment[NEVER_PROMOTE] = "1"
    done = subprocess.run(
        command,
        cwd=root,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    log.info("%s", done.stdout)
    if done.returncode:
        raise Refusal(f"{name} failed: {done.stdout.strip()[-500:]}")


@task
def compare_challengers(root: Path) -> None:
    with Champions.locked(Workspace(root)) as champions:
        for name in champions.challenged():
            challenger = champions.registry.aliased(name, CHALLENGER)
            objections = review_and_record(champions, challenger)
            log.info("%s: %s", name, "; ".join(objections) or "the challenger passes every gate")


@flow(name="refresh")
def refresh(root: str) -> None:
    logging.getLogger("quietmark").setLevel(logging.INFO)
    route_logs()
    folder, dvc = Path(root), [sys.executable, "-m", "dvc"]
    # What the last run wrote would block the pull. DVC's run cache and the registry still know it.
    for name in ("dvc.lock", LEDGER_FILE):
        if git_output(Workspace(folder), "ls-files", name):
            run(folder, f"reset {name}", ["git", "checkout", "HEAD", "--", name])
        else:
            (folder / name).unlink(missing_ok=True)
    run(folder, "git pull", ["git", "pull", "--ff-only"])
    if any((folder / "data" / "raw").glob("*/*.dvc")):
        # With no target, it also removes the recordings of an athlete who has withdrawn.
        run(folder, "dvc pull", [*dvc, "pull", "--allow-missing"])
    run(folder, "dvc repro", [*dvc, "repro"])
    compare_challengers(folder)


def serve_schedule(workspace: Workspace, cron: str) -> None:
    """Create the deployment, and run its flows in this process until it is stopped."""
    from prefect.types.entrypoint import EntrypointType

    refresh.serve(
        name=workspace.root.name,
        cron=cron,
        parameters={"root": str(workspace.root)},
        limit=1,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
