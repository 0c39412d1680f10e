"""From a multipart form to files in a folder. A text field is never taken for a path."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends
from starlette.datastructures import FormData, UploadFile

from quietmark.club import limits
from quietmark.club.errors import TooLarge
from quietmark.club.history.attachments import check_table_size
from quietmark.club.history.records import Attachment
from quietmark.club.http.multipart import received_form
from quietmark.club.recordings import Upload
from quietmark.core.catalogue import all_sports
from quietmark.errors import Refusal

Form = Annotated[FormData, Depends(received_form)]


def read_form(form: FormData, kinds: Mapping[str, str], folder: Path | None = None) -> Upload:
    """`kinds` is as from `field_kinds`. Each `file` is moved into `folder`."""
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
            upload.files.append(_move(value, folder, len(upload.files)))
        else:
            check_table_size(name, value.size or 0)
            upload.attachments[name] = Attachment(safe_name(value.filename), value.file.read())
    _check_size(upload.files)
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


def _move(upload: UploadFile, folder: Path, number: int) -> Path:
    name = safe_name(upload.filename)
    # A device's files belong side by side; only a second file of one name is set apart.
    path = folder / "0" / name
    if path.exists():
        path = folder / str(number) / name
    path.parent.mkdir(exist_ok=True)
    upload.file.close()
    return Path(upload.file.name).rename(path)


def _check_size(files: list[Path]) -> None:
    sizes_bytes = {path: path.stat().st_size for path in files}
    if sum(sizes_bytes.values()) <= limits.READ_WHOLE_BYTES:
        return
    sides = [sport.club for sport in all_sports().values()]
    read_whole = [path for path in files if not any(side.is_read_in_pieces(path) for side in sides)]
    if sum(sizes_bytes[path] for path in read_whole) > limits.READ_WHOLE_BYTES:
        raise TooLarge(
            f"The recording is over {limits.READ_WHOLE_BYTES // limits.MB} MB, which only a clip "
            "may be. Send a shorter one."
        )
