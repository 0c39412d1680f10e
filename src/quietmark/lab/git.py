"""Questions to a workspace's git repository."""

import subprocess

from quietmark.workspace import Workspace


def git_output(workspace: Workspace, *arguments: str) -> str:
    """What git prints, which is nothing where it fails."""
    command = ["git", "-C", str(workspace.root), *arguments]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()
