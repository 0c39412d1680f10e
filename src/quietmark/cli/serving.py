"""The command that runs the club's service."""

import os
import sys

import click

from quietmark.errors import Refusal


@click.command()
@click.option("--port", default=3000, show_default=True, help="On this machine only.")
def serve(port: int) -> None:
    """Serve the Bento of the current champions."""
    from quietmark.workspace import Workspace

    tag = Workspace.require().bento_tag
    if tag is None:
        raise Refusal("No Bento has been built here. Run: dvc repro")
    click.echo(f"Serving {tag} at http://127.0.0.1:{port} (Ctrl+C stops it)")
    sys.stdout.flush()
    command = ["bentoml", "serve", tag, "--host=127.0.0.1", f"--port={port}"]
    os.execv(sys.executable, [sys.executable, "-m", *command])


COMMANDS = [serve]
