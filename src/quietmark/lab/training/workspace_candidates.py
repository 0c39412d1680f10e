"""The candidates that a workspace adds to a contest under `train.candidates` in `params.yaml`."""

import inspect
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from quietmark.core.examples import Examples
from quietmark.core.hashing import hash_values
from quietmark.core.task import Candidate, CandidateContract, Context, Fit, WorkspaceCandidate
from quietmark.errors import Refusal
from quietmark.lab import workspace_code
from quietmark.lab.fingerprint import candidate_hash, code_hash
from quietmark.lab.job import Job
from quietmark.lab.training.learners import EstimatorLearner, KerasLearner, WorkspaceLearner

# What is defined in these keeps training rows, or coordinates of each, and so would its ONNX.
_KEEP_EXAMPLES = (
    "sklearn.decomposition._kernel_pca",
    "sklearn.gaussian_process",
    "sklearn.impute._knn",
    "sklearn.kernel_ridge",
    "sklearn.manifold",
    "sklearn.neighbors",
    "sklearn.semi_supervised",
    "sklearn.svm._base",  # which the kernel machines share, and the linear ones do not
)


def workspace_candidates(job: Job, context: Context) -> list[Candidate]:
    candidates = []
    for name, entry in job.settings("train").candidates.items():
        contract, learner = _checked(job, name, entry)
        candidates.append(
            Candidate(
                name,
                partial(_fit, contract, learner, context),
                ships=not (entry.estimator and keeps_examples(learner.build(**entry.arguments))),
                version=hash_values(candidate_hash(job, entry), code_hash(job, __name__)),
            )
        )
    return candidates


def check_workspace_candidates(job: Job) -> None:
    for name, entry in job.settings("train").candidates.items():
        _checked(job, name, entry)


def keeps_examples(estimator: Any) -> bool:
    """Whether it, or any estimator inside it, would remember athletes' rows."""
    kinds = (kind for part in _estimators_in(estimator) for kind in type(part).__mro__)
    return any(
        kind.__module__.startswith(_KEEP_EXAMPLES) or kind.__name__ == "Nystroem" for kind in kinds
    )


def _estimators_in(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        value = list(value.values())
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield value
        value = list(value.get_params(deep=False).values())
    if isinstance(value, list | tuple):
        for part in value:
            yield from _estimators_in(part)


def _fit(
    contract: CandidateContract,
    learner: WorkspaceLearner,
    context: Context,
    examples: Examples,
    hyperparameters: Mapping[str, Any],
) -> Fit:
    return contract.fit(learner, examples, context)


def _checked(
    job: Job, name: str, entry: WorkspaceCandidate
) -> tuple[CandidateContract, WorkspaceLearner]:
    root, contract = job.workspace.root, job.task.contract
    try:
        if contract is None:
            raise Refusal(f"The task {job.name} takes no candidates of a workspace's. Remove it.")
        # It names a folder, on file systems that may ignore case.
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
            raise Refusal("A name has only small letters, digits, - and _. Rename it.")
        if name in contract.taken_names:
            raise Refusal(f"The task {job.name} has a candidate of that name itself. Rename yours.")
        if absent := [each for each in entry.reads if not (root / each).is_file()]:
            raise Refusal(f"The workspace has no file {absent[0]}. Correct it under reads.")
        if entry.keras:
            _check_builder(job, entry)
        else:
            _check_estimator(job, entry, contract.kind)
    except Refusal as refusal:
        key = f"tasks.{job.name}.train.candidates.{name}"
        raise Refusal(f"params.yaml: {key}: {refusal}") from refusal.__cause__
    kind = KerasLearner if entry.keras else EstimatorLearner
    return contract, kind(name, entry, root, contract.kind == "classifier", job.params.seed)


def _check_builder(job: Job, entry: WorkspaceCandidate) -> None:
    # Before the workspace's file imports Keras, which it would do with TensorFlow's notices.
    import quietmark.core.training.keras_import  # noqa: F401

    build = workspace_code.load(job.workspace.root, entry.address)
    try:
        inspect.signature(build).bind("input_shape", "outputs", **entry.arguments)
    except TypeError as error:
        raise Refusal(
            f"{entry.address} cannot be called ({error}). Write a function of input_shape, "
            "outputs and the arguments, which returns a Keras model."
        ) from error


def _check_estimator(job: Job, entry: WorkspaceCandidate, wanted: str) -> None:
    from sklearn.base import is_classifier, is_regressor

    build = workspace_code.load(job.workspace.root, entry.address)
    try:
        estimator = build(**entry.arguments)
    except Exception as error:  # somebody else's code may raise anything
        cause = workspace_code.described(error, job.workspace.root)
        raise Refusal(f"{entry.address} fails with {cause}. Check its arguments.") from error
    if not hasattr(estimator, "__sklearn_tags__"):
        raise Refusal(
            f"{entry.address} gives no scikit-learn estimator. Name an estimator's class or a "
            "function that returns one; a Keras builder goes under keras."
        )
    if not (is_classifier if wanted == "classifier" else is_regressor)(estimator):
        raise Refusal(f"{entry.address} is no {wanted}. The task {job.name} takes only those.")
    if wanted == "classifier" and not hasattr(estimator, "predict_proba"):
        raise Refusal(
            f"{entry.address} gives no probabilities. Choose a classifier with predict_proba."
        )
