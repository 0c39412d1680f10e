"""What every amplifier's file comes down to: channels, each at its own rate, and markers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from quietmark.readers.signals import Marker
from quietmark.readers.tables.layout import key

_VOLTS = {
    "v": "V", "volt": "V", "volts": "V", "mv": "mV", "millivolt": "mV", "millivolts": "mV",
    "uv": "uV", "μv": "uV", "microvolt": "uV", "microvolts": "uV",
}  # fmt: skip
BOUNCE_S = 0.03
_TRIGGER = re.compile(
    r"(status|trig(ger)?|markers?|events?|release|button|switch|di|digital|sti_014)(_.*|\d*)"
)


@dataclass(frozen=True)
class Label:
    name: str
    unit: str | None


@dataclass(frozen=True)
class Channel:
    label: Label
    samples: np.ndarray  # at even steps, NaN where missing
    rate_hz: float
    start_s: float = 0.0


@dataclass(frozen=True)
class Channels:
    format: str
    channels: Sequence[Channel]
    markers: Sequence[Marker] = ()
    simulated: bool = False


# Given a file's channels, the positions of those to load.
Choose = Callable[[Sequence[Label]], list[int]]


def label(name: str, unit: str | None = None) -> Label:
    """With one spelling for each unit of voltage."""
    unit = (unit or "").strip()
    return Label(name.strip(), _VOLTS.get(unit.casefold(), unit) or None)


def heading_label(heading: str) -> Label:
    """A column's unit is at the end of its heading: `heog_uv`, `EOG (mV)`."""
    stem, _, last = key(heading).rpartition("_")
    vertical = last == "v" and not heading.endswith((")", "]"))  # as in eog_v
    known = stem and (last in _VOLTS or last == "deg") and not vertical
    return label(heading, last if known else None)


def is_trigger(name: str) -> bool:
    return bool(_TRIGGER.fullmatch(key(name)))


def trigger_markers(name: str, time_s: np.ndarray, codes: np.ndarray) -> list[Marker]:
    """A marker wherever a trigger channel takes a new value other than the one that it idles at."""
    if not len(codes := np.nan_to_num(codes)):
        return []
    if (codes != np.rint(codes)).any():  # a pulse on an analogue input
        codes = (codes > (codes.min() + codes.max()) / 2).astype(float)
    idle = codes[0] if np.mean(codes == codes[0]) > 0.5 else 0
    markers, left_s = [], {}
    for at in np.flatnonzero(codes[1:] != codes[:-1]) + 1:
        left_s[codes[at - 1]] = time_s[at]
        # A switch bounces as it closes, and again as it opens.
        if codes[at] != idle and time_s[at] - left_s.get(codes[at], -np.inf) > BOUNCE_S:
            text = name if codes[at] in (0, 1) else f"{name} {codes[at]:.0f}"
            markers.append(Marker(float(time_s[at]), text))
    return markers
