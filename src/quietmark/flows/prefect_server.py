"""One Prefect server for a whole `dvc repro`, which ends when DVC does."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from quietmark.errors import Refusal
from quietmark.flows.dvc_process import owner
from quietmark.processes import end_with, is_alive
from quietmark.workspace import Workspace

START_TIMEOUT_S = 300
STOP_TIMEOUT_S = 5


def local_environment(workspace: Workspace) -> dict[str, str]:
    """Prefect's settings for the workspace's own database."""
    return {
        "PREFECT_HOME": str(workspace.state / "prefect"),
        "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    }


def connect(workspace: Workspace) -> None:
    """Point Prefect, which must not be imported yet, at the user's server or the shared one."""
    if os.environ.get("PREFECT_API_URL"):
        return
    os.environ.update(local_environment(workspace))
    record = _record_file(workspace)
    if not _server_process(record):
        _start(record)
    server = json.loads(record.read_bytes())
    os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{server['port']}/api"
    os.environ["PREFECT_API_AUTH_STRING"] = server["secret"]


def wait_until_ready(workspace: Workspace) -> None:
    import httpx
    from prefect import get_client

    record = _record_file(workspace)
    with get_client(sync_client=True, httpx_settings={"timeout": START_TIMEOUT_S}) as client:
        try:
            client.hello()
        except httpx.HTTPError as error:
            remedy = (
                f"See {record.with_name('server.log')}."
                if record.exists()
                else "Start it, or unset PREFECT_API_URL to use the workspace's own."
            )
            raise Refusal(f"No Prefect server answers at {client.api_url}. {remedy}") from error


def stop(workspace: Workspace) -> None:
    """End the shared server, if this run started one."""
    record = _record_file(workspace)
    if server := _server_process(record):
        with contextlib.suppress(psutil.NoSuchProcess):
            server.terminate()
        deadline_s = time.monotonic() + STOP_TIMEOUT_S
        while is_alive(server) and time.monotonic() < deadline_s:
            time.sleep(0.02)
    record.unlink(missing_ok=True)


def _record_file(workspace: Workspace) -> Path:
    return workspace.state / "prefect" / f"server-{owner().pid}.json"


def _server_process(record: Path) -> psutil.Process | None:
    with contextlib.suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(json.loads(record.read_bytes())["pid"])
        if str(record) in process.cmdline():
            return process
    return None


def _start(record: Path) -> None:
    record.parent.mkdir(parents=True, exist_ok=True)
    secret = f"quietmark:{secrets.token_urlsafe()}"
    settings = {
        "PREFECT_SERVER_API_AUTH_STRING": secret,
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": "false",
    }
    # Listening from here on, requests wait in the socket's queue while the server starts.
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        record.with_name("server.log").open("wb") as log,
    ):
        process = subprocess.Popen(
            [
                sys.executable,
                "-m",
                __name__,
                str(listener.fileno()),
                str(owner().pid),
                str(record),
            ],
            env=os.environ | settings,
            cwd=record.parent,
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        port = listener.getsockname()[1]
    record.touch(mode=0o600)
    record.write_text(json.dumps({"pid": process.pid, "port": port, "secret": secret}), "utf-8")


def _serve(descriptor: int, owner_pid: int, record: Path) -> None:
    def end() -> None:
        record.unlink(missing_ok=True)
        os._exit(0)

    end_with(owner_pid, end)

    import uvicorn
    from prefect.server.api.server import create_app

    config = uvicorn.Config(
        create_app(final=True), log_level="warning", timeout_graceful_shutdown=1
    )
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
