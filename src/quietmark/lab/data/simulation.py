"""The `simulate` stage: a task's simulated recordings, stored as a user's would be."""

import logging
import tempfile
from pathlib import Path

from quietmark.core.recording import Side
from quietmark.lab.data.splits import next_side
from quietmark.lab.files import empty_folder
from quietmark.lab.job import Job

log = logging.getLogger(__name__)


def simulate(job: Job) -> None:
    root = empty_folder(job.simulated)
    sides: dict[str, Side] = {}
    count, settings = 0, job.settings("simulate")
    with tempfile.TemporaryDirectory() as scratch:
        drafts = job.sport.simulator.simulate(Path(scratch), settings, job.params.seed)
        for athlete, draft in drafts:
            is_athlete = draft.kind == job.main_kind
            side = sides.setdefault(athlete, next_side(sides.values())) if is_athlete else "train"
            draft.store(root / draft.kind / draft.id, athlete, side)
            count += 1
    log.info("simulated %d recordings of %d athletes", count, len(sides))
