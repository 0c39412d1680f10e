import json
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

import quietmark  # noqa: F401  (turns the libraries' usage reports off)
from tests import offline
from tests.compose import DOT_ENV, from_compose
from tests.workbench import Workbench, free_port, install_darts, skip_unless_in_ci

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    above = [each / "shared" / "data" for each in Path(__file__).parents[1:]]
    default = next(filter(Path.is_dir, above), above[1])
    folder = Path(os.environ.get("QUIETMARK_REAL_DATA", default))
    if not folder.is_dir():
        skip_unless_in_ci("the public recordings are absent: set QUIETMARK_REAL_DATA")
    return folder.resolve()


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Builds a named folder once for all of pytest's worker processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def built(name, build):
        folder = root / name
        with FileLock(root / f"{name}.lock"):
            if not folder.exists():
                folder.mkdir()
                build(folder)
                (folder / "done").touch()
        assert (folder / "done").exists(), f"{name} failed to build in an earlier test"
        return folder

    return built


@pytest.fixture(scope="session")
def smoke(built_once):
    """A workspace whose whole pipeline has run under the smoke profile. Tests only read it."""
    if reused := os.environ.get("QUIETMARK_TEST_WORKSPACE"):
        return Workbench.at(Path(reused))

    def build(folder):
        workbench = Workbench.at(folder / "workspace").init()
        with workbench.params() as params:
            params["profile"] = "smoke"
        workbench.commit()
        command = offline.watched(folder / "network.log") if offline.is_possible() else []
        behind_a_proxy = Workbench(
            workbench.root, workbench.environment | offline.surroundings(folder)
        )
        (folder / "repro.log").write_text(behind_a_proxy.run(*command, "dvc", "repro"))

    return Workbench.at(built_once("smoke", build) / "workspace")


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    return Workbench.at(tmp_path_factory.mktemp("servers"), AWS_EC2_METADATA_DISABLED="true")


@pytest.fixture(scope="session")
def prefect_server(host):
    port = free_port()
    address = f"http://127.0.0.1:{port}/api"
    server, command = from_compose(host, "prefect", {"HOME: /data": f"HOME: {host.root}/prefect"})
    with server.background(
        *command, "--no-ui", "--no-services", "--port", port, ready=f"{address}/health"
    ):
        yield {
            "PREFECT_API_URL": address,
            "PREFECT_API_AUTH_STRING": DOT_ENV["PREFECT_AUTH"],
            "PREFECT_HOME": str(host.root / "prefect-client"),
        }


@pytest.fixture(scope="session")
def darts_path(built_once):
    return str(built_once("darts-install", install_darts) / "site")


@pytest.fixture
def new_darts(darts_path, tmp_path):
    """An empty workspace of a sport that trains in no time."""
    return Workbench.at(tmp_path / "new" / "workspace", PYTHONPATH=darts_path).init("darts")


@pytest.fixture
def darts(built_once, darts_path, prefect_server, tmp_path):
    """The same after its first `dvc repro`, and moved to another folder since."""

    def build(folder):
        workbench = Workbench.at(
            folder / "workspace", PYTHONPATH=darts_path, **prefect_server
        ).init("darts")
        workbench.run("dvc", "repro")
        workbench.commit()
        (workbench.root / "build" / "journal.json").write_text(json.dumps(workbench.journal()))
        workbench.root.rename(folder / "moved")

    first = Workbench.at(built_once("darts", build) / "moved", PYTHONPATH=darts_path)
    first.environment |= prefect_server  # which saves starting one for each run
    return first.copy_to(tmp_path / "workspace")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        skip_unless_in_ci("Chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)
