"""A workspace that tests drive through its commands, as a user would."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest
import yaml

CHECKOUT = Path(__file__).parents[1]


@dataclass
class Workbench:
    root: Path
    environment: dict[str, str]

    @classmethod
    def at(cls, root, **variables):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("MLFLOW_", "PREFECT_", "DVC_", "DASK_", "AWS_", "GIT_", "TF_"))
        }
        own = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "BENTOML_HOME": str(root.parent / "bentoml"),
            "BENTOML_DO_NOT_TRACK": "true",
            "DVC_NO_ANALYTICS": "1",
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "DVC_SITE_CACHE_DIR": str(root.parent / "dvc-site-cache"),
            "QUIETMARK_DATA": str(root.parent / "club"),
            "DARTS_JOURNAL": str(root.parent / "journal.txt"),
            **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@localhost" for who in ("AUTHOR", "COMMITTER")},
        }
        return cls(root, inherited | own | variables)

    def init(self, *tasks):
        self.root.mkdir(parents=True)
        self.run("quietmark", "init", ".", *(f"--task={task}" for task in tasks))
        return self

    def copy_to(self, root):
        # Another test may be reading the original, which makes these come and go.
        passing = shutil.ignore_patterns("champions.lock", "tracking.lock", ".partial-*")
        shutil.copytree(self.root, root, symlinks=True, ignore=passing)
        kept = ("PYTHONPATH", "PREFECT_")
        return Workbench.at(
            root, **{k: v for k, v in self.environment.items() if k.startswith(kept)}
        )

    def start(self, *command):
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *command, fails=False):
        """All that the command printed, which is never a stack trace."""
        process = self.start(*command)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def json(self, *arguments):
        return json.loads(self.run("quietmark", *arguments, "--json"))

    @contextlib.contextmanager
    def params(self):
        path = self.root / "params.yaml"
        values = yaml.safe_load(path.read_text())
        yield values
        path.write_text(yaml.safe_dump(values, sort_keys=False))

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--allow-empty", "--message", "Work")

    def aliases(self, name="darts"):
        model = next(each for each in self.json("models") if each["name"] == name)
        return model["champion"], model["challenger"]

    def journal(self):
        """What the darts task has done since the last call: (event, process id) pairs."""
        path = Path(self.environment["DARTS_JOURNAL"])
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return [tuple(line.split()) for line in lines]

    def hold_at(self, event, count):
        """Starts `dvc repro`. Returns it, the process in the midst of that event, and the hold."""
        hold = Path(self.environment["DARTS_JOURNAL"]).with_suffix(".hold")
        held = hold.with_suffix(".held")
        held.unlink(missing_ok=True)
        hold.write_text(f"{event} {count}")
        process = self.start("dvc", "repro")
        wait_for(lambda: process.poll() is not None or (held.exists() and held.read_text()))
        assert process.poll() is None, process.communicate()[0]
        return process, int(held.read_text()), hold

    @contextlib.contextmanager
    def background(self, *command, ready):
        """Run a server until the block ends. `ready` is an address that answers once it is up."""
        log = self.root.parent / f"{Path(str(command[0])).name}-{free_port()}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.root,
                env=self.environment,
                stdout=file,
                stderr=file,
            )
        try:
            wait_for(lambda: process.poll() is not None or ready is None or answers(ready))
            assert process.poll() is None, log.read_text()
            yield process
        finally:
            end(process)

    @contextlib.contextmanager
    def served(self, *command):
        port = free_port()
        address = f"http://127.0.0.1:{port}"
        command = command or ("quietmark", "serve")
        with (
            self.background(*command, "--port", port, ready=f"{address}/readyz"),
            httpx.Client(base_url=address, timeout=120, trust_env=False) as client,
        ):
            yield client


def install_darts(folder):
    """A fourth sport, installed from its own package into a folder for PYTHONPATH."""
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--offline", "--no-deps"]
    command += ["--no-build-isolation", "--no-cache", "--python", sys.executable]
    subprocess.run(
        [*command, "--target", folder / "site", CHECKOUT / "tests" / "darts"], check=True
    )


def write_throws(folder, athletes, first=0):
    """Untagged recordings with their labels, and the table that `add --from` takes."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["file,athlete,labels"]
    for number in range(first, first + athletes):
        rng = np.random.default_rng(number)
        wobble = rng.uniform(0, 5, 20)
        np.savetxt(folder / f"{number}.csv", wobble, "%.2f", header="wobble", comments="")
        miss_mm = 5 * wobble + rng.normal(size=20)
        np.savetxt(folder / f"{number}-m.csv", miss_mm, "%.2f", header="miss_mm", comments="")
        rows.append(f"{number}.csv,Athlete {number},{number}-m.csv")
    (folder / "study.csv").write_text("\n".join(rows))
    return folder / "study.csv"


def skip_unless_in_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(address):
    with contextlib.suppress(httpx.HTTPError):
        return httpx.get(address, trust_env=False).status_code < 500
    return False


def wait_for(condition, timeout_s=240):
    deadline_s = time.monotonic() + timeout_s
    while not (outcome := condition()):
        assert time.monotonic() < deadline_s, "timed out"
        time.sleep(0.1)
    return outcome


def end(process):
    """Kill a process that the test started, with its descendants."""
    with contextlib.suppress(psutil.NoSuchProcess):
        family = [psutil.Process(process.pid)]
        family += family[0].children(recursive=True)
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()
