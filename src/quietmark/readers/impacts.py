"""Where shots landed: SIUS, TargetScan and tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.errors import Refusal
from quietmark.readers.files import first_bytes, listed
from quietmark.readers.kinds import require_kind
from quietmark.readers.spelling import MISSING, parse_number
from quietmark.readers.table import Table, parse_rows, read_table

_ALIASES = {
    "x_mm": ("x_mm", "impact_x_mm"),
    "y_mm": ("y_mm", "impact_y_mm"),
    "fired_s": ("fired_s",),
    "shot": ("shot", "shot_number", "shot_no"),
}
# A SIUS Data export has no header. These are the columns that are read, counted from 0.
_SIUS = {
    0: "shooter", 1: "primary", 2: "match", 4: "secondary", 6: "clock", 8: "x_mm", 9: "y_mm",
    13: "demonstration",
}  # fmt: skip
_DAY_S = 86_400


def read_impacts(path: Path | str) -> pd.DataFrame:
    """A row for each shot: x_mm, y_mm, score, fired_s and shot, NaN where the file has none.

    A SIUS export adds clock_s (since midnight), shooter and is_match.
    """
    path = Path(path)
    if separator := sius_separator(first_bytes(path)):
        return _sius(path, separator)
    return table_impacts(read_table(path))


def sius_separator(start: bytes) -> str | None:
    """A SIUS row begins with a start number, and its seventh cell is a time of day."""
    line = start.lstrip(b"\xef\xbb\xbf\r\n").splitlines()[:1] or [b""]
    for separator in ";\t,":
        cells = line[0].split(separator.encode())
        if len(cells) >= 20 and cells[0].isdigit() and cells[6].count(b":") == 2:
            return separator
    return None


def table_impacts(table: Table) -> pd.DataFrame:
    require_kind(table, "impacts", "labels")
    columns = {name: table.find(*aliases) for name, aliases in _ALIASES.items()}
    if "scan_number" in table:  # TargetScan, whose x and y are millimetres
        columns |= {"x_mm": "x", "y_mm": "y"}
    if bool(columns["x_mm"]) != bool(columns["y_mm"]) or not (columns["x_mm"] or "score" in table):
        raise Refusal(
            f"{table.name} holds no impacts: its columns are {listed(table.headings)}. "
            "It needs x_mm and y_mm, or score."
        )
    if "x" in table and not columns["x_mm"]:
        raise Refusal(f"{table.name} gives x and y in no unit. Name them x_mm and y_mm.")
    if not len(table):
        raise Refusal(f"{table.name} has a header but no shots. Export it again.")
    absent = np.full(len(table), np.nan)
    frame = pd.DataFrame({n: table.numbers(c) if c else absent for n, c in columns.items()})
    frame.insert(2, "score", _scores(table) if "score" in table else absent)
    return frame


def _scores(table: Table) -> np.ndarray:
    """Scores as score cards write them: 10* and X are inner tens, and M is a miss."""
    scores = []
    for row, cell in enumerate(table.texts("score")):
        bare = {"X": "10", "M": "0"}.get(cell.upper(), cell.rstrip("*xX"))
        score = np.nan if cell in MISSING else parse_number(bare)
        if score is None or score < 0 or score > 11:
            raise Refusal(
                f"{table.where(row)}: the score {cell[:40]!r} is not one shot's score. "
                "Write a number from 0 to 10.9, and delete any row of totals."
            )
        scores.append(score)
    return np.array(scores)


def _sius(path: Path, separator: str) -> pd.DataFrame:
    data = path.read_bytes()
    width = data.lstrip()[:4096].splitlines()[0].count(separator.encode()) + 1
    table = parse_rows(path.name, data, separator, [_SIUS.get(at, "") for at in range(width)])
    clock = pd.to_timedelta(
        [cell.replace(",", ".") for cell in table.texts("clock")], errors="coerce"
    )
    if clock.hasnans:
        raise Refusal(f"{table.where(int(clock.isna().argmax()))} has no time. Export it again.")
    primary, secondary = table.numbers("primary"), table.numbers("secondary")
    frame = pd.DataFrame(
        {
            "x_mm": table.numbers("x_mm"),
            "y_mm": table.numbers("y_mm"),
            # Either may hold the tenths, by the range's set-up; the other is whole or zero.
            "score": np.fmax(primary, np.where(secondary <= 11, secondary, 0)),
            "fired_s": np.nan,
            "shot": np.nan,
            "clock_s": np.unwrap(clock.total_seconds().to_numpy(), period=_DAY_S),
            "shooter": table.texts("shooter"),
            "is_match": table.numbers("match") != 0,
        }
    )
    return frame[table.numbers("demonstration") == 0].reset_index(drop=True)
