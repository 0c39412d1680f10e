"""A sport's values as the history can keep them."""

from typing import Any

from pydantic_core import from_json, to_json


def as_json(value: Any) -> Any:
    """With Python's numbers for NumPy's, and None for those that are not finite."""
    return from_json(to_json(value, inf_nan_mode="null", fallback=lambda number: number.item()))
