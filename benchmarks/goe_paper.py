"""The paper's Tables 10 to 12 on simulated jumps, without the rest of the `paper` profile.

    quietmark init DIR, set `profile: paper` in DIR/params.yaml, then
    python benchmarks/goe_paper.py DIR

Finished folds are kept in DIR, so an interrupted run resumes.
"""

import logging
import sys
from pathlib import Path

from quietmark.goe.paper.tables import paper_protocol
from quietmark.lab.data import preparation, simulation, validation
from quietmark.lab.job import Job
from quietmark.lab.training.contest import Contest
from quietmark.workspace import Workspace


def main(root: Path) -> None:
    job = Job(Workspace(root), "goe")
    settings = job.settings("train")
    if not settings.paper_jumps:
        sys.exit(f"Set `profile: paper` in {root / 'params.yaml'}.")
    if not preparation.origins(job):
        simulation.simulate(job)
        validation.validate(job)
        preparation.preprocess(job)
        preparation.build_features(job)
    for origin in preparation.origins(job):
        contest = Contest(job, origin)
        validator = contest.validator(contest.paper_context, lambda *trial: None)
        examples = contest.sides()[0]
        for table in paper_protocol(validator, examples, settings, job.params.seed):
            print(f"\n{table.name}, {origin.name}, {origin.source} data. {table.caption}")
            print(table.content.to_markdown(index=False, floatfmt=".3f"))


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("quietmark").setLevel(logging.INFO)
    main(Path(sys.argv[1]).resolve())
