"""`quietmark promote` and `rollback`: a person's decision on the champion."""

import logging

from mlflow.entities.model_registry import ModelVersion

from quietmark.errors import Refusal
from quietmark.lab.registry.champions import Champions
from quietmark.lab.registry.ledger import succession
from quietmark.lab.registry.references import model_named, version_named
from quietmark.lab.registry.review import require_in_params, review
from quietmark.lab.registry.versions import CHALLENGER, hash_of

log = logging.getLogger(__name__)


def promote(
    champions: Champions, target: str, number: int | None, force: bool, reason: str | None
) -> None:
    """Make the challenger, or version `number`, the champion of the model or task `target`."""
    _settle_what_can_be(champions)
    name = model_named(champions.registry, target, prefer=champions.challenged())
    require_in_params(champions, name)
    reference = f"{name}@{CHALLENGER}" if number is None else f"{name}:{number}"
    challenger, champion = version_named(champions.registry, reference), champions.champion(name)
    if champion and hash_of(champion) == hash_of(challenger):
        champions.publish(name)  # puts back an alias whose move was refused
        log.info("%s version %s is the champion already.", name, champion.version)
        return
    objections = "; ".join(review_and_record(champions, challenger))
    if objections and not force:
        command = f"quietmark promote {name}"
        if number is not None:
            command += f" --version {number}"
        raise Refusal(
            f"{name} version {challenger.version} is not promoted: {objections}.\n"
            f'To overrule that: {command} --force --reason "..."'
        )
    if objections:
        champions.crown(challenger, "forced", f"{reason} (despite: {objections})")
    else:
        champions.crown(challenger, "promoted", reason or "it passed every gate")
    log.info("%s version %s is now the champion.", name, challenger.version)


def review_and_record(champions: Champions, challenger: ModelVersion) -> list[str]:
    """What speaks against the challenger. The comparison is shown, and kept on its version."""
    result = review(champions, challenger, champions.champion(challenger.name))
    if result.champion and result.comparison:
        against = f"against version {result.champion.version}"
        text = result.comparison.objective_text()
        log.info("%s version %s %s\n%s", result.name, challenger.version, against, text)
        champions.registry.tag_version(challenger, against, text)
    elif result.champion:
        log.info("No comparison. %s", result.no_comparison_reason)
    return result.objections


def rollback(champions: Champions, target: str, reason: str | None) -> None:
    _settle_what_can_be(champions)
    lines = {name: succession(champions.history(name)) for name in champions.names()}
    replaced = [name for name, line in lines.items() if len(line) > 1]
    name = model_named(champions.registry, target, prefer=replaced)
    require_in_params(champions, name)
    if name not in replaced:
        raise Refusal(f"{name} has had no earlier champion to go back to.")
    earlier = lines[name][-2]
    version = champions.registry.restore(name, earlier)
    if version is None:
        raise Refusal(
            f"The earlier champion of {name}, {earlier}, is not in this registry. "
            f"Choose another from quietmark models: quietmark promote {name} --version N"
        )
    champions.crown(version, "rolled back", reason or "no reason given")
    log.info("%s version %s is the champion again.", name, version.version)


def _settle_what_can_be(champions: Champions) -> None:
    """A damaged champion must not stop the command that replaces it."""
    for name in champions.unsettled():
        try:
            champions.settle_model(name)
        except Refusal as refusal:
            log.warning("%s", refusal)
