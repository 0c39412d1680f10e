"""The club's libraries, pinned to the versions that the lab has installed."""

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


@cache
def club_requirements() -> list[str]:
    seen: set[tuple[str, str]] = set()
    pending = [("quietmark", "")]
    while pending:
        name, extra = pending.pop()
        for needed in map(Requirement, metadata.requires(name) or []):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                found = {
                    (str(canonicalize_name(needed.name)), each) for each in ("", *needed.extras)
                }
                pending += found - seen
                seen |= found
    return sorted({f"{name}=={metadata.version(name)}" for name, _ in seen})
