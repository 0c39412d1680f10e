"""The stage of a sport's own study of its recordings, which trains nothing."""

import logging

from quietmark.core.catalogue import all_sports
from quietmark.errors import Refusal
from quietmark.lab.files import empty_folder
from quietmark.lab.job import Job
from quietmark.workspace import Workspace

log = logging.getLogger(__name__)


def run_study(workspace: Workspace, name: str) -> None:
    owners = [sport for sport in all_sports().values() if name in sport.study_modules]
    if not owners:
        raise Refusal(f"No installed sport has the study {name!r}. Take its stage out of dvc.yaml.")
    job, folder = Job(workspace, owners[0].name), empty_folder(workspace.root / "results" / name)
    if job.name not in job.params.tasks:
        note = f"{name} is left out, as params.yaml has no task {job.name}."
        (folder / "left-out.txt").write_text(note + "\n", encoding="utf-8")
        log.info(note)
        return
    job.sport.study(name)(workspace.raw, job.simulated, folder)
    log.info("report: %s", (folder / "index.html").relative_to(workspace.root))
