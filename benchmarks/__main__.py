"""`make bench`: every speed benchmark in turn, on the champions of `make repro`."""

import subprocess
import sys
from pathlib import Path

from quietmark.workspace import Workspace

if not Workspace.require().bento_tag:
    sys.exit("The benchmarks time the champions. Run: make repro")
failed = []
for path in sorted(Path(__file__).parent.glob("*_speed.py")):
    print(f"\n== {path.stem}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{path.stem}"]).returncode:
        failed.append(path.stem)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
