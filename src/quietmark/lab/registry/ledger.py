"""Decisions on which model is the champion, and `champions.json`, the tracked file of them."""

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


class Promotion(BaseModel, frozen=True):
    hash: str
    action: Action
    by: str
    at: datetime.datetime
    reason: str


class Ledger(BaseModel):
    format: int = FORMAT_VERSION
    history: dict[str, list[Promotion]] = {}  # by model name, oldest first


def read_ledger(workspace: Workspace) -> dict[str, list[Promotion]]:
    path = workspace.root / LEDGER_FILE
    if not path.exists():
        return {}
    try:
        ledger = Ledger.model_validate_json(path.read_bytes())
    except ValidationError:
        raise Refusal(
            f"{LEDGER_FILE} cannot be read. In a merge conflict, take either side; otherwise "
            "restore it with git."
        ) from None
    if ledger.format > FORMAT_VERSION:
        raise Refusal(f"{LEDGER_FILE} is from a newer Quietmark. Upgrade Quietmark.")
    return ledger.history


def write_history(workspace: Workspace, name: str, history: list[Promotion]) -> None:
    histories = read_ledger(workspace)
    if histories.get(name, []) != history:
        histories[name] = history
        ledger = Ledger(history=dict(sorted(histories.items())))
        write_text(workspace.root / LEDGER_FILE, ledger.model_dump_json(indent=1) + "\n")


def merged(*records: Sequence[Promotion]) -> list[Promotion]:
    """One history, oldest first. Clones that know the same decisions get the same list."""
    known = {promotion for record in records for promotion in record}
    history, a_person_has_decided = [], False
    for promotion in sorted(known, key=lambda each: (each.at, each.hash)):
        if promotion.action != "automatic":
            a_person_has_decided = True
        elif a_person_has_decided:
            continue  # made by a clone that was behind
        history.append(promotion)
    return history


def new_promotion(
    workspace: Workspace, history: Sequence[Promotion], model_hash: str, action: Action, reason: str
) -> Promotion:
    at = datetime.datetime.now(datetime.UTC)
    if history:  # another machine's clock may be ahead
        at = max(at, history[-1].at + datetime.timedelta(microseconds=1))
    by = git_output(workspace, "config", "user.name") or getpass.getuser()
    return Promotion(hash=model_hash, action=action, by=by, at=at, reason=reason)


def succession(history: Sequence[Promotion]) -> list[str]:
    """The champions' hashes up to the present one, less those that were rolled back."""
    line: list[str] = []
    for promotion in history:
        if promotion.action == "rolled back" and promotion.hash in line:
            while line[-1] != promotion.hash:
                line.pop()
        elif not line or line[-1] != promotion.hash:  # two clones may record one decision
            line.append(promotion.hash)
    return line
