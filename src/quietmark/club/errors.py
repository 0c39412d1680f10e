"""Refusals that HTTP has a status of their own for. Any other is a 422."""

import errno
from collections.abc import Mapping, Sequence
from typing import Any

from quietmark.errors import Refusal

DISK_FULL = "The disk is full. Delete some recordings or free other space, and try again."
GONE = "There is no such {}. It may have been deleted."
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Missing(Refusal):
    status = 404


class TooLarge(Refusal):
    status = 413


class Busy(Refusal):
    status = 429


class DiskFull(Refusal):
    status = 507


def explain(faults: Sequence[Mapping[str, Any]]) -> str:
    """The first of pydantic's faults, without the input, which may be huge."""
    place = ".".join(str(part)[:40] for part in faults[0]["loc"] if part != "body")
    message = faults[0]["msg"].removeprefix("Value error, ").rstrip(".")[:200]
    return f"{place}: {message}." if place else f"{message}."
