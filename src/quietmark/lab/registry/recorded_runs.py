"""Training and evaluation, with what they do recorded in MLflow."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from quietmark.core.model import Model, model_hash
from quietmark.lab.registry.tracking import MANIFEST_FILE, MODEL_HASH_TAG, Run, RunStore, run_tags
from quietmark.lab.reporting import evaluation
from quietmark.lab.training.candidate_runs import Training
from quietmark.lab.training.contest import Contest
from quietmark.lab.training.cross_validation import RunAhead

log = logging.getLogger(__name__)


@contextmanager
def training(contest: Contest) -> Iterator[tuple[Training, Run]]:
    job, origin = contest.job, contest.origin
    tags = {
        "model": origin.name,
        "data": origin.source,
        "data_hash": origin.data_hash,
        "profile": job.params.profile,
    }
    with RunStore(job.workspace).run(job.name, origin.name, tags) as run:
        flat = pd.json_normalize(job.task_params.model_dump()).to_dict("records")[0]
        run.log({"profile": job.params.profile, "seed": job.params.seed, **flat})
        run.log_text(contest.manifest(), MANIFEST_FILE)
        prepared = Training(contest)
        log.info(
            "%s: cross-validating %d candidates on %d %s examples",
            origin.name,
            len(prepared.candidates),
            len(prepared.examples),
            origin.source,
        )
        yield prepared, run


def cross_validate(training: Training, candidate: str, run: Run) -> None:
    with run.child(candidate) as child:
        standing = training.cross_validate(candidate, child.log_trial)
        searched = {
            f"fold_{number}.{name}": value
            for number, chosen in enumerate(standing.hyperparameters, start=1)
            for name, value in chosen.items()
        }
        child.log(
            {"candidate": candidate, "baseline": standing.baseline, **searched},
            {"export_error": standing.export_error},
            {
                f"fold_{number}/{name}": curve
                for number, curves in enumerate(standing.curves, start=1)
                for name, curve in curves.items()
            },
        )
        child.log_scores("cv", standing.cross_validation)


def ship_winner(training: Training, run: Run) -> None:
    card = training.ship_winner(run.log_trial)
    run.log(metrics={"export_error": card.export_error})
    run.log_scores("cv", card.cross_validation)
    run.tag("winner", card.candidate)
    run.tag(MODEL_HASH_TAG, model_hash(training.contest.model_folder))


def evaluate(contest: Contest, run_ahead: RunAhead) -> evaluation.Evaluation:
    card = Model(contest.model_folder).card
    store = RunStore(contest.job.workspace)
    with store.run_of(card.task, card.name, run_tags(card, contest.model_folder)) as run:
        run.log_text(contest.manifest(), MANIFEST_FILE)  # the model may be from another clone
        result = evaluation.evaluate(contest, run.log_trial, run_ahead)
        run.log_scores("test", result.test_scores.get(card.candidate, {}))
        run.log_files(result.folder, "report")
        for plot in result.plots:
            run.log_files(plot, "plots")
    return result
