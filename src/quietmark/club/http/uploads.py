"""From a multipart form to files in a folder. A text field is never taken for a path."""

import re
import shutil
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from quietmark.club import limits
from quietmark.club.history.attachments import check_table_size
from quietmark.club.history.records import Attachment
from quietmark.club.recordings import Upload
from quietmark.errors import Refusal


async def _form(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=limits.UPLOAD_FILES, max_fields=50) as form:
        yield form


Form = Annotated[FormData, Depends(_form)]


def read_form(form: FormData, kinds: Mapping[str, str], folder: Path | None = None) -> Upload:
    """`kinds` is as from `field_kinds`. Each `file` is written into `folder`."""
    upload = Upload()
    for name, value in form.multi_items():
        if name not in kinds:
            raise Refusal(f"{name[:40]!r} is unknown. Choose from: {', '.join(kinds)}.")
        if value == "":
            upload.cleared.add(name)
        elif (kinds[name] == "file") != isinstance(value, UploadFile):
            wanted = "an uploaded file" if kinds[name] == "file" else "text, not a file"
            raise Refusal(f"{name} must be {wanted}.")
        elif isinstance(value, str):
            upload.fields[name] = value
        elif name == "file" and folder:
            upload.files.append(_write(value, folder, len(upload.files)))
        else:
            check_table_size(name, value.size or 0)
            upload.attachments[name] = Attachment(safe_name(value.filename), value.file.read())
    return upload


def safe_name(given: str | None) -> str:
    """The readers go by a file's name, so it stays as near to the given one as is safe."""
    name = re.sub(r"[^\w .,()+-]", "_", re.split(r"[/\\]", given or "")[-1])
    return name.encode()[-150:].decode(errors="ignore").strip(" .") or "upload"


def form_schema(properties: Mapping[str, Any], with_files: bool) -> dict[str, Any]:
    """The OpenAPI description of a form that `read_form` reads."""
    binary = {"type": "string", "format": "binary"}
    described = {}
    for name, schema in properties.items():
        first = schema.get("anyOf", [schema])[0]
        described[name] = (binary if first.get("format") == "path" else first) | {
            "description": schema.get("description", "")
        }
    form: dict[str, Any] = {"type": "object", "properties": described}
    if with_files:
        described["file"] = {"type": "array", "items": binary, "maxItems": limits.UPLOAD_FILES}
        form["required"] = ["file"]
    return {"requestBody": {"content": {"multipart/form-data": {"schema": form}}}}


def _write(upload: UploadFile, folder: Path, number: int) -> Path:
    name = safe_name(upload.filename)
    # A device's files belong side by side; only a second file of one name is set apart.
    path = folder / "0" / name
    if path.exists():
        path = folder / str(number) / name
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path
