"""Shows a long analysis's progress on standard error."""

import sys
import time

import click

_QUIET_FOR_S = 3.0


class ProgressLine:
    """A terminal gets one line that changes, and a log a line for each tenth."""

    def __init__(self) -> None:
        self._started_s = time.monotonic()
        self._shown: int | None = None
        self._is_terminal = sys.stderr.isatty()

    def __call__(self, share: float) -> None:
        percent = int(100 * share) if self._is_terminal else 10 * int(10 * share)
        if percent != self._shown and time.monotonic() - self._started_s > _QUIET_FOR_S:
            self._shown = percent
            start = "\r" if self._is_terminal else ""
            click.echo(f"{start}Analysing: {percent}%", nl=not self._is_terminal, err=True)

    def clear(self) -> None:
        if self._is_terminal and self._shown is not None:
            click.echo("\r" + " " * 16 + "\r", nl=False, err=True)
