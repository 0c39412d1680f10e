"""Whatever stops a run, the next one repeats no finished fit and gives the same model."""

import json
import os
import shutil
import signal
import sys
from collections import Counter

import psutil
import pytest

from quietmark.core.hashing import hash_folder
from quietmark.processes import is_alive
from tests.workbench import end, free_port, wait_for, write_throws


@pytest.fixture
def fresh(new_darts, prefect_server):
    new_darts.environment |= prefect_server
    return new_darts


def outcome(workbench):
    model = workbench.root / ".quietmark/champions/darts"
    return (workbench.root / "results/index.html").read_text(), hash_folder(
        model, ignore=["release.json"]
    )


def test_kill_9_in_every_stage(fresh, darts, tmp_path):
    fresh.run("quietmark", "add", "darts", "--from", write_throws(tmp_path / "inbox", 1))
    raw = hash_folder(fresh.root / "data" / "raw")
    stops = {"simulate": 1, "summarise": 4, "preprocess": 3, "features": 1, "fit": 7, "study": 1}
    for event, count in stops.items():
        process, _, hold = fresh.hold_at(event, count)
        end(process)
        hold.unlink()
    process = fresh.start("dvc", "repro")
    next(line for line in process.stdout if "make the winner champion" in line)
    end(process)

    fresh.run("dvc", "repro")
    assert fresh.aliases() == (1, 1)
    assert outcome(fresh) == outcome(darts)
    assert hash_folder(fresh.root / "data" / "raw") == raw
    done = Counter(event for event, _ in fresh.journal())
    unbroken = Counter(
        event for event, _ in json.loads((darts.root / "build/journal.json").read_text())
    )
    # Only the work that was cut short is done again.
    for event in ("fit", "preprocess"):
        assert done[event] == unbroken[event] + 1


def test_a_stage_ends_when_dvc_alone_is_killed(fresh):
    process, stage_pid, hold = fresh.hold_at("fit", 1)
    stage = psutil.Process(stage_pid)
    process.kill()
    wait_for(lambda: not is_alive(stage), timeout_s=10)
    hold.unlink()
    process.wait()


def test_a_dask_worker_dies(fresh, darts):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ("--host", "127.0.0.1", "--no-dashboard")
    scheduler = ("dask", "scheduler", *local, "--port", port, "--dashboard-address", "127.0.0.1:0")
    workers = ("dask", "worker", address, *local, "--nworkers", 2, "--nthreads", 1)
    with fresh.background(*scheduler, ready=None), fresh.background(*workers, ready=None):
        fresh.environment["DASK_SCHEDULER_ADDRESS"] = address
        process, worker, hold = fresh.hold_at("fit", 3)
        os.kill(worker, signal.SIGKILL)
        hold.unlink()
        output = process.communicate()[0]
    assert process.returncode == 0, output
    assert "Traceback" not in output, output
    assert len({pid for event, pid in fresh.journal() if event == "fit"}) >= 3
    assert "2 calls on Dask" in output.split("stage evaluate")[1]
    assert outcome(fresh) == outcome(darts)


def test_a_full_disk(fresh, darts):
    if os.geteuid() != 0:
        pytest.skip("mounting a small disk needs root")
    cache = fresh.root / ".quietmark" / "cache" / "darts" / "training"
    cache.mkdir(parents=True)
    # A mount in a namespace of its own goes away with the command.
    mount = f"mount -t tmpfs -o size=16k none {cache}"
    if fresh.start("unshare", "--mount", "sh", "-c", mount).wait():
        pytest.skip("this machine does not allow a mount namespace")
    output = fresh.run("unshare", "--mount", "sh", "-c", f"{mount} && dvc repro", fails=True)
    assert "The disk is full" in output
    fresh.run("dvc", "repro")
    assert outcome(fresh) == outcome(darts)


def test_local_workers_change_nothing_and_say_little(darts):
    before = hash_folder(darts.root / "data/contests")
    shutil.rmtree(darts.root / ".quietmark/cache")
    with darts.params() as params:
        params["tasks"]["darts"]["local_workers"] = 2
    output = darts.run("quietmark", "stage", "train", "darts")
    assert "4 calls on Dask" in output
    assert len(output.splitlines()) == 5, output
    assert hash_folder(darts.root / "data/contests") == before


def test_recordings_go_to_local_workers_where_that_would_pay(darts):
    folder = darts.root / "data/preprocessed"
    before = hash_folder(folder)
    shutil.rmtree(folder)
    impatient = (
        "from quietmark.flows import dask; dask.MANY_RECORDINGS = 6;"
        "from quietmark.cli.main import main; main()"
    )
    output = darts.run(sys.executable, "-c", impatient, "stage", "preprocess", "darts")
    assert "6 calls on Dask" in output
    assert Counter(event for event, _ in darts.journal()) == {"preprocess": 6}
    assert hash_folder(folder) == before
