"""Where things lie in a workspace: the checkout itself, or a folder made by `quietmark init`."""

import os
from dataclasses import dataclass
from pathlib import Path

from quietmark.core.additions import workspace_root
from quietmark.core.model import CARD_FILE, Model
from quietmark.errors import Refusal


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls) -> "Workspace | None":
        """The workspace that holds the current folder."""
        root = workspace_root()
        return cls(root) if root else None

    @classmethod
    def require(cls) -> "Workspace":
        if workspace := cls.find():
            return workspace
        raise Refusal("This is not a workspace. Change to one, or make one: quietmark init DIR")

    @property
    def in_experiment(self) -> bool:
        return "DVC_EXP_BASELINE_REV" in os.environ

    @property
    def home(self) -> Path:
        """The root that outlasts this run: a queued experiment works in a temporary copy."""
        return Path(os.environ.get("DVC_ROOT", self.root)) if self.in_experiment else self.root

    @property
    def state(self) -> Path:
        """What is local to this clone, and neither git's nor DVC's."""
        return self.home / ".quietmark"

    @property
    def raw(self) -> Path:
        return self.root / "data" / "raw"

    @property
    def report(self) -> Path:
        return self.root / "results" / "index.html"

    @property
    def champions(self) -> Path:
        """Copies of the registry's champions, so that analysis needs no MLflow."""
        return self.state / "champions"

    @property
    def versions(self) -> Path:
        """Copies of the registered versions that somebody has asked for by name."""
        return self.state / "versions"

    def open_champions(self) -> dict[str, Model]:
        return open_models(self.champions) if any(self.champions.glob("[!.]*")) else {}

    @property
    def bundle(self) -> Path:
        """All that `bentofile.yaml` lets into a Bento."""
        return self.root / "bento"

    @property
    def bento_tag(self) -> str | None:
        """The Bento that was last built from the champions."""
        path = self.bundle / "tag.txt"
        return path.read_text(encoding="utf-8") if path.exists() else None


def open_models(folder: Path) -> dict[str, Model]:
    """By registered name: the model in `folder`, or those in the folders inside it."""
    inside = [card.parent for card in sorted(folder.glob(f"[!.]*/{CARD_FILE}"))]
    models = map(Model, inside or [folder])
    return {model.card.name: model for model in models}
