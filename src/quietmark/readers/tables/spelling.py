"""Numbers and dates as people and spreadsheets spell them."""

import datetime
import re
from collections.abc import Iterable, Sequence

MISSING = (
    "",
    "NaN",
    "nan",
    "NAN",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "null",
    "NULL",
    "None",
    "-",
    "\u2013",
)
OTHER_MARK = {".": ",", ",": "."}

_PLAIN = re.compile(r"[+-]?(?:\d+([.,])?\d*|([.,])\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_TYPESET = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"}
)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4})\b")


def tidy(cell: str) -> str:
    return cell.strip() if cell.isascii() else cell.translate(_TYPESET).strip()


def is_number(cell: str) -> bool:
    cell = tidy(cell)
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def doubtful_mark(cell: str) -> str | None:
    """The mark in a number such as 1,234, which may be a fraction or a thousand."""
    return match[1] if (match := _TWO_READINGS.fullmatch(cell)) else None


def marks_shown(cells: Iterable[str]) -> tuple[set[str], set[str]]:
    """The marks that some cell can only be using for decimals, and for thousands."""
    decimal, thousands = set(), set()
    for cell in map(tidy, cells):
        if doubtful_mark(cell):
            continue
        if match := _PLAIN.fullmatch(cell):
            decimal.add(match[1] or match[2])
        elif match := _GROUPED.fullmatch(cell):
            thousands.add(match[1])
            decimal.add(match[2])
    return decimal - {None}, thousands


def parse_number(cell: str) -> float | None:
    """A tidy cell's value, with a doubtful mark read as the decimal one; None for text."""
    if _PLAIN.fullmatch(cell):
        return float(cell.replace(",", "."))
    if match := _GROUPED.fullmatch(cell):
        return float(cell.replace(match[1], "").replace(",", "."))
    return None


def day_comes_first(cells: Sequence[str]) -> bool | None:
    """Whether a column's dates put the day before the month; None where they do not show it."""
    matches = [match for cell in cells if (match := _DAY_AND_MONTH.match(cell))]
    orders = {int(m[1]) > 12 for m in matches if max(int(m[1]), int(m[3])) > 12}
    if not orders and all(match[2] == "." for match in matches):
        return True  # no country writes month.day.year
    return orders.pop() if len(orders) == 1 else None


def date_readings(cell: str, day_first: bool | None) -> set[datetime.date]:
    """Every whole date that a cell may mean."""
    from dateutil.parser import parse

    if match := _DAY_AND_MONTH.match(cell):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        orders = [True, False] if day_first is None else [day_first]
        spellings = [
            f"{year}-{second}-{first}" if o else f"{year}-{first}-{second}" for o in orders
        ]
    else:
        spellings = [cell] if re.search(r"\d{4}", cell) and len(cell) < 60 else []
    readings = set()
    for spelling in spellings:
        try:
            # Two defaults show whether the parser had to fill in a missing part.
            one, other = (
                parse(spelling, default=datetime.datetime(year, day, day), ignoretz=True).date()
                for year, day in ((2000, 1), (2004, 3))
            )
        except (ValueError, OverflowError):
            continue
        swapped = match and f"{one.year}-{one.month}-{one.day}" != spelling
        if one == other and not swapped:
            readings.add(one)
    return readings
