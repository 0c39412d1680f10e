"""A stage finds the DVC that runs it, whatever lies between the two."""

import subprocess
import sys

import yaml

from tests.workbench import Workbench

PRINT_OWNER = "from quietmark.flows.dvc_process import owner; print('owner', owner().pid)"


def test_through_shells_and_wrappers(tmp_path):
    workbench, stage = Workbench.at(tmp_path / "workspace"), f'{sys.executable} -c "{PRINT_OWNER}"'
    workbench.root.mkdir()
    workbench.run("dvc", "init", "--no-scm")
    (workbench.root / "wrapper").write_text(f"{stage}; true")
    commands = [stage, f"{stage}; true", "sh wrapper; true", f"timeout 60 {stage}"]
    (workbench.root / "dvc.yaml").write_text(yaml.safe_dump({"stages": {"a": {"cmd": commands}}}))
    dvc = workbench.start("dvc", "repro")
    assert dvc.communicate()[0].splitlines().count(f"owner {dvc.pid}") == len(commands)


def test_a_stage_whose_dvc_has_gone_refuses_to_start():
    once_adopted = f"import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass\n{PRINT_OWNER}"
    command = ["sh", "-c", 'DVC_STAGE=a "$0" -c "$1" $$ &', sys.executable, once_adopted]
    done = subprocess.run(command, capture_output=True, text=True, process_group=0)
    assert "DVC ended while this stage was starting" in done.stderr
