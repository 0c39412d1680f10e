import os
import time
from pathlib import Path


def note(event):
    """Lets a test count the work done, and hold a process still at a chosen point."""
    if journal := os.environ.get("DARTS_JOURNAL"):
        with Path(journal).open("a") as file:
            file.write(f"{event} {os.getpid()}\n")
        hold = Path(journal).with_suffix(".hold")
        count = sum(line.startswith(event) for line in Path(journal).read_text().splitlines())
        while hold.exists() and hold.read_text() == f"{event} {count}":
            hold.with_suffix(".held").write_text(str(os.getpid()))
            time.sleep(0.05)
