"""Nothing phones home: no command tries an address beyond loopback, or leaves an id behind."""

import sys

import pytest

from quietmark.core.recording import Recording
from tests import offline
from tests.workbench import Workbench, skip_unless_in_ci

USE_THE_SERVICE = """
import subprocess, time, httpx
service = subprocess.Popen(["quietmark", "serve"])
with httpx.Client(base_url="http://127.0.0.1:3000/api", trust_env=False, timeout=120) as web:
    for _ in range(1200):
        try:
            tasks = web.get("about").json()["tasks"]
            break
        except httpx.HTTPError:
            time.sleep(0.1)
    for task in tasks:
        print(task["name"], web.post(f"samples/{task['name']}").json()["summary"]["model"])
service.terminate()
service.wait()
"""
# An address of the namespace's own, from the range that is kept for documentation.
TRY_ANOTHER_ADDRESS = """
import socket, subprocess
subprocess.run("ip address add 192.0.2.1/32 dev lo".split(), check=True)
with socket.create_server(("192.0.2.1", 8000)):
    socket.create_connection(("192.0.2.1", 8000)).close()
"""


@pytest.fixture(autouse=True)
def needs_a_namespace():
    if not offline.is_possible():
        skip_unless_in_ci("this needs unshare, ip and strace, and leave to make a namespace")


@pytest.fixture
def watched(smoke, tmp_path):
    own = offline.surroundings(tmp_path) | {"QUIETMARK_DATA": str(tmp_path / "club")}
    workbench = Workbench(smoke.root, smoke.environment | own)

    def run(*command):
        output = workbench.run(*offline.watched(tmp_path / "network.log"), *command)
        return output, offline.attempts(tmp_path / "network.log")

    return run


def ids_in(home):
    return [path for path in home.rglob("*") if "device" in path.name.lower()]


def test_the_watch_sees_an_attempt(watched):
    assert watched(sys.executable, "-c", TRY_ANOTHER_ADDRESS)[1] == {("192.0.2.1", 8000)}


def test_a_pipeline_run(smoke):
    log = smoke.root.parent / "network.log"
    assert "127.0.0.1" in log.read_text(errors="replace")
    assert not offline.attempts(log)
    assert not ids_in(smoke.root.parent / "home")


def test_analysis(smoke, watched, tmp_path):
    for task, command in {"quiet-eye": "quiet-eye", "shot": "shots", "goe": "goe"}.items():
        (file,) = Recording.open(smoke.root / "bento" / "samples" / task).files
        output, attempts = watched("quietmark", command, file, "--report", tmp_path / "a.html")
        assert "Model: " in output
        assert not attempts
    assert not ids_in(tmp_path / "home")


def test_the_service(watched, tmp_path):
    output, attempts = watched(sys.executable, "-c", USE_THE_SERVICE)
    assert "shot shot-pistol" in output
    assert not attempts
    assert not ids_in(tmp_path / "home")
