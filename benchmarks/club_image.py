"""Builds the image with buildah, measures it, and calls the service inside it with no network.

sudo python -m benchmarks.club_image [WORKSPACE] [--stand-in-base]

It needs Linux, buildah, unshare and ip. Where no registry can be reached, --stand-in-base makes
a Debian with debootstrap to stand in for Python's own image.
"""

import argparse
import contextlib
import os
import re
import shutil
import ssl
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from quietmark.workspace import Workspace

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
BASE = f"docker.io/library/python:{PYTHON}-slim"
ENTRYPOINT = "/home/bentoml/bento/env/docker/entrypoint.sh"
# Inside the namespace that this makes for itself, an address that is not loopback.
CLUB_ADDRESS = "192.0.2.1"


def run(*command: object, folder: Path | None = None) -> str:
    arguments = list(map(str, command))
    done = subprocess.run(arguments, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout.strip()


def make_base() -> None:
    container = run("buildah", "from", "scratch")
    root = Path(run("buildah", "mount", container))
    packages = f"--include=python{PYTHON},python3-pip,ca-certificates"
    run("debootstrap", "--variant=minbase", packages, "bookworm", root)
    # As in Python's own image, pip may install; and it trusts what this machine trusts.
    (root / f"usr/lib/python{PYTHON}/EXTERNALLY-MANAGED").unlink()
    trusted = "/etc/ssl/certs/ca-certificates.crt"
    shutil.copyfile(ssl.get_default_verify_paths().cafile or trusted, root / trusted[1:])
    shutil.rmtree(root / "var/cache/apt/archives")
    variables = ("PATH=/usr/local/bin:/usr/sbin:/usr/bin", f"SSL_CERT_FILE={trusted}")
    run("buildah", "config", *(f"--env={each}" for each in variables), container)
    run("buildah", "config", f"--env=PIP_CERT={trusted}", container)
    run("buildah", "commit", "--quiet", "--rm", container, BASE)


def measure(container: str) -> None:
    def inside(*command: str) -> str:
        return run("buildah", "run", container, "--", *command)

    size_mb, bare_mb = (
        int(inside("du", "--summarize", "--bytes", *how, "/app/.venv").split()[0]) / 1e6
        for how in ([], ["--exclude=__pycache__"])
    )
    libraries = inside("ls", f"/app/.venv/lib/python{PYTHON}/site-packages").lower()
    assert not re.search(r"^(tensorflow|keras|sklearn|mlflow)$", libraries, re.MULTILINE)
    user = inside("id", "-u")
    assert user != "0"
    print(
        f"The environment is {size_mb:.0f} MB (target 700), or {bare_mb:.0f} MB without its "
        f"compiled bytecode. It has no TensorFlow, and runs as user {user}."
    )


def call(container: str) -> None:
    """In a network namespace that holds only the service and its caller."""
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", f"{CLUB_ADDRESS}/32", "dev", "lo")
    with tempfile.TemporaryDirectory() as volume:
        # As an engine does for a new volume, it takes the owner of the image's own /data.
        owner = Path(run("buildah", "mount", container), "data").stat()
        os.chown(volume, owner.st_uid, owner.st_gid)
        first_key = start_and_call(container, volume, is_first=True)
        assert start_and_call(container, volume, is_first=False) == first_key
    print("After a kill and a new start, the key and the results were still there.")


def start_and_call(container: str, volume: str, is_first: bool) -> str:
    began_s = time.monotonic()
    command = ["buildah", "run", f"--volume={volume}:/data", container, "--", ENTRYPOINT]
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        for line in process.stdout:
            if "The key is" in line:
                key = line.split()[-1]
            if "initialized" in line:
                break
        address = f"http://{CLUB_ADDRESS}:3000"
        with httpx.Client(base_url=address, trust_env=False, timeout=120) as web:
            assert [web.get(path).status_code for path in ("/", "/api/models")] == [401, 401]
            web.headers["Authorization"] = f"Bearer {key}"
            assert web.get("/").is_success
            tasks = web.get("/api/about").json()["tasks"]
            for task in tasks if is_first else ():
                result = web.post(f"/api/samples/{task['name']}").json()["summary"]
                print(f"{time.monotonic() - began_s:.0f} s after the start: {result['measures']}")
            kept = web.get("/api/recordings").json()
            assert len([entry for entry in kept if entry["summary"]]) == len(tasks)
    finally:
        family = [*process.children(recursive=True), process]
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        psutil.wait_procs(family, timeout=5)
    return key


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", nargs="?", type=Path, default=Path())
    parser.add_argument("--stand-in-base", action="store_true")
    parser.add_argument("--call", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    os.environ["BUILDAH_ISOLATION"] = "chroot"
    if arguments.call:
        return call(arguments.call)
    if arguments.stand_in_base and BASE.split(":")[0] not in run("buildah", "images"):
        make_base()
    quietmark = Path(sys.executable).with_name("quietmark")
    workspace = Workspace(arguments.workspace.resolve())
    tag = run(quietmark, "package", "--image", "--engine=buildah", folder=workspace.root).split()[
        -1
    ]
    container = run("buildah", "from", "--pull=never", tag)
    try:
        measure(container)
        print(run("unshare", "--net", sys.executable, "-m", __spec__.name, "--call", container))
    finally:
        run("buildah", "rm", container)


if __name__ == "__main__":
    main()
