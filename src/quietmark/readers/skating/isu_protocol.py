"""The ISU's "Judges Details per Skater" protocols, from the 2018/19 season on."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from quietmark.errors import Refusal
from quietmark.readers.files import MB, check_size, damaged

MAX_PAGES = 300
MAX_BYTES = 30 * MB
# Text this close in height, in points, is on one row.
_ROW_PT = 3.0
_MOVES = (b"Td", b"TD", b"Tm", b"T*")

_SCORE = r"-?\d+\.\d\d"
_SKATER = re.compile(
    rf"(?P<rank>\d+) (?P<name>\D+?) (?P<nation>[A-Z]{{3}}) (?:\d+ )?"
    rf"{_SCORE} (?P<technical>{_SCORE}) {_SCORE} {_SCORE}"
)
_ELEMENT = re.compile(
    rf"(?P<number>\d\d?) (?P<code>\S*[A-Za-z]\S*) (?P<calls>(?:[^\d\s]\S* )*)(?P<base>{_SCORE}) "
    rf"(?:[xX*b] )*(?P<points>{_SCORE}) (?P<marks>(?:(?:-?\d|-) )+)"
    rf"(?:{_SCORE} )?(?P<score>{_SCORE})"
)


@dataclass(frozen=True)
class Element:
    number: int
    code: str  # with its calls, such as 3Lz!+3T<
    base_value: float
    goe_points: float  # the grade times a share of the base value: not a grade
    marks: tuple[int, ...]  # none for an invalid element
    score: float


@dataclass(frozen=True)
class Programme:
    rank: int
    skater: str
    nation: str
    technical_score: float
    elements: list[Element] = field(default_factory=list)


def read_protocol(path: Path) -> list[Programme]:
    """Every programme. Each one's elements are checked against its printed technical score."""
    programmes: list[Programme] = []
    for row in _rows(path):
        if head := _SKATER.fullmatch(row):
            technical = float(head["technical"])
            programmes.append(Programme(int(head["rank"]), head["name"], head["nation"], technical))
        elif programmes and (found := _ELEMENT.fullmatch(row)):
            programmes[-1].elements.append(
                Element(
                    int(found["number"]),
                    found["code"],
                    float(found["base"]),
                    float(found["points"]),
                    tuple(int(mark) for mark in found["marks"].split() if mark != "-"),
                    float(found["score"]),
                )
            )
    if not programmes:
        raise Refusal(
            f"{path.name} holds no judges' marks as text. Give the ISU's own "
            '"Judges Details per Skater" file, not a scan, or put the marks in a table.'
        )
    for programme in programmes:
        total = sum(element.score for element in programme.elements)
        if abs(total - programme.technical_score) > 0.005:
            raise Refusal(
                f"{path.name}: the elements read for {programme.skater} sum to {total:.2f}, not "
                f"{programme.technical_score:.2f}, so its layout is new. Put the marks in a table."
            )
    marks = [mark for each in programmes for element in each.elements for mark in element.marks]
    if len(marks) > 200 and max(map(abs, marks)) <= 3:
        raise Refusal(
            f"{path.name} is marked from -3 to +3, as before the 2018/19 season. "
            "Use events that were marked from -5 to +5."
        )
    return programmes


def _rows(path: Path) -> Iterator[str]:
    """Each page's rows from top to bottom. The files draw their cells in no useful order."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with damaged(path.name, "a PDF"):
        check_size(path.name, path.stat().st_size, MAX_BYTES)
        pages = pypdf.PdfReader(path).pages
        if len(pages) > MAX_PAGES:
            raise Refusal(f"{path.name} has over {MAX_PAGES} pages. Give one segment's protocol.")
        for page in pages:
            rows: list[tuple[float, list[tuple[float, str]]]] = []
            for y, x, text in sorted(_cells(page), reverse=True):
                if not rows or rows[-1][0] - y > _ROW_PT:
                    rows.append((y, []))
                rows[-1][1].append((x, text))
            for _, cells in rows:
                yield " ".join(" ".join(text for _, text in sorted(cells)).split())


def _cells(page: Any) -> list[tuple[float, float, str]]:
    """The height, the distance from the left and the text of everything that the page draws."""
    from pypdf.generic import ArrayObject, ContentStream, NameObject

    # pypdf joins neighbouring cells unless the text ends before each move.
    content = ContentStream(page.get_contents(), page.pdf, "bytes")
    content.operations = [
        step
        for operands, operator in content.operations
        for step in [(ArrayObject(), b"ET")] * (operator in _MOVES) + [(operands, operator)]
    ]
    page[NameObject("/Contents")] = content
    cells = []

    def note(text: str, space: list[float], place: list[float], *font: Any) -> None:
        x = place[4] * space[0] + place[5] * space[2] + space[4]
        y = place[4] * space[1] + place[5] * space[3] + space[5]
        if text.strip():
            cells.append((y, x, text))

    page.extract_text(visitor_text=note)
    return cells
