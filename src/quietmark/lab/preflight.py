"""The first stage: refuse wrong parameters before any work, and tell DVC which code changed."""

from quietmark.lab.data.manifest import require_pulled
from quietmark.lab.files import write_text
from quietmark.lab.fingerprint import modules_hash, stage_code_hash
from quietmark.lab.job import all_jobs
from quietmark.workspace import Workspace


def preflight(workspace: Workspace) -> None:
    folder = workspace.root / "build" / "code"
    write_text(folder / "gaze-study.txt", modules_hash("quietmark.flows.gaze") + "\n")
    for job in all_jobs(workspace):
        for block in job.task.blocks:
            job.settings(block)
        require_pulled(job)
        write_text(folder / f"{job.name}.txt", stage_code_hash(job.name) + "\n")
