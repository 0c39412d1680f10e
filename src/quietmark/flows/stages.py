"""The flows that DVC runs for each task. They take a path and a name, and pass no data."""

import logging
from functools import partial
from itertools import product
from pathlib import Path

from prefect.utilities.annotations import quote

from quietmark.flows.dask import DaskRunner, workers_for
from quietmark.flows.policy import flow, task
from quietmark.lab.data import preparation, simulation, studies, validation
from quietmark.lab.files import empty_folder
from quietmark.lab.job import Job
from quietmark.lab.training import fold_jobs
from quietmark.lab.training.contest import Contest
from quietmark.workspace import Workspace

log = logging.getLogger(__name__)


@flow(flow_run_name="simulate {name}")
def simulate(root: Path, name: str) -> None:
    task(simulation.simulate)(Job(Workspace(root), name))


@flow(flow_run_name="validate {name}")
def validate(root: Path, name: str) -> None:
    job = Job(Workspace(root), name)
    pending = validation.unsummarised(job)
    log.info("%d new or changed recordings to read", len(pending))
    with DaskRunner(workers_for(pending)) as run_ahead:
        run_ahead([partial(validation.keep_summary, job, each) for each in pending])
    task(validation.validate)(job)


@flow(flow_run_name="preprocess {name}")
def preprocess(root: Path, name: str) -> None:
    job = Job(Workspace(root), name)
    pending = preparation.unprocessed(job)
    log.info("%d new or changed recordings to preprocess", len(pending))
    with DaskRunner(workers_for([folder for folder, _ in pending])) as run_ahead:
        run_ahead([partial(preparation.preprocess_one, job, *each) for each in pending])
    task(preparation.preprocess)(job)


@flow(flow_run_name="features {name}")
def features(root: Path, name: str) -> None:
    task(preparation.build_features)(Job(Workspace(root), name))


@flow(flow_run_name="train {name}")
def train(root: Path, name: str) -> None:
    from quietmark.lab.registry import recorded_runs

    job = Job(Workspace(root), name)
    empty_folder(job.models)
    empty_folder(job.contests)
    for origin in preparation.origins(job):
        with recorded_runs.training(Contest(job, origin)) as (training, run):
            shared = (root, name, origin.model_dump_json(), training.contest.key)
            folds = product(training.candidates, range(training.fold_count))
            with DaskRunner(job.task_params.local_workers) as run_ahead:
                run_ahead([partial(fold_jobs.fit_fold, *shared, *fold) for fold in folds])
            for candidate in training.candidates:
                cross_validate = task(recorded_runs.cross_validate, task_run_name="{candidate}")
                cross_validate(quote(training), candidate, quote(run))
            task(recorded_runs.ship_winner)(quote(training), quote(run))


@flow(flow_run_name="evaluate {name}")
def evaluate(root: Path, name: str) -> None:
    from quietmark.lab.registry import recorded_runs
    from quietmark.lab.reporting import evaluation

    job = Job(Workspace(root), name)
    empty_folder(job.results)
    with DaskRunner(job.task_params.local_workers) as run_ahead:
        evaluations = [
            task(recorded_runs.evaluate)(Contest(job, origin), quote(run_ahead))
            for origin in preparation.origins(job)
        ]
    evaluation.write_metrics(job.results / "metrics.json", job.task.objective, evaluations)


@flow(flow_run_name="{name}")
def study(root: Path, name: str) -> None:
    task(studies.run_study)(Workspace(root), name)
