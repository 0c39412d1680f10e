"""What a file is, and whose: a sport's own format first, then those of Quietmark's readers."""

from pathlib import Path
from typing import Any

from quietmark.core.catalogue import all_sports
from quietmark.core.sport import Sport
from quietmark.readers.inspect import UNKNOWN_FACTS, inspect_file


def facts_of(
    path: Path, rate_hz: float | None = None, columns: str | None = None
) -> dict[str, Any]:
    """At least `kind`, `rate_hz`, `duration_s`, `channels` and `simulated`."""
    for sport in all_sports().values():
        if own := sport.club.inspect(path):
            return UNKNOWN_FACTS | own
    return inspect_file(path, rate_hz, columns)


def sports_for(kind: str) -> list[Sport]:
    """Those that analyse this kind of file."""
    return [sport for sport in all_sports().values() if kind in sport.club.kinds]
