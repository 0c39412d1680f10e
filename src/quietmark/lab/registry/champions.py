"""Keeps three things in step: the registry's aliases, the tracked ledger, and the local copies."""

import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from quietmark.core.model import CARD_FILE, Model, model_hash
from quietmark.errors import Refusal
from quietmark.lab.data.preparation import origins
from quietmark.lab.files import lock
from quietmark.lab.job import all_jobs
from quietmark.lab.registry.ledger import Action, Ledger
from quietmark.lab.registry.tracking import MODEL_HASH_TAG, RunStore
from quietmark.lab.registry.versions import (
    CHALLENGER,
    CHAMPION,
    HELD_OUT_FILE,
    MANIFEST_FILE,
    Registry,
    release_of,
)
from quietmark.lab.training.contest import Contest
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE
from quietmark.workspace import Workspace

log = logging.getLogger(__name__)

# Set in unattended runs, where not even a first winner becomes champion.
NEVER_PROMOTE = "QUIETMARK_NEVER_PROMOTE"


@dataclass(frozen=True)
class Change:
    description: str
    apply: Callable[[], Any]


class Champions:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.registry = Registry(RunStore(workspace))
        self.ledger = Ledger.read(workspace)

    @classmethod
    @contextmanager
    def locked(cls, workspace: Workspace) -> Iterator["Champions"]:
        """One command at a time moves aliases."""
        with lock(workspace, "champions"):
            yield cls(workspace)

    def contests(self) -> dict[str, Contest]:
        """Those that have a winner, by model name."""
        found = (Contest(job, each) for job in all_jobs(self.workspace) for each in origins(job))
        return {each.origin.name: each for each in found if each.model_folder.is_dir()}

    def changes(self) -> Iterator[Change]:
        """What is out of step. Apply each before taking the next, which may depend on it."""
        contests = self.contests()
        for name in sorted({*contests, *self.ledger.history, *self.registry.names()}):
            contest = contests.get(name)
            if contest:
                yield from self._challenger_changes(contest)
            yield from self._ledger_changes(name)
            yield from self._alias_changes(name)
            yield from self._record_changes(name)
            if contest and NEVER_PROMOTE not in os.environ:
                yield from self._automatic_changes(contest)
            yield from self._copy_changes(name)

    def settle(self, strict: bool = True) -> None:
        """Apply every change. Unless `strict`, one that is refused does not stop the caller."""
        for change in self.changes():
            try:
                change.apply()
            except Refusal as refusal:
                if strict:
                    raise
                log.warning("%s", refusal)

    def challenged(self) -> list[str]:
        """The models whose challenger is not their champion."""
        aliased = self.registry.aliased
        return [
            name
            for name in self.registry.names()
            if _hash_of(aliased(name, CHALLENGER)) not in (None, _hash_of(aliased(name, CHAMPION)))
        ]

    def lost(self) -> list[str]:
        """The models whose recorded champion is in neither the registry nor this workspace."""
        return [name for name in self.ledger.history if not self.registry.aliased(name, CHAMPION)]

    def crown(self, version: Any, action: Action, reason: str) -> None:
        """Check the version, record the decision, then move the alias and the local copy."""
        with tempfile.TemporaryDirectory() as scratch:
            model = self.registry.fetch(version, Path(scratch) / version.name)
            model.load_networks()
            if model.card.export_error > PARITY_TOLERANCE and action != "forced":
                raise Refusal(f"{version.name} version {version.version} fails export parity.")
        promotion = self.ledger.record(
            self.workspace, version.name, version.tags[MODEL_HASH_TAG], action, reason
        )
        self.registry.client.set_model_version_tag(
            version.name,
            version.version,
            f"champion {len(self.ledger.history[version.name])}",
            f"{action} by {promotion.by} at {promotion.at:%Y-%m-%d %H:%M:%S} UTC: {reason}",
        )
        self.registry.set_alias(version, CHAMPION)
        self.registry.keep_promotions(version.name, [promotion])
        self.registry.fetch(version, self.workspace.champions / version.name)

    def _challenger_changes(self, contest: Contest) -> Iterator[Change]:
        name, folder = contest.origin.name, contest.model_folder
        challenger, winner = self.registry.aliased(name, CHALLENGER), model_hash(folder)
        if _hash_of(challenger) == winner or self.registry.is_purged(name, winner):
            return
        # A clone that is behind must not displace what a colleague or the schedule has left.
        known = self.registry.tracker.is_shared and self.registry.find(name, winner)
        if known and challenger and int(known.version) < int(challenger.version):
            return

        def register() -> None:
            evidence = {
                HELD_OUT_FILE: contest.held_out_file(Model(folder).card.candidate).read_bytes(),
                MANIFEST_FILE: contest.manifest().encode(),
            }
            self.registry.set_alias(self.registry.register(folder, evidence), CHALLENGER)

        yield Change(f"{name}: register the winner as challenger", register)

    def _ledger_changes(self, name: str) -> Iterator[Change]:
        """A file that is behind, as after a checkout of an old commit, undoes no promotion."""
        own = self.ledger.history.get(name, [])
        news = [each for each in self.registry.promotions(name) if each not in own]
        if any(each.action != "automatic" for each in own):  # however late, they outrank no person
            news = [each for each in news if each.action != "automatic"]
        if news:
            extend = partial(self.ledger.extend, self.workspace, name, news)
            yield Change(f"{name}: take {len(news)} promotion(s) from the registry", extend)

    def _record_changes(self, name: str) -> Iterator[Change]:
        """Only once the alias follows the ledger: the record tells where the alias last stood."""
        alias, recorded = self.registry.aliased(name, CHAMPION), self.ledger.latest(name)
        if recorded and _hash_of(alias) == recorded.hash:
            kept = self.registry.promotions(name)
            if news := [each for each in self.ledger.history[name] if each not in kept]:
                keep = partial(self.registry.keep_promotions, name, news)
                yield Change(f"{name}: keep {len(news)} promotion(s) in the registry", keep)

    def _alias_changes(self, name: str) -> Iterator[Change]:
        alias, recorded = self.registry.aliased(name, CHAMPION), self.ledger.latest(name)
        if _hash_of(alias) == (recorded and recorded.hash):
            return
        # Where the alias last stood shows which of the two has moved.
        kept = self.registry.promotions(name)
        stood = kept[-1].hash if kept else self._copied_hash(name)
        if alias and (not recorded or _hash_of(alias) != stood):
            crown = partial(self.crown, alias, "moved in MLflow", "the alias was moved")
            yield Change(f"{name}: record version {alias.version} as champion", crown)
        elif recorded and (recover := self.registry.recover(name, recorded.hash)):
            yield Change(
                f"{name}: restore the recorded champion",
                lambda: self.registry.set_alias(recover(), CHAMPION),
            )
        elif alias:
            # The ledger has moved on to a model that is not here; the old one must not ship.
            drop = partial(self.registry.client.delete_registered_model_alias, name, CHAMPION)
            yield Change(f"{name}: retire version {alias.version}", drop)

    def _automatic_changes(self, contest: Contest) -> Iterator[Change]:
        name = contest.origin.name
        challenger = self.registry.aliased(name, CHALLENGER)
        champion, recorded = self.registry.aliased(name, CHAMPION), self.ledger.latest(name)
        if challenger is None:
            return
        if recorded is None:
            reason = "there was no champion"
        elif (
            champion
            and champion.tags["profile"] == "smoke"
            and recorded.action == "automatic"
            and _hash_of(champion) != _hash_of(challenger)
            and (champion.tags["data"], challenger.tags["data"]) != ("real", "simulated")
        ):
            reason = "the champion was a smoke test's"
        else:
            return
        crown = partial(self.crown, challenger, "automatic", reason)
        yield Change(f"{name}: make the winner champion, as {reason}", crown)

    def _copy_changes(self, name: str) -> Iterator[Change]:
        champion, copy = self.registry.aliased(name, CHAMPION), self.workspace.champions / name
        if champion is None:
            if copy.exists():
                yield Change(f"{name}: remove the former champion", partial(shutil.rmtree, copy))
        elif self._copied_hash(name) != _hash_of(champion) or Model(copy).release != release_of(
            champion
        ):
            fetch = partial(self.registry.fetch, champion, copy)
            yield Change(f"{name}: fetch version {champion.version}", fetch)

    def _copied_hash(self, name: str) -> str | None:
        copy = self.workspace.champions / name
        return model_hash(copy) if (copy / CARD_FILE).exists() else None


def _hash_of(version: Any | None) -> str | None:
    return version and version.tags.get(MODEL_HASH_TAG, "unknown")
