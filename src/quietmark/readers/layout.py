"""Where a table's header is, and what separates its cells."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from quietmark.readers.spelling import MISSING, is_number

HEAD_ROWS = 120
MAX_ROWS_ABOVE = 60
_UNIT = re.compile(r"[\[(]?(m?s|sec|[muµμ]?v|deg|°|dps|deg/s|rad/s|g|m/s\^?2|[cm]?m|px)[\])]?")
# A value, not a name: it starts like a number, or ends like a file.
_VALUE = re.compile(r"[+-]?[.,]?\d|.*\.[a-z][a-z0-9]{1,4}$")


@dataclass(frozen=True)
class Layout:
    separator: str
    headings: list[str]
    lines_above_rows: int
    first_rows: list[list[str]]

    @property
    def has_numbers(self) -> bool:
        return any(map(_has_values, self.first_rows))


def key(name: str) -> str:
    """A column's name without case or punctuation: `Time (s)` is `time_s`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_") or name.strip()


def split_rows(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def find_layout(head: str, required: Sequence[str], separators: str = "\t;,| ") -> Layout | None:
    """The reading of a file's first lines that names the required columns, then the most."""
    wanted = {key(name) for name in required}
    layouts = [found for s in separators if s in head and (found := _layout(head, s, wanted))]
    if "\t" not in head and not any(_filled(layout.headings) > 1 for layout in layouts):
        layouts = [*filter(None, [_layout(head, "\t", wanted)]), *layouts]  # a single column

    def merit(layout: Layout) -> tuple[int, int, int]:
        named = len(wanted & {key(heading) for heading in layout.headings})
        return named, _filled(layout.headings), len(layout.headings)

    return max(layouts, key=merit, default=None)


def _layout(head: str, separator: str, wanted: set[str]) -> Layout | None:
    reader = split_rows(head, separator)
    try:
        filled = (row for row in reader if _filled(row))
        numbered = [(reader.line_num, row) for row in islice(filled, HEAD_ROWS)]
    except csv.Error:
        return None
    rows = [row for _, row in numbered]
    header = _header(rows, wanted)
    if header is None:
        return None
    last = header
    headings = [cell.strip() for cell in rows[header]]
    headings[0] = headings[0].removeprefix("# ")
    if header + 1 < len(rows) and _is_units(rows[header + 1]):
        last += 1
        for column, unit in enumerate(rows[last][: len(headings)]):
            if unit.strip(" -") and not key(headings[column]).endswith(f"_{key(unit)}"):
                headings[column] += f" ({unit.strip(' []()')})"
    below = [row for row in rows[last + 1 :] if not row[0].startswith("# ")]
    if _filled(headings) > 1 and below and not _splits_alike(headings, below, separator):
        return None
    return Layout(separator, headings, numbered[last][0], below)


def _header(rows: list[list[str]], wanted: set[str]) -> int | None:
    """The row with the most required names, then with values right below it, then the widest."""
    merits = {}
    for at, row in enumerate(rows[:MAX_ROWS_ABOVE]):
        required = len(wanted & set(map(key, row))) if wanted else 0
        if (wanted and required == len(wanted)) or not (_has_values(row) or _is_units(row)):
            names = sum(1 for cell in row if cell.strip() and not _VALUE.match(cell.strip()))
            below = next((other for other in rows[at + 1 : at + 3] if not _is_units(other)), [])
            # A title may have more commas than the header has, but no rows stand under it.
            stands = _has_values(below) and names >= _filled(below) - 1
            merits[at] = (required, stands, names, _has_values(below))
    return max(merits, key=merits.__getitem__, default=None)


def _splits_alike(headings: list[str], rows: list[list[str]], separator: str) -> bool:
    if separator == " ":
        return all(_filled(row) == _filled(headings) and _has_values(row) for row in rows[:-1])
    return any(len(row) > 1 for row in rows[:5])


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _has_values(row: list[str]) -> bool:
    return any(is_number(cell) or (cell and cell in MISSING) for cell in row)


def _is_units(row: list[str]) -> bool:
    cells = [cell.strip().casefold() for cell in row if cell.strip()]
    return cells != ["-"] and all(cell == "-" or _UNIT.fullmatch(cell) for cell in cells)
