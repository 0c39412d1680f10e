"""The command group, and the one place where errors become messages."""

import atexit
import errno
import gc
import logging
import os
import sys
from typing import Any

import click

from quietmark import __version__
from quietmark.cli import analysis, data, lab, registry, serving, stream
from quietmark.errors import Refusal

LAB_MODULES = {"dvc", "filelock", "great_expectations", "grimp", "mlflow", "prefect"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            message = _explain(error)
            if message is None or os.environ.get("QUIETMARK_DEBUG"):
                raise
            raise click.ClickException(message) from None


def _explain(error: Exception) -> str | None:
    """A message for what a user can put right; None for a fault in the product."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and error.name in LAB_MODULES:
        return 'This command needs the lab. In a Quietmark checkout, run: pip install ".[lab]"'
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space and run this again; finished work is kept."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if type(error).__module__.startswith(("mlflow", "sqlalchemy")):
        cause = " ".join(str(error).split())[:300]
        return f"MLflow failed: {cause}\nPut that right and run this again; finished work is kept."
    return None


def _keep_loopback_from_proxies() -> None:
    """A proxy cannot reach this machine's servers, and must not see their passwords."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if listed.strip() != "*":
        hosts = [host.strip() for host in listed.split(",") if host.strip()]
        listed = ",".join(dict.fromkeys([*hosts, "localhost", "127.0.0.1", "::1"]))
    # Libraries differ in which spelling they read first.
    os.environ.update(no_proxy=listed, NO_PROXY=listed)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="quietmark")
def main() -> None:
    """Feedback for archers, shooters and skaters, and the pipeline behind its models."""
    # Importing the libraries makes millions of lasting objects. Sweeping them over and over, and
    # once more at exit, would take a quarter of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    _keep_loopback_from_proxies()
    logger = logging.getLogger("quietmark")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO)
    logger.propagate = False


for module in (analysis, data, registry, serving, stream, lab):
    for command in module.COMMANDS:
        main.add_command(command)
