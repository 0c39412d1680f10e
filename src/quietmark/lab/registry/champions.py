"""Which version is the champion: the one that the latest decision in its model's history names.

Decisions are only ever added. `crown` adds one, and `publish` derives the rest from them:

    history -> the `champion` alias in MLflow -> the copy in .quietmark/champions

The history is stored twice, and read as the union of both. `champions.json` outlasts a wiped
registry, and the registered model's tags reach a clone or a commit that is behind.
"""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from mlflow.entities.model_registry import ModelVersion

from quietmark.core.model import model_hash
from quietmark.errors import Refusal
from quietmark.lab.files import lock
from quietmark.lab.registry import ledger, winners
from quietmark.lab.registry.references import is_in_params
from quietmark.lab.registry.versions import CHALLENGER, CHAMPION, Registry, hash_of, is_copy_of
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE
from quietmark.workspace import Workspace

log = logging.getLogger(__name__)

# Set in unattended runs, where not even a first winner becomes champion.
NEVER_PROMOTE = "QUIETMARK_NEVER_PROMOTE"


class Champions:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.registry = Registry(workspace)
        self.contests = winners.won_contests(workspace)

    @classmethod
    @contextmanager
    def locked(cls, workspace: Workspace) -> Iterator["Champions"]:
        """One command at a time moves aliases."""
        with lock(workspace, "champions"):
            yield cls(workspace)

    def names(self) -> list[str]:
        """The models of the tasks in `params.yaml`. Any other keeps its champion as it is."""
        known = {*self.contests, *ledger.read_ledger(self.workspace), *self.registry.names()}
        return [name for name in sorted(known) if is_in_params(self.workspace, name)]

    def history(self, name: str) -> list[ledger.Promotion]:
        """Read afresh each time, as a colleague may add to it at any moment."""
        in_file = ledger.read_ledger(self.workspace).get(name, [])
        return ledger.merged(in_file, self.registry.promotions(name))

    def champion(self, name: str) -> ModelVersion | None:
        """None where nothing is decided yet, or where the registry lacks the decided model."""
        history = self.history(name)
        return self.registry.find(name, history[-1].hash) if history else None

    def challenged(self) -> list[str]:
        """The models whose challenger is not their champion."""
        return [name for name in self.names() if self._new_challenger(name)]

    def lost(self) -> list[str]:
        return [name for name in self.names() if self.history(name) and not self.champion(name)]

    def unsettled(self) -> list[str]:
        """The models for which `settle_model` has something to do."""
        names = {
            name
            for name in self.names()
            if self._has_new_winner(name)
            or not self._is_published(name)
            or self._reason_to_crown_challenger(name)
        }
        # A purged model has to go even where its task has left params.yaml.
        for copy in self.workspace.champions.glob("[!.]*"):
            if self.registry.is_purged(copy.name, model_hash(copy)):
                names.add(copy.name)
        return sorted(names)

    def settle(self) -> None:
        for name in self.unsettled():
            self.settle_model(name)

    def settle_model(self, name: str) -> None:
        """Safe to repeat, and to stop at any point."""
        if self._has_new_winner(name):
            log.info("%s: register the winner as challenger", name)
            winners.register_winner(self.registry, self.contests[name])
        if moved := self._moved_by_hand(name):
            log.info("%s: record version %s as champion", name, moved.version)
            self.crown(moved, "moved in MLflow", "the alias was moved")
        self.publish(name)
        if reason := self._reason_to_crown_challenger(name):
            log.info("%s: make the winner champion, as %s", name, reason)
            self.crown(self._new_challenger(name), "automatic", reason)

    def crown(self, version: ModelVersion, action: ledger.Action, reason: str) -> None:
        """Check that the version is whole and loads, add the decision, and publish it."""
        name = version.name
        with self.registry.opened(version) as model:
            model.load_networks()
        if model.card.export_error > PARITY_TOLERANCE and action != "forced":
            raise Refusal(
                f"{name} version {version.version} fails export parity. Choose another, or "
                f"overrule that: quietmark promote {name} --version {version.version} --force"
            )
        history = self.history(name)
        history.append(
            ledger.new_promotion(self.workspace, history, hash_of(version), action, reason)
        )
        ledger.write_history(self.workspace, name, history)
        self.registry.note_promotion(version, history[-1], number=len(history))
        self.publish(name)

    def publish(self, name: str) -> None:
        """Make the file, the alias, the tags and the local copy follow the history."""
        history, copy = self.history(name), self.workspace.champions / name
        ledger.write_history(self.workspace, name, history)
        champion = self.registry.restore(name, history[-1].hash) if history else None
        if champion is None:
            # No other model may ship in the place of the one that was decided on.
            self.registry.remove_alias(name, CHAMPION)
            if copy.exists():
                shutil.rmtree(copy)
            return
        self.registry.set_alias(champion, CHAMPION)
        # After the alias, so that the tags always tell where Quietmark last put it.
        self.registry.keep_promotions(name, history)
        self.registry.fetch(champion, copy)

    def _is_published(self, name: str) -> bool:
        history, copy = self.history(name), self.workspace.champions / name
        if history != ledger.read_ledger(self.workspace).get(name, []):
            return False
        champion, aliased = self.champion(name), self.registry.aliased(name, CHAMPION)
        if champion is None:
            can_be_restored = history and self.registry.local_files(name, history[-1].hash)
            return not (can_be_restored or aliased or copy.exists())
        return (
            aliased is not None
            and aliased.version == champion.version
            and history == ledger.merged(self.registry.promotions(name))
            and is_copy_of(champion, copy)
        )

    def _has_new_winner(self, name: str) -> bool:
        return name in self.contests and winners.has_new_winner(self.registry, self.contests[name])

    def _new_challenger(self, name: str) -> ModelVersion | None:
        challenger, history = self.registry.aliased(name, CHALLENGER), self.history(name)
        if challenger and history and hash_of(challenger) == history[-1].hash:
            return None
        return challenger

    def _moved_by_hand(self, name: str) -> ModelVersion | None:
        """The alias's version, if it is neither the decided one nor where Quietmark last put it."""
        aliased = self.registry.aliased(name, CHAMPION)
        records = (self.history(name), ledger.merged(self.registry.promotions(name)))
        expected = [record[-1].hash for record in records if record]
        return aliased if aliased and hash_of(aliased) not in expected else None

    def _reason_to_crown_challenger(self, name: str) -> str | None:
        """Why the challenger becomes champion with nobody asked, if it does."""
        challenger, history = self._new_challenger(name), self.history(name)
        if challenger is None or name not in self.contests or NEVER_PROMOTE in os.environ:
            return None
        if not history:
            return "there was no champion"
        champion = self.champion(name)
        if champion is None or history[-1].action != "automatic":
            return None
        if champion.tags["data"] == "real" and challenger.tags["data"] == "simulated":
            return None
        return "the champion was a smoke test's" if champion.tags["profile"] == "smoke" else None
