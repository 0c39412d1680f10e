"""The sports at hand: those that installed packages announce, or those of a Bento."""

import json
import logging
import pkgutil
from functools import cache
from pathlib import Path

from quietmark.core.sport import Sport
from quietmark.errors import Refusal

ENTRY_POINT_GROUP = "quietmark.sports"
PACKAGE_FOLDER = Path(__file__).parents[1]
# Only in a Bento's own copy of Quietmark, whose sports are copied in and not installed.
BUNDLED_SPORTS_FILE = "bundled-sports.json"

log = logging.getLogger(__name__)


def is_bundled() -> bool:
    return (PACKAGE_FOLDER / BUNDLED_SPORTS_FILE).exists()


@cache
def sport_addresses() -> dict[str, str]:
    """Where each sport's object lies, as `module:NAME`, by the sport's name."""
    if is_bundled():
        return json.loads((PACKAGE_FOLDER / BUNDLED_SPORTS_FILE).read_bytes())
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group=ENTRY_POINT_GROUP)}


@cache
def all_sports() -> dict[str, Sport]:
    """By name. A package that cannot be loaded does not take the other sports with it."""
    sports = {}
    for name, address in sorted(sport_addresses().items()):
        try:
            sport = pkgutil.resolve_name(address)
            if not (isinstance(sport, Sport) and sport.name == name):
                raise TypeError(f"it is not a Sport with the name {name!r}")
        except Exception as error:  # somebody else's code may raise anything
            log.warning("The sport %s is left out, as %s does not load: %s", name, address, error)
        else:
            sports[name] = sport
    return sports


def sport_named(name: str) -> Sport:
    if name not in (sports := all_sports()):
        remedy = f"Choose from: {', '.join(sports)}." if sports else "Install Quietmark again."
        raise Refusal(f"There is no task {name!r}. {remedy}")
    return sports[name]
