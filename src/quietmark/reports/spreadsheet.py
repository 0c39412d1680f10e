"""Keeps text from running as a formula when a CSV file is opened in a spreadsheet."""

from typing import Any

_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def inert(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Where the list separator is a semicolon, what follows one starts a cell as well.
    return ";".join(f"'{part}" if _is_formula(part) else part for part in value.split(";"))


def _is_formula(text: str) -> bool:
    return text.startswith(_FORMULA_SIGNS) or text.lstrip().startswith(_FORMULA_SIGNS)
