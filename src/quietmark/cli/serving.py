"""The commands that package and run the club's service, feed it, and export from it."""

import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from quietmark.cli.options import EXISTING_PATH, given
from quietmark.cli.output import print_line
from quietmark.core.catalogue import task_names
from quietmark.errors import Refusal

if TYPE_CHECKING:
    from quietmark.club.feed.source import Source

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="The history's folder. By default QUIETMARK_DATA, or the workspace's .quietmark/club.",
)


def _data_folder(chosen: Path | None) -> Path:
    from quietmark.club.home import data_folder
    from quietmark.workspace import Workspace

    workspace = Workspace.find()
    return chosen or data_folder(workspace.state / "club" if workspace else None)


@click.command()
@click.option("--task", type=click.Choice(task_names()), help="A Bento of this task alone.")
@click.option("--image", is_flag=True, help="Also build its container image, with the same tag.")
@click.option("--engine", help="docker, podman or buildah. By default the first that runs.")
@click.option("--platform", help="linux/amd64 or linux/arm64. By default this machine's.")
def package(task: str | None, image: bool, engine: str | None, platform: str | None) -> None:
    """Build the Bento of the current champions, and print its tag."""
    if (engine or platform) and not image:
        raise click.UsageError("--engine and --platform need --image.")
    from quietmark.lab import bento
    from quietmark.lab.champions import Champions
    from quietmark.lab.image import containerize
    from quietmark.workspace import Workspace

    workspace = Workspace.require()
    with Champions.locked(workspace) as champions:
        champions.settle()
        tag = bento.package(workspace)
        tag = bento.package_task(workspace, task) if task else tag
    if image:
        containerize(tag, engine, platform)
    click.echo(tag)


@click.command()
@click.argument("tag", required=False)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 shares it on the network, with QUIETMARK_KEY or else a generated key.",
)
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535))
@data_option
def serve(tag: str | None, host: str, port: int, data: Path | None) -> None:
    """Serve the Bento of the current champions, or the one named TAG."""
    import ipaddress
    import socket

    from quietmark.workspace import Workspace

    if not (tag := tag or Workspace.require().bento_tag):
        raise Refusal("No Bento has been built here. Run: dvc repro")
    try:
        address = ipaddress.ip_address(host := host.replace("localhost", "127.0.0.1"))
        family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (ValueError, OSError) as error:
        raise Refusal(
            f"Port {port} of {host} is in use, or not this machine's. Change --port or --host."
        ) from error
    os.environ["QUIETMARK_DATA"] = str(_data_folder(data))
    if not address.is_loopback and not os.environ.get("QUIETMARK_KEY"):
        os.environ["QUIETMARK_KEY"] = "generate"
    shown = "localhost" if address.is_unspecified or address.version == 6 else host
    click.echo(f"Serving {tag} at http://{shown}:{port} (Ctrl+C stops it)")
    sys.stdout.flush()
    command = ["bentoml", "serve", tag, f"--host={host}", f"--port={port}"]
    os.execv(sys.executable, [sys.executable, "-m", *command])


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--lsl", metavar="NAME", help="A Lab Streaming Layer outlet.")
@click.option("--phyphox", metavar="ADDRESS", help="A phone, by the address that phyphox shows.")
@click.option("--url", default="http://127.0.0.1:3000", show_default=True, help="The service.")
@click.option("--lane", help="Its name on the page. By default 1.")
@click.option("--athlete", help="Keep the stream in this athlete's history.")
@click.option("--series-shots", type=int, help="The shots in a series. By default 5.")
@click.option("--discipline", help="As for `quietmark shots`, like the next three.")
@click.option("--distance-m", type=float)
@click.option("--mounting")
@click.option("--warn/--no-warn", default=None)
@click.option("--channel", help="The channels of an EOG file or an outlet, with commas between.")
@click.option("--units", help="An IMU outlet's, if it does not state them: dps,g or rad/s,m/s2.")
@click.option("--rate-hz", type=click.FloatRange(1, 1e5), help="For samples that have no times.")
@click.option("--releases", type=EXISTING_PATH, help="For an EOG file: a table with release_s.")
@click.option("--speed", default=1.0, type=click.FloatRange(0.1), help="Play a file faster.")
@click.option("--json", "as_json", is_flag=True, help="Print each event as a line of JSON.")
def stream(url: str, as_json: bool, **options: Any) -> None:
    """Send a sensor to the service for live feedback.

    FILES is a recording, played in real time, or - for lines of numbers on standard input.
    The service's key, if it has one, is read from QUIETMARK_KEY.
    """
    import asyncio
    import json

    from quietmark.club.feed.client import Feeder
    from quietmark.club.feed.terminal import Narrator
    from quietmark.club.live.protocol import Start

    settings = {name: options.pop(name) for name in list(options) if name in Start.model_fields}
    source = _open_source(rate_hz=settings.pop("rate_hz"), **options)
    tell = (lambda event: click.echo(json.dumps(event))) if as_json else Narrator(print_line)
    asyncio.run(Feeder(source, url, os.environ.get("QUIETMARK_KEY"), given(settings), tell).run())


def _open_source(
    files: list[Path],
    lsl: str | None,
    phyphox: str | None,
    channel: str | None,
    units: str | None,
    rate_hz: float | None,
    releases: Path | None,
    speed: float,
) -> "Source":
    if sum(map(bool, (files, lsl, phyphox))) != 1:
        raise click.UsageError("Give one source: FILES, -, --lsl or --phyphox.")
    is_file = bool(files) and list(files) != [Path("-")]
    unused = {
        "--channel": channel and not (is_file or lsl),
        "--units": units and not lsl,
        "--rate-hz": rate_hz and not files,
        "--releases": releases and not is_file,
        "--speed": speed != 1 and not is_file,
    }
    for option in filter(unused.get, unused):
        raise click.UsageError(f"{option} is not for this source.")
    channels = [name.strip() for name in channel.split(",")] if channel else None
    if lsl:
        from quietmark.club.feed.lsl import open_outlet

        return open_outlet(lsl, channels, units.split(",") if units else None)
    if phyphox:
        from quietmark.club.feed.phyphox import open_phone

        return open_phone(phyphox)
    if not is_file:
        from quietmark.club.feed.lines import open_lines

        # Not sys.stdin, which Python cannot close at exit while a thread waits on it.
        return open_lines(os.fdopen(os.dup(0), errors="replace"), rate_hz)
    from quietmark.club.feed.files import read_replay

    return read_replay(files, rate_hz, channels, releases).play(speed)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@data_option
def export(folder: Path, data: Path | None) -> None:
    """Write the recordings that a coach labelled to FOLDER, for `quietmark add`."""
    from quietmark.club.export import gather_study
    from quietmark.club.history.store import DATABASE_FILE, History

    data = _data_folder(data)
    if not (data / DATABASE_FILE).exists():
        raise Refusal(f"{data} holds no history. Name the service's folder with --data.")
    if folder.exists() and any(folder.iterdir()):
        raise Refusal(f"{folder} is not empty. Name a new folder.")
    study = gather_study(History(data))
    for name, source in study.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, Path):
            shutil.copyfile(source, folder / name)
        else:
            (folder / name).write_bytes(source)
    for task, count in study.recordings.items():
        print_line(
            f"{count} recording(s). In the lab: quietmark add {task} --from {folder / task}.csv"
        )
    if study.left_out or not study.recordings:
        print_line(f"{study.left_out} left out, as they have no athlete or no labels, or repeat.")


COMMANDS = [package, serve, stream, export]
