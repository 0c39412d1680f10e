"""One version beside another, and what the promotion gates say. Nothing here writes anything."""

import contextlib
import time

import numpy as np
from mlflow.entities.model_registry import ModelVersion
from pydantic import BaseModel

from quietmark.core.model import Model
from quietmark.errors import Refusal
from quietmark.lab.registry.champions import Champions
from quietmark.lab.registry.comparison import Comparison, compare, predict
from quietmark.lab.registry.references import (
    is_in_params,
    model_named,
    models_matching,
    version_named,
)
from quietmark.lab.registry.versions import CHALLENGER, CHAMPION, Registry, hash_of
from quietmark.lab.training.contest import Contest
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE

LATENCY_REPEATS = 5


class Facts(BaseModel):
    """What a version is and what it was trained on. None stands for what cannot be found out."""

    version: int
    hash: str
    candidate: str | None
    profile: str | None
    data: str | None
    data_hash: str | None
    athletes: int | None = None
    examples: int | None = None
    export_error: float | None = None
    latency_ms: float | None = None


class Review(BaseModel):
    name: str
    challenger: Facts
    champion: Facts | None
    comparison: Comparison | None = None
    no_comparison_reason: str | None = None
    objections: list[str] = []


def review_references(champions: Champions, first: str, second: str | None) -> Review:
    """`second` against `first`, or `first` alone against its model's champion."""
    registry = champions.registry
    if second:
        champion, challenger = version_named(registry, first), version_named(registry, second)
    else:
        if models_matching(registry.names(), first):
            first = f"{model_named(registry, first, prefer=champions.challenged())}@{CHALLENGER}"
        challenger = version_named(registry, first)
        champion = champions.champion(challenger.name)
        champion = champion or version_named(registry, f"{challenger.name}@{CHAMPION}")
    name = challenger.name
    if champion.name != name:
        raise Refusal(f"{champion.name} and {name} are different models. Name two versions of one.")
    require_in_params(champions, name)
    if hash_of(champion) == hash_of(challenger):
        listed = ", ".join(f"{name}:{each.version}" for each in registry.versions(name))
        raise Refusal(
            f"That would compare {name} version {champion.version} with itself. "
            f"Name two versions; the registry has {listed}."
        )
    return review(champions, challenger, champion)


def require_in_params(champions: Champions, name: str) -> None:
    if not is_in_params(champions.workspace, name):
        raise Refusal(
            f"The task of {name} is not in params.yaml, so its models are kept as they are and "
            "none is shipped. To work on them, put the task back and run: dvc repro"
        )


def review(champions: Champions, challenger: ModelVersion, champion: ModelVersion | None) -> Review:
    registry, contest = champions.registry, champions.contests.get(challenger.name)
    result = Review(
        name=challenger.name,
        challenger=_facts(registry, contest, challenger),
        champion=_facts(registry, contest, champion) if champion else None,
    )
    if contest is None:
        result.no_comparison_reason = "The model's data is not here. Run: dvc repro"
        result.objections = ["its data is not here to check it on (run: dvc repro)"]
        return result
    if champion:
        try:
            result.comparison = compare(registry, contest, challenger, champion)
        except Refusal as refusal:
            result.no_comparison_reason = str(refusal)
    result.objections = _objections(result, contest.job.task_params.latency_budget_ms)
    return result


def _objections(review: Review, budget_ms: float) -> list[str]:
    """The promotion gates."""
    challenger, champion = review.challenger, review.champion
    objections = []
    if champion and champion.data == "real" and challenger.data == "simulated":
        return ["it is a demo, trained on simulated data, and the champion is not"]
    if challenger.export_error is None:
        return ["its files in the registry are missing or changed"]
    if challenger.export_error > PARITY_TOLERANCE:
        objections.append(f"its ONNX export is off by {challenger.export_error:g}")
    if challenger.latency_ms is None:
        objections.append("it cannot be run on the present features")
    elif challenger.latency_ms > budget_ms:
        took_ms = challenger.latency_ms
        objections.append(f"one prediction takes {took_ms:g} ms, over its {budget_ms:g} ms")
    if review.comparison:
        if review.comparison.is_worse:
            objections.append("it scores worse than the champion")
    # A demo champion that cannot even be run on the real data has nothing to defend.
    elif champion and champion.data == challenger.data:
        objections.append("it cannot be compared with the champion")
    return objections


def _facts(registry: Registry, contest: Contest | None, version: ModelVersion) -> Facts:
    tags = {tag: version.tags.get(tag) for tag in ("candidate", "profile", "data", "data_hash")}
    facts = Facts(version=version.version, hash=hash_of(version), **tags)
    # A champion that is damaged or out of date must not keep its successor from being reviewed.
    with contextlib.suppress(Refusal), registry.opened(version) as model:
        facts.athletes, facts.examples = model.card.athletes, model.card.examples
        facts.export_error = model.card.export_error
        if contest:
            facts.latency_ms = _latency_ms(contest, model)
    return facts


def _latency_ms(contest: Contest, model: Model) -> float:
    """The quickest of a few predictions of one example, so that a busy machine matters little."""
    one_example, times_s = contest.sides()[0].take(np.array([0])), []
    for _ in range(LATENCY_REPEATS):
        started_s = time.perf_counter()
        predict(contest.job.task, model, one_example)
        times_s.append(time.perf_counter() - started_s)
    return round(1000 * min(times_s), 3)
