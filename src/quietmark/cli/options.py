"""Commands whose options are the fields of a sport's option classes."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from quietmark.core.catalogue import sport_named

if TYPE_CHECKING:
    from quietmark.core.settings import Strict

EXISTING_PATH = click.Path(exists=True, path_type=Path)
_TYPES: dict[str, Any] = {"number": float, "integer": int, "file": EXISTING_PATH}


class FieldsCommand(click.Command):
    """Gets its flags only when it is run or explained, so that `quietmark --help` is quick."""

    def __init__(
        self, *arguments: Any, flags: Callable[[], Iterable[click.Option]], **settings: Any
    ) -> None:
        super().__init__(*arguments, **settings)
        self._make_flags = flags

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self._flags, *super().get_params(ctx)]

    @cached_property
    def _flags(self) -> list[click.Option]:
        return list(self._make_flags())


class TaskCommand(FieldsCommand):
    """`options_class` is the sport's `options` or its `add_options`."""

    def __init__(self, *arguments: Any, task: str, options_class: str, **settings: Any) -> None:
        def flags() -> list[click.Option]:
            return flags_of(getattr(sport_named(task), options_class))

        super().__init__(*arguments, flags=flags, **settings)


def flags_of(options: "type[Strict]") -> list[click.Option]:
    flags = []
    for name, kind in options.field_kinds().items():
        flag = "--" + name.replace("_", "-")
        flags.append(
            click.Option(
                [f"{flag}/--no-{flag[2:]}" if kind == "boolean" else flag, name],
                type=_TYPES.get(kind),
                default=None,
                help=options.model_fields[name].description,
            )
        )
    return flags


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
