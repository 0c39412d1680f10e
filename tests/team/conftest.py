"""Real shared servers on loopback: PostgreSQL, S3 (SeaweedFS) and MLflow."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import boto3
import pytest

from tests.compose import KEYS, from_compose
from tests.workbench import CHECKOUT, free_port, skip_unless_in_ci, wait_for


def program(name):
    folders = [CHECKOUT / "build/tools/bin", *Path("/usr/lib/postgresql").glob("*/bin")]
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        skip_unless_in_ci(f"{name} is not installed")
    return found


@pytest.fixture(scope="session")
def postgres():
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(name, *arguments):
            command = [program(name), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "--username=mlflow", "--auth=trust", "--no-sync")
        run("pg_ctl", "start", "--wait", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        try:
            yield f"@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="session")
def s3(host):
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    address = f"http://127.0.0.1:{ports['s3']}"
    server, command = from_compose(host, "s3", {"-dir=/data": "-dir=."})
    options = [
        *(f"-{name}.port={port}" for name, port in ports.items()),
        *(f"-{name}.port.grpc={free_port()}" for name in ports),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0"),
    ]
    with server.background(program("weed"), *command, *options, ready=address):
        maker, (_, *script) = from_compose(host, "buckets", {"http://s3:8333": address})
        wait_for(lambda: maker.start(sys.executable, *script).wait() == 0, timeout_s=60)
        yield boto3.client(
            "s3",
            endpoint_url=address,
            aws_access_key_id=KEYS["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=KEYS["AWS_SECRET_ACCESS_KEY"],
            region_name=KEYS["AWS_DEFAULT_REGION"],
        )


@pytest.fixture(scope="session")
def start_mlflow(host, postgres, s3):
    """Starts the team's tracking server, always at the same address, for one block."""
    port = free_port()
    address = f"http://localhost:{port}"
    places = {"5000": port, "@postgres/mlflow": postgres, "http://s3:8333": s3.meta.endpoint_url}
    server, command = from_compose(host, "mlflow", places)

    @contextlib.contextmanager
    def start():
        with server.background(*command, "--workers=1", ready=f"{address}/health"):
            yield {"MLFLOW_TRACKING_URI": address}

    return start
