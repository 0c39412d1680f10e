"""How the pipeline scales, in a workspace of its own.

python -m benchmarks.pipeline_scale workers        the shot search on one Dask worker and on two
python -m benchmarks.pipeline_scale data [TASK]    each stage on the default data, and ten times it

Pin `data` to one core (taskset -c 0), so that no work goes to Dask workers and is left uncounted.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from tabulate import tabulate

from quietmark.cli.lab import TASK_STEPS
from tests.workbench import Workbench, free_port

SEARCH_TRIALS = 12
AMOUNTS = {"quiet-eye": ["archers"], "shot": ["athletes"], "goe": ["skaters", "watched"]}


def timed_stage(workbench: Workbench, step: str, task: str) -> tuple[float, float]:
    """Processor seconds, which other work sways little, and the peak in GB."""
    before, peak = os.times(), 0
    process = workbench.start("quietmark", "stage", step, task)
    while process.returncode is None:
        with contextlib.suppress(psutil.NoSuchProcess, subprocess.TimeoutExpired):
            family = [psutil.Process(process.pid)]
            family += family[0].children(recursive=True)
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.communicate(timeout=0.2)  # a full pipe would stop the stage
    if process.returncode:
        sys.exit(process.communicate()[0])
    took_s = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{step}@{task}: {took_s:.1f} s, {peak / 1e9:.1f} GB", file=sys.stderr, flush=True)
    return took_s, peak / 1e9


def more_data(workbench: Workbench, *tasks: str) -> None:
    rows = []
    for task in tasks or AMOUNTS:
        steps = [*TASK_STEPS, *["gaze-study"] * (task == "goe")]
        small = [timed_stage(workbench, step, task) for step in steps]
        with workbench.params() as params:
            for amount in AMOUNTS[task]:
                params["tasks"][task]["simulate"][amount]["standard"] *= 10
        for kept in (workbench.root / ".quietmark/cache", workbench.root / "data/preprocessed"):
            shutil.rmtree(kept)
        for step, (before_s, _) in zip(steps, small, strict=True):
            after_s, peak_gb = timed_stage(workbench, step, task)
            rows.append([f"{step}@{task}", before_s, after_s, after_s / before_s, peak_gb])
    headers = ["Stage", "Default, CPU s", "Ten times, CPU s", "Ratio", "Peak, GB"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))


def more_workers(workbench: Workbench) -> None:
    with workbench.params() as params:
        params["tasks"]["shot"]["train"]["forest_trials"] = SEARCH_TRIALS
    for step in TASK_STEPS[:4]:
        timed_stage(workbench, step, "shot")
    took_s = {}
    for count in (1, 2):
        shutil.rmtree(workbench.root / ".quietmark/cache")
        port, local = free_port(), ("--host", "127.0.0.1", "--no-dashboard")
        workbench.environment["DASK_SCHEDULER_ADDRESS"] = address = f"tcp://127.0.0.1:{port}"
        scheduler = ("scheduler", *local, "--port", port, "--dashboard-address", "127.0.0.1:0")
        workers = ("worker", address, *local, "--nworkers", count, "--nthreads", 1)
        with (
            workbench.background("dask", *scheduler, ready=None),
            workbench.background("dask", *workers, ready=None),
        ):
            output = workbench.run("quietmark", "stage", "train", "shot")
        took_s[count] = float(output.split("pieces on Dask in ")[1].split()[0])
        print(f"{count} worker(s): {took_s[count]:.0f} s", flush=True)
    print(f"Two are {took_s[1] / took_s[2]:.2f} times as fast as one.")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        port = free_port()
        address = f"http://127.0.0.1:{port}/api"
        workbench = Workbench.at(
            Path(scratch, "workspace"), PREFECT_HOME=f"{scratch}/prefect", PREFECT_API_URL=address
        ).init()
        server = ("server", "start", "--no-ui", "--no-services", "--port", port)
        with workbench.background("prefect", *server, ready=f"{address}/health"):
            {"workers": more_workers, "data": more_data}[sys.argv[1]](workbench, *sys.argv[2:])


if __name__ == "__main__":
    main()
