"""Commands whose options are the fields of a task's options class."""

from functools import cached_property
from pathlib import Path
from typing import Any

import click

from quietmark.core.catalogue import sport_named

EXISTING_PATH = click.Path(exists=True, path_type=Path)
_TYPES: dict[str, Any] = {"number": float, "integer": int, "file": EXISTING_PATH}


class TaskCommand(click.Command):
    """Reads the class only when this command is run or explained, so that `--help` is quick."""

    def __init__(self, *arguments: Any, task: str, options_class: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._task, self._options_class = task, options_class

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self._task_options, *super().get_params(ctx)]

    @cached_property
    def _task_options(self) -> list[click.Parameter]:
        options = getattr(sport_named(self._task), self._options_class)
        parameters: list[click.Parameter] = []
        for name, kind in options.field_kinds().items():
            flag = "--" + name.replace("_", "-")
            parameters.append(
                click.Option(
                    [f"{flag}/--no-{flag[2:]}" if kind == "boolean" else flag, name],
                    type=_TYPES.get(kind),
                    default=None,
                    help=options.model_fields[name].description,
                )
            )
        return parameters


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
