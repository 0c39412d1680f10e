"""The ISU's scale, and the names of jumps."""

import re

import numpy as np

from quietmark.errors import Refusal

DEFAULT_ELEMENT = "2A"
# For a club's clip of which nobody said which jump it is. It must not teach any jump's model.
UNNAMED = "unnamed"
# Of clips with marks and no grade, whatever their jumps. They train the model `goe-finder`.
FINDER_DOMAIN = "finder"
# One judge against the trimmed mean of the other eight, on 1,505 real solo double axels.
# `python benchmarks/real/goe.py` measures it again.
JUDGE_RMSE = 0.69
KINEMATICS = ("height_m", "distance_m", "landing_speed_ms")

# The technical panel's calls on rotation and edge, and its mark for an invalid jump.
_CALLS = "[<q!e*]*"
_JUMP = re.compile(rf"([1-5](?:a|t|s|lo|f|lz|eu)){_CALLS}")


def panel_grade(marks: np.ndarray) -> float:
    """The mean without the highest and the lowest mark; of fewer than five, the plain mean."""
    return float(np.mean(np.sort(marks)[1:-1] if len(marks) >= 5 else marks))


def jumps_in(code: str) -> list[str]:
    """The jumps of an element's code, less their calls; none for a spin or a step sequence."""
    parts = map(_JUMP.fullmatch, code.lower().replace(" ", "").split("+"))
    return [part[1] for part in parts if part]


def domain_of(code: str) -> str:
    """`3Lz!+3T<` belongs to the model `goe-3lz-3t`."""
    if code.casefold() == UNNAMED:
        return UNNAMED
    if not (jumps := jumps_in(code)):
        raise Refusal(f"{code!r} is not a jump's ISU code. Give one such as 2A, 3Lz or 3F+3T.")
    return "-".join(jumps)


def turns_of(domain: str) -> list[float]:
    """The revolutions that each of its jumps is named for. An axel takes off forwards."""
    jumps = jumps_in(domain.replace("-", "+"))
    return [int(jump[0]) + (0.5 if jump[1:] == "a" else 0) for jump in jumps]


def code_of(domain: str) -> str:
    """`3lz-3t` as the ISU writes it: `3Lz+3T`."""
    return domain.title().replace("-", "+")
