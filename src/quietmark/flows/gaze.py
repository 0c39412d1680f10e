"""The flow that runs the viewers' gaze study."""

import logging
from pathlib import Path

from quietmark.core.recording import Recording
from quietmark.flows.policy import flow, task
from quietmark.gaze.study import gaze_study
from quietmark.lab.data.manifest import recording_folders
from quietmark.lab.files import empty_folder
from quietmark.lab.job import Job
from quietmark.workspace import Workspace

log = logging.getLogger(__name__)


@flow(name="gaze-study", flow_run_name="gaze study")
def study(root: Path) -> None:
    workspace = Workspace(root)
    viewings = map(Recording.open, recording_folders(workspace.raw, ["gaze"]))
    has_own = any(not viewing.about.excluded for viewing in viewings)
    answer = task(gaze_study)(workspace.raw if has_own else Job(workspace, "goe").simulated)
    folder = empty_folder(root / "results" / "gaze-study")
    (folder / "study.json").write_text(answer.model_dump_json(indent=1), encoding="utf-8")
    (folder / "index.html").write_text(answer.report(), encoding="utf-8")
    log.info("report: %s", (folder / "index.html").relative_to(root))
