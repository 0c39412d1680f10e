"""Real shared servers on loopback: PostgreSQL, S3 (SeaweedFS), MLflow and Prefect."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import boto3
import pytest

from tests.workbench import CHECKOUT, Workbench, free_port, wait_for

KEYS = {
    "AWS_ACCESS_KEY_ID": "quietmark",
    "AWS_SECRET_ACCESS_KEY": "only-for-tests",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def program(name):
    folders = [CHECKOUT / "build/tools/bin", *Path("/usr/lib/postgresql").glob("*/bin")]
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    return Workbench.at(tmp_path_factory.mktemp("servers"), **KEYS)


@pytest.fixture(scope="session")
def prefect_server(host):
    port = free_port()
    host.environment["PREFECT_HOME"] = str(host.root / "prefect")
    address = f"http://127.0.0.1:{port}/api"
    command = ("prefect", "server", "start", "--no-ui", "--host", "127.0.0.1", "--port", port)
    with host.background(*command, ready=f"{address}/health"):
        yield {"PREFECT_API_URL": address, "PREFECT_HOME": str(host.root / "prefect-client")}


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
            yield f"postgresql+psycopg2://mlflow@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="session")
def s3(host):
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    identity = {
        "name": "quietmark",
        "credentials": [
            {"accessKey": KEYS["AWS_ACCESS_KEY_ID"], "secretKey": KEYS["AWS_SECRET_ACCESS_KEY"]}
        ],
        "actions": ["Admin"],
    }
    (host.root / "s3.json").write_text(json.dumps({"identities": [identity]}))
    address = f"http://127.0.0.1:{ports['s3']}"
    options = [
        *(f"-{name}.port={port}" for name, port in ports.items()),
        *(f"-{name}.port.grpc={free_port()}" for name in ports),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-dir=."),
        *(
            "-s3",
            "-s3.config=s3.json",
            "-s3.port.iceberg=0",
            "-volume.max=40",
            "-master.volumeSizeLimitMB=64",
        ),
    ]
    with host.background(program("weed"), "server", *options, ready=address):
        client = boto3.client(
            "s3",
            endpoint_url=address,
            aws_access_key_id=KEYS["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=KEYS["AWS_SECRET_ACCESS_KEY"],
            region_name=KEYS["AWS_DEFAULT_REGION"],
        )

        def create(bucket):
            with contextlib.suppress(client.exceptions.ClientError):
                return client.create_bucket(Bucket=bucket)

        for bucket in ("mlflow", "dvc"):
            wait_for(lambda bucket=bucket: create(bucket), timeout_s=60)
        yield client


@pytest.fixture(scope="session")
def start_mlflow(host, postgres, s3):
    """Starts the team's tracking server, always at the same address, for one block."""
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    host.environment["MLFLOW_S3_ENDPOINT_URL"] = s3.meta.endpoint_url
    host.environment["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"

    @contextlib.contextmanager
    def start():
        options = (f"--backend-store-uri={postgres}", "--artifacts-destination=s3://mlflow")
        listen = ("--host=127.0.0.1", f"--port={port}", "--workers=1")
        with host.background("mlflow", "server", *options, *listen, ready=f"{address}/health"):
            yield {"MLFLOW_TRACKING_URI": address}

    return start
