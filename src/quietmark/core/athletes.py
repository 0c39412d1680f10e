"""When two spellings of a name or a code mean one athlete."""

import unicodedata
from collections.abc import Iterable


def athlete_key(name: str) -> str:
    """The same whatever the letter case, spacing, invisible marks and Unicode form."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return " ".join(visible.split())


def one_spelling(names: Iterable[str]) -> dict[str, str]:
    """For each name, the first spelling of that athlete among them."""
    firsts: dict[str, str] = {}
    return {name: firsts.setdefault(athlete_key(name), name) for name in names}
