"""An Excel workbook's sheets as tab-separated text."""

import csv
import io
import re
from pathlib import Path

from quietmark.errors import Refusal
from quietmark.readers.files import (
    MB,
    Binary,
    binary_kind,
    check_size,
    damaged,
    first_bytes,
    open_archive,
)

MAX_UNPACKED_BYTES = 200 * MB
MAX_CELLS = 10_000_000
_ZIP = b"PK\x03\x04"
_SHEET = re.compile(r"xl/worksheets/.+\.xml")


def is_workbook(path: Path) -> bool:
    start = first_bytes(path)
    is_old = path.suffix.lower() == ".xls" and binary_kind(start) is Binary.OLE
    return is_old or start.startswith(_ZIP)


def is_one_sheet_xlsx(path: Path) -> bool:
    """Found without reading a cell."""
    if not first_bytes(path).startswith(_ZIP):
        return False
    with open_archive(path, MAX_UNPACKED_BYTES) as archive:
        return sum(bool(_SHEET.fullmatch(name)) for name in archive.namelist()) == 1


def _check_limits(path: Path) -> None:
    if not first_bytes(path).startswith(_ZIP):  # the old format has room for few cells
        check_size(path.name, path.stat().st_size, MAX_UNPACKED_BYTES)
        return
    with open_archive(path, MAX_UNPACKED_BYTES) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise Refusal(f"{path.name} is an archive, not a table. Give a CSV, TSV or xlsx file.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and _cells_spanned(archive.read(name)) > MAX_CELLS:
                raise Refusal(
                    f"A sheet of {path.name} spans more than {MAX_CELLS:,} cells, which is the "
                    "limit. Delete any stray far-off cell, or save the sheet as CSV."
                )


def read_sheets(path: Path) -> dict[str, bytes]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    _check_limits(path)
    with damaged(path.name, "an Excel workbook"), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: _as_text(
                book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(False)
            )
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }


def _cells_spanned(sheet: bytes) -> int:
    """The library lays a sheet out in full, so one far-off cell could take all memory."""
    columns = rows = 0
    # Cells that are only formatted close their own tag, and take no room.
    for letters, row in re.findall(rb'c r="([A-Z]+)(\d+)"[^>/]*>', sheet):
        column = 0
        for letter in letters:
            column = column * 26 + letter - ord("A") + 1
        columns, rows = max(columns, column), max(rows, int(row))
    return columns * rows


def _as_text(rows: list[list]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()
