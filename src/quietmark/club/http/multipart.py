"""Takes a form's files straight onto the history's disk, so that a long clip is written once."""

import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import Request
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser

from quietmark.club import limits
from quietmark.club.errors import DiskFull
from quietmark.club.state import TheClub

_MOST_FIELDS = 50


class _Parser(MultiPartParser):
    """Starlette's own spools to the system's temporary folder, which may be small, or memory."""

    folder: Path

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if upload := self._current_part.file:
            descriptor, path = tempfile.mkstemp(dir=self.folder)
            os.close(descriptor)
            upload.file.close()
            upload.file = Path(path).open("w+b")  # noqa: SIM115
            self._files_to_close_on_error.append(upload.file)  # type: ignore[arg-type]


def room_bytes(folder: Path) -> int:
    """The largest upload for which the disk has room."""
    free_bytes = shutil.disk_usage(folder).free
    return max(free_bytes - limits.SPARE_DISK_BYTES, min(free_bytes, limits.READ_WHOLE_BYTES))


async def received_form(request: Request, club: TheClub) -> AsyncIterator[FormData]:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        yield await request.form(max_fields=_MOST_FIELDS)
        return
    size_bytes = int(request.headers.get("content-length", 0))
    if size_bytes > (most_bytes := room_bytes(club.history.folder)):
        raise DiskFull(
            f"The disk is too full: it has room for {most_bytes // limits.MB:,} MB, and this is "
            f"{-(-size_bytes // limits.MB):,} MB. Delete some recordings or free other space."
        )
    parser = _Parser(
        request.headers, request.stream(), max_files=limits.UPLOAD_FILES, max_fields=_MOST_FIELDS
    )
    with club.history.scratch() as parser.folder:
        try:
            form = await parser.parse()
        except MultiPartException as error:
            raise HTTPException(400, error.message) from None
        try:
            yield form
        finally:
            await form.close()
