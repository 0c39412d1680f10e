"""The team's servers as the compose file starts them, but outside containers and on loopback."""

import re
import shlex

import yaml

from tests.workbench import CHECKOUT, Workbench

KEYS = {
    "AWS_ACCESS_KEY_ID": "quietmark",
    "AWS_SECRET_ACCESS_KEY": "only-for-tests",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}

# LISTEN is only ever a name in headers; it is from the range that is kept for documentation.
DOT_ENV = {
    "POSTGRES_PASSWORD": "only-for-tests",
    "S3_SECRET": KEYS["AWS_SECRET_ACCESS_KEY"],
    "PREFECT_AUTH": "team:only-for-tests",
    "LISTEN": "192.0.2.1",
}


def from_compose(host, name, replacements):
    """A workbench with that service's settings, and its command."""
    text = (CHECKOUT / "deploy/team/compose.yaml").read_text()
    text = re.sub(r"\$\{(\w+)[^}]*\}", lambda match: DOT_ENV[match[1]], text)
    for old, new in {"0.0.0.0": "127.0.0.1", **replacements}.items():
        text = text.replace(old, str(new))
    service = yaml.safe_load(text)["services"][name]
    command = service["command"]
    workbench = Workbench(host.root, host.environment | service["environment"])
    return workbench, shlex.split(command) if isinstance(command, str) else command
