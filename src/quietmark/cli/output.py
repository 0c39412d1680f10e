"""What commands print."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    from tabulate import tabulate

    if rows:
        cells = [{name: _printable(value) for name, value in row.items()} for row in rows]
        click.echo(tabulate(cells, headers="keys", missingval="-", disable_numparse=True))


def print_line(text: str) -> None:
    click.echo(_printable(text))


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def _printable(value: Any) -> Any:
    """A name from a file may hold control characters, which a terminal would obey."""
    if not isinstance(value, str):
        return value
    return "".join(letter if letter.isprintable() else " " for letter in value)
