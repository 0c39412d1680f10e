"""What a motion sensor's headings say, in any maker's words: quantity, axis and unit."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

import numpy as np

from quietmark.readers.tables.layout import key

GRAVITY_MS2 = 9.80665
# "linear" is an acceleration with gravity taken out.
Quantity = Literal["gyro", "acc", "linear", "gravity"]

# By a unit's `unit_key`.
TO_DPS = (
    dict.fromkeys(
        ("dps", "deg_s", "deg_sec", "degrees_s", "degrees_sec", "deg_per_s", "deg_s_1"), 1.0
    )
    | dict.fromkeys(("rad_s", "rad_sec", "radians_s", "rad_per_s", "rad_s_1", "rads"), 180 / np.pi)
    | {"mdps": 1e-3}
)
TO_G = {"g": 1.0, "mg": 1e-3} | dict.fromkeys(
    ("m_s_2", "m_s2", "m_s²", "ms2", "mps2", "m_s_s", "m_sec_2"), 1 / GRAVITY_MS2
)

_AXIS_APART = re.compile(r"(?:(.*?)_)?([xyz])(?:_?axis)?(?:_(.+))?")
_AXIS_LAST = re.compile(r"(.*?[a-z])([xyz])(?:_(.+))?")
_AXIS_FIRST = re.compile(r"()([xyz])((?:acc|gyr).*)")
_UNIT_LAST = re.compile(rf"(?:(.*?)_)??({'|'.join(TO_DPS | TO_G)})")
_OTHER = re.compile(r"mag(?!e)|^[hmb]$|bias|drift|offset|angular_?acc")
_QUANTITIES: dict[Quantity, re.Pattern[str]] = {
    "linear": re.compile("linear|lin_?acc|free_?acc|user_?acc|without_g"),
    "gravity": re.compile("(?<!with_)(?<!including)(?<!including_)gravity"),
    "gyro": re.compile("gyr|giro|angular_?(vel|rate|speed)|rotation_?rate|omega|drehrate|^(w|as)$"),
    "acc": re.compile("acc(el|él|_|$)|aceler|beschleunigung|g_?force|^(a|g_?f)$"),
}


@dataclass(frozen=True)
class Triad:
    """Up to three columns that differ only in their axis."""

    words: str
    unit: str
    columns: dict[str, str]  # by axis


def unit_key(text: str) -> str:
    return key(text.replace("°", "deg").replace("º", "deg"))


def triads_in(headings: list[str]) -> list[Triad]:
    found: dict[tuple[str, str], dict[str, str]] = {}
    for heading in headings:
        patterns = (_AXIS_APART, _AXIS_FIRST, _AXIS_LAST)
        if match := next(filter(None, (p.fullmatch(unit_key(heading)) for p in patterns)), None):
            stem, axis, rest = match.groups("")
            more, unit = last.groups("") if (last := _UNIT_LAST.fullmatch(rest)) else (rest, "")
            found.setdefault(("_".join(filter(None, [stem, more])), unit), {})[axis] = heading
    return [Triad(*names, columns) for names, columns in found.items()]


def quantity_of(triad: Triad, file_name: str = "") -> Quantity | None:
    """By its words, or by the file's where it has none; failing those, by its unit."""
    words = triad.words or key(PurePosixPath(file_name).stem)[-40:]
    named = next((name for name, pattern in _QUANTITIES.items() if pattern.search(words)), None)
    if _OTHER.search(triad.words if named else words):
        return None
    if triad.unit in TO_DPS:
        return "gyro"
    if triad.unit in TO_G:
        return named if named in ("linear", "gravity") else "acc"
    return "gyro" if triad.words == "g" else named
