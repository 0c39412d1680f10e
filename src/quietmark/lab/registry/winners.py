"""The winners of this workspace's contests, which become the registry's challengers."""

from quietmark.core.model import Model, model_hash
from quietmark.lab.data.preparation import origins
from quietmark.lab.job import all_jobs
from quietmark.lab.registry.tracking import MANIFEST_FILE
from quietmark.lab.registry.versions import CHALLENGER, HELD_OUT_FILE, Registry, hash_of
from quietmark.lab.training.contest import Contest
from quietmark.workspace import Workspace


def won_contests(workspace: Workspace) -> dict[str, Contest]:
    """By model name."""
    contests = (Contest(job, origin) for job in all_jobs(workspace) for origin in origins(job))
    return {each.origin.name: each for each in contests if each.model_folder.is_dir()}


def has_new_winner(registry: Registry, contest: Contest) -> bool:
    name, winner_hash = contest.origin.name, model_hash(contest.model_folder)
    if registry.is_purged(name, winner_hash):
        return False
    challenger, winner = registry.aliased(name, CHALLENGER), registry.find(name, winner_hash)
    if challenger is None or winner is None:
        return True
    if registry.store.is_shared and int(winner.version) < int(challenger.version):
        return False  # this clone is behind a colleague or the schedule
    return hash_of(challenger) != winner_hash


def register_winner(registry: Registry, contest: Contest) -> None:
    candidate = Model(contest.model_folder).card.candidate
    evidence = {
        HELD_OUT_FILE: contest.held_out_file(candidate).read_bytes(),
        MANIFEST_FILE: contest.manifest().encode(),
    }
    registry.set_alias(registry.register(contest.model_folder, evidence), CHALLENGER)
