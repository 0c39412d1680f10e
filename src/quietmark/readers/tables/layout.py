"""Where a table's header is, and what separates its cells."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from quietmark.readers.tables.spelling import MISSING, is_number

HEAD_ROWS = 120
MAX_ROWS_ABOVE = 60
_UNIT = re.compile(
    r"[\[(]?([mnuµμ]?s|m?sec|(milli|micro)?(seconds|volts)|[muµμ]?v|m?g|dps|[cm]?m|px|[uµμ]t|°c"
    r"|(deg(rees)?|°|rad)(/s(ec)?)?|m/\(?s(ec)?(\^?2|²|/s)|no_units)[\])]*"
)
# What score cards write for an inner ten and a miss.
_SCORE_WORDS = ("x", "m", "10*", "10x")
_COMMENT_MARKS = ("%", "#", "//")
# A value, not a name: it starts like a number, or ends like a file.
_VALUE = re.compile(r"[+-]?[.,]?\d|.*\.[a-z][a-z0-9]{1,4}$")


@dataclass(frozen=True)
class Layout:
    separator: str
    headings: list[str]
    lines_above_rows: int
    first_rows: list[list[str]]
    has_header: bool = True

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

    best = max(layouts, key=merit, default=None)
    if best and not _is_title(best):
        return best
    return _headless(head, separators, best) or best


def _is_title(layout: Layout) -> bool:
    """Whether what was taken for the header may only be a line above rows that have none."""
    is_comment = layout.headings[0].startswith(_COMMENT_MARKS)
    widest = max(map(_filled, layout.first_rows), default=0)
    if all(_VALUE.match(heading) for heading in layout.headings) and layout.separator == " ":
        return True  # a row that splits at the space between a date and a time
    return _filled(layout.headings) == 1 or (is_comment and _filled(layout.headings) < widest - 1)


def _headless(head: str, separators: str, titled: Layout | None) -> Layout | None:
    """Rows of numbers under no names, if only one separator makes them that."""
    found = []
    for separator in separators:
        numbered = _numbered_rows(head, separator)
        first = next((at for at, (_, row) in enumerate(numbered) if _is_numbers(row)), None)
        if first is None or first > MAX_ROWS_ABOVE:
            continue
        rows = [row for _, row in numbered[first:]]
        headings = [f"column {number + 1}" for number in range(max(map(len, rows)))]
        found.append(Layout(separator, headings, numbered[first][0] - 1, rows, has_header=False))
    widths = {len(layout.headings) for layout in found}
    if titled and (1 in widths or not (titled.first_rows or len(titled.headings) > 1)):
        return None  # a single column under its name
    # `1,5` alone may be one number or two.
    return None if 1 in widths and len(widths) > 1 else next(iter(found), None)


def _numbered_rows(head: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = split_rows(head, separator)
    try:
        filled = (row for row in reader if _filled(row))
        return [(reader.line_num, row) for row in islice(filled, HEAD_ROWS)]
    except csv.Error:
        return []


def _layout(head: str, separator: str, wanted: set[str]) -> Layout | None:
    numbered = _numbered_rows(head, separator)
    rows = [row for _, row in numbered]
    header = _header(rows, wanted)
    if header is None:
        return None
    last = header
    headings = [cell.strip() for cell in rows[header]]
    headings[0] = headings[0].removeprefix("# ")
    if last + 1 < len(rows) and _is_units(rows[last + 1]) and not _is_scores(rows[last + 1]):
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
            stands_further_up = not stands and _heads_unfinished_rows(row, names, rows[at + 1 :])
            has_rows = _has_values(below) or stands_further_up
            merits[at] = (required, stands or stands_further_up, names, has_rows)
    return max(merits, key=merits.__getitem__, default=None)


def _heads_unfinished_rows(header: list[str], names: int, rows: list[list[str]]) -> bool:
    """Whether the first rows below are data that only lack their numbers, as `Ana,` or `X` do."""
    first = next((at for at, row in enumerate(rows) if _has_values(row)), None)
    if not first or names != _filled(rows[first]):
        return False
    numbers = [at for at, cell in enumerate(rows[first]) if is_number(cell)]
    return all(
        len(row) <= len(header)
        and all("".join(row[at : at + 1]).strip().lower() in ("", *_SCORE_WORDS) for at in numbers)
        for row in rows[:first]
    )


def _splits_alike(headings: list[str], rows: list[list[str]], separator: str) -> bool:
    if separator == " ":
        return all(_filled(row) == _filled(headings) and _has_values(row) for row in rows[:-1])
    return any(len(row) > 1 for row in rows[:5])


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _has_values(row: list[str]) -> bool:
    return any(is_number(cell) or (cell and cell in MISSING) for cell in row)


def _is_numbers(row: list[str]) -> bool:
    return 2 * sum(map(is_number, row)) > _filled(row)


def _is_scores(row: list[str]) -> bool:
    return [cell.strip() for cell in row if cell.strip()] == ["M"]


def _is_units(row: list[str]) -> bool:
    cells = [cell.strip().casefold() for cell in row if cell.strip(" -")]
    if not cells:  # a dash for each column that has no unit
        return _filled(row) > 1
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    return 3 * units >= 2 * len(cells) and not any(map(is_number, cells))
