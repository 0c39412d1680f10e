"""Turns a Bento into a container image, through `bentoml containerize`."""

import shutil
import subprocess
import sys

from quietmark.errors import Refusal

ENGINES = ("docker", "podman", "buildah")


def containerize(tag: str, engine: str | None = None, platform: str | None = None) -> None:
    """The image gets the Bento's tag. The engine's progress goes to standard error."""
    engine = _find_engine(engine)
    command = [sys.executable, "-m", "bentoml", "containerize", tag, f"--backend={engine}"]
    if platform:
        command.append(f"--opt=platform={platform}")
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise Refusal(
            f"{engine} could not build the image; its reasons are above. The build needs the "
            "internet, for Python's base image and the libraries."
        )


def _find_engine(wanted: str | None) -> str:
    engines = [wanted] if wanted else ENGINES
    for engine in filter(shutil.which, engines):
        # Docker's client is often there without its daemon.
        if not subprocess.run([engine, "info"], capture_output=True).returncode:
            return engine
    raise Refusal(f"An image needs {' or '.join(engines)}, installed and running. Start one.")
