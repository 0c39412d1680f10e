"""What each measuring step hands back: a value with its error, a yes or no, or a reason."""

from collections.abc import Mapping
from typing import Any, NamedTuple

# The 90% limits of a normal distribution, in standard deviations.
COVERAGE_SDS = 1.645


class Estimate(NamedTuple):
    value: float
    error: float  # nine true values in ten lie within this


# By the name of a `Jump`'s field. A string is the reason why there is no value.
Readings = Mapping[str, Estimate | bool | str]

_UNITS = ("s", "m", "ms", "rps", "deg")


def error_field(field: str) -> str:
    """`height_error_m` for `height_m`, and `revolutions_error` for `revolutions`."""
    stem, _, unit = field.rpartition("_")
    return f"{stem}_error_{unit}" if unit in _UNITS else f"{field}_error"


def as_fields(readings: Readings) -> dict[str, Any]:
    fields: dict[str, Any] = {"reasons": {}}
    for name, reading in readings.items():
        if isinstance(reading, str):
            fields["reasons"][name] = reading
        elif isinstance(reading, Estimate):
            fields[name] = round(float(reading.value), 3)
            fields[error_field(name)] = round(float(reading.error), 3)
        else:
            fields[name] = reading
    return fields
