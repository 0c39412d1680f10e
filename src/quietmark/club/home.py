"""Where the service keeps its data, and whether it needs a key."""

import os
import secrets
from pathlib import Path

import click

from quietmark.errors import Refusal

SHORTEST_KEY = 16
# No two of these look alike, as a key is typed on a phone.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def in_container() -> bool:
    return os.environ.get("BENTOML_CONTAINERIZED") == "true"


def data_folder(default: Path | None = None) -> Path:
    if given := os.environ.get("QUIETMARK_DATA"):
        return Path(given).absolute()
    return default or Path("/data" if in_container() else click.get_app_dir("quietmark"))


def key_setting() -> str | None:
    """A key, "generate", or None where only this machine is served."""
    setting = os.environ.get("QUIETMARK_KEY") or ("generate" if in_container() else None)
    is_usable = setting and len(setting) >= SHORTEST_KEY and setting.isascii()
    if setting not in (None, "generate") and not is_usable:
        raise Refusal(
            f"QUIETMARK_KEY needs {SHORTEST_KEY} or more ASCII characters. "
            'Set a longer one, or "generate" to have one made.'
        )
    return setting


def load_key(folder: Path) -> str | None:
    """The key that was set, or the one that the first start generated."""
    if (setting := key_setting()) != "generate":
        return setting
    path = folder / "key"
    if not path.exists() or len(path.read_text().strip()) < SHORTEST_KEY:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)
        groups = ("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(4))
        path.write_text("-".join(groups) + "\n")
    return path.read_text().strip()
