"""`quietmark promote` and `rollback`: the gates, and the way back."""

import logging
import tempfile
from pathlib import Path
from typing import Any

from quietmark.errors import Refusal
from quietmark.lab.registry.champions import Champions
from quietmark.lab.registry.comparison import compare, latency_ms
from quietmark.lab.registry.versions import CHALLENGER, CHAMPION
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE

log = logging.getLogger(__name__)


def promote(
    champions: Champions, target: str, number: int | None, force: bool, reason: str | None
) -> None:
    """Make the challenger, or version `number`, the champion of the model or task `target`."""
    registry = champions.registry
    champions.settle(strict=False)
    name = _resolve(champions, target, prefer=champions.challenged())
    numbered = {int(version.version): version for version in registry.versions(name)}
    challenger = numbered.get(number) if number else registry.aliased(name, CHALLENGER)
    if challenger is None:
        wanted = f"version {number}" if number else "challenger"
        raise Refusal(f"{name} has no {wanted}. List what there is: quietmark models")
    champion = registry.aliased(name, CHAMPION)
    if champion and int(champion.version) == int(challenger.version):
        log.info("%s version %s is the champion already.", name, champion.version)
        return
    objections = review(champions, challenger, champion)
    if objections and not force:
        raise Refusal(
            f"{name} version {challenger.version} is not promoted: {'; '.join(objections)}.\n"
            f'To overrule that: quietmark promote {name} --force --reason "..."'
        )
    if objections:
        champions.crown(challenger, "forced", f"{reason} (despite: {'; '.join(objections)})")
    else:
        champions.crown(challenger, "promoted", reason or "it passed every gate")
    log.info("%s version %s is now the champion.", name, challenger.version)


def review(champions: Champions, challenger: Any, champion: Any | None) -> list[str]:
    """What speaks against the challenger. The comparison is shown, and kept on its version."""
    registry, name = champions.registry, challenger.name
    contest = champions.contests().get(name)
    if contest is None:
        return ["its data is not here to check it on (run: dvc repro)"]
    objections = []
    kinds = (challenger.tags["data"], champion and champion.tags["data"])
    if kinds == ("simulated", "real"):
        return ["it is a demo, trained on simulated data, and the champion is not"]
    with tempfile.TemporaryDirectory() as scratch:
        model = registry.fetch(challenger, Path(scratch) / name)
        if model.card.export_error > PARITY_TOLERANCE:
            objections.append(f"its ONNX export is off by {model.card.export_error:g}")
        took_ms = latency_ms(contest.job.task, model, contest.sides()[0])
    if took_ms > (budget_ms := contest.job.task_params.latency_budget_ms):
        objections.append(f"one prediction takes {took_ms:.3g} ms, over its {budget_ms:g} ms")
    if champion is None:
        return objections
    try:
        comparison = compare(registry, contest, challenger, champion)
    except Refusal as refusal:
        log.info("No comparison. %s", refusal)
        # A demo that cannot even be run on the real data has nothing to defend.
        return objections + ["it cannot be compared with the champion"] * (kinds[0] == kinds[1])
    heading = f"{name} version {challenger.version} against version {champion.version}"
    log.info("%s\n%s", heading, comparison)
    registry.client.set_model_version_tag(
        name, challenger.version, f"against version {champion.version}", str(comparison)
    )
    return objections + ["it scores worse than the champion"] * comparison.is_worse


def rollback(champions: Champions, target: str, reason: str | None) -> None:
    champions.settle(strict=False)
    ledger = champions.ledger
    replaced = [name for name in ledger.history if len(ledger.succession(name)) > 1]
    name = _resolve(champions, target, prefer=replaced)
    if name not in replaced:
        raise Refusal(f"{name} has had no earlier champion to go back to.")
    earlier = ledger.succession(name)[-2]
    recover = champions.registry.recover(name, earlier)
    if recover is None:
        raise Refusal(f"The earlier champion of {name}, {earlier}, is not in this registry.")
    version = recover()
    champions.crown(version, "rolled back", reason or "no reason given")
    log.info("%s version %s is the champion again.", name, version.version)


def _resolve(champions: Champions, target: str, prefer: list[str]) -> str:
    """A model's name. A task's name will do where it leaves no doubt."""
    names = champions.registry.names()
    matches = [name for name in names if f"{name}-".startswith(f"{target}-")]
    matches = [target] if target in names else [n for n in matches if n in prefer] or matches
    if len(matches) != 1:
        choices = ", ".join(matches or names) or "none yet (run: dvc repro)"
        raise Refusal(f"Name one registered model: {choices}.")
    return matches[0]
