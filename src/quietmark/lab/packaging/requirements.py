"""The club's libraries, pinned to the versions that the lab has installed."""

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from quietmark.core.catalogue import ENTRY_POINT_GROUP


@cache
def club_requirements(*tasks: str) -> list[str]:
    """What Quietmark and these tasks' own packages need. Those themselves are copied, not named."""
    copied = {"quietmark"}
    for entry in metadata.entry_points(group=ENTRY_POINT_GROUP):
        if entry.name in tasks and entry.dist:
            copied.add(canonicalize_name(entry.dist.name))
    seen: set[tuple[str, str]] = set()
    pending = [(name, "") for name in copied]
    while pending:
        name, extra = pending.pop()
        for needed in map(Requirement, metadata.requires(name) or []):
            library = str(canonicalize_name(needed.name))
            applies = needed.marker is None or needed.marker.evaluate({"extra": extra})
            if applies and library not in copied:
                found = {(library, each) for each in ("", *needed.extras)}
                pending += found - seen
                seen |= found
    return sorted({f"{name}=={metadata.version(name)}" for name, _ in seen})
