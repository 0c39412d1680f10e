"""`champions.json`: the tracked record of promotions, from which a lost registry is restored."""

import datetime
import getpass
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ValidationError

from quietmark.errors import Refusal
from quietmark.lab.files import write_text
from quietmark.lab.git import git_output
from quietmark.workspace import Workspace

FORMAT_VERSION = 1
LEDGER_FILE = "champions.json"

Action = Literal["automatic", "promoted", "forced", "moved in MLflow", "rolled back"]


class Promotion(BaseModel):
    hash: str
    action: Action
    by: str
    at: datetime.datetime
    reason: str


class Ledger(BaseModel):
    format: int = FORMAT_VERSION
    history: dict[str, list[Promotion]] = {}  # by model name, oldest first

    @classmethod
    def read(cls, workspace: Workspace) -> "Ledger":
        path = workspace.root / LEDGER_FILE
        try:
            ledger = cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise Refusal(
                f"{LEDGER_FILE} cannot be read. In a merge conflict, take either side; otherwise "
                "restore it with git."
            ) from None
        if ledger.format > FORMAT_VERSION:
            raise Refusal(f"{LEDGER_FILE} is from a newer Quietmark. Upgrade Quietmark.")
        return ledger

    def latest(self, name: str) -> Promotion | None:
        return self.history[name][-1] if self.history.get(name) else None

    def succession(self, name: str) -> list[str]:
        """The champions' hashes up to the present one, less those that were rolled back."""
        line: list[str] = []
        for promotion in self.history.get(name, []):
            # Two clones may each have recorded one decision.
            if promotion.action == "rolled back" and promotion.hash in line:
                while line[-1] != promotion.hash:
                    line.pop()
            elif line[-1:] != [promotion.hash]:
                line.append(promotion.hash)
        return line

    def record(
        self, workspace: Workspace, name: str, model_hash: str, action: Action, reason: str
    ) -> Promotion:
        at = datetime.datetime.now(datetime.UTC)
        if latest := self.latest(name):  # another machine's clock may be ahead
            at = max(at, latest.at + datetime.timedelta(microseconds=1))
        by = git_output(workspace, "config", "user.name") or getpass.getuser()
        promotion = Promotion(hash=model_hash, action=action, by=by, at=at, reason=reason)
        self.extend(workspace, name, [promotion])
        return promotion

    def extend(self, workspace: Workspace, name: str, promotions: Sequence[Promotion]) -> None:
        """In the order of their times, so that clones which know the same write the same file."""
        merged = sorted([*self.history.get(name, []), *promotions], key=lambda each: each.at)
        self.history = dict(sorted({**self.history, name: merged}.items()))
        write_text(workspace.root / LEDGER_FILE, self.model_dump_json(indent=1) + "\n")
