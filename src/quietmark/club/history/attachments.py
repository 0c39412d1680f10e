"""The coach's tables, which the history keeps, as files for an analysis to read."""

from collections.abc import Mapping
from pathlib import Path

from quietmark.club import limits
from quietmark.club.history.records import Attachment
from quietmark.errors import Refusal


def check_table_size(name: str, size_bytes: int) -> None:
    if size_bytes > limits.TABLE_BYTES:
        raise Refusal(f"{name} is over {limits.TABLE_BYTES // limits.MB} MB. Give a shorter table.")


def write_attachments(attachments: Mapping[str, Attachment], folder: Path) -> dict[str, Path]:
    paths = {}
    for option, attachment in attachments.items():
        paths[option] = folder / option / attachment.name
        paths[option].parent.mkdir()
        paths[option].write_bytes(attachment.content)
    return paths
