"""A workspace's own candidates for a real sport, taken to a model folder in this process."""

import dataclasses
import re

import yaml

from quietmark.core.model import Card, Model
from quietmark.core.task import Context
from quietmark.lab.job import Job
from quietmark.lab.scaffold import default_params
from quietmark.lab.training.cross_validation import with_predictions
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE, SourceModel, export
from quietmark.lab.training.workspace_candidates import workspace_candidates
from quietmark.workspace import Workspace
from tests.workbench import CHECKOUT

NETWORK = {"keras": "candidates/network.py:build", "standardise": True, "epochs": 3}


def own_candidate(root, task, entry):
    """In a workspace that holds the manual's network."""
    (root / "candidates").mkdir()
    manual = (CHECKOUT / "docs" / "candidates.md").read_text()
    code = re.search(r"```python\n(# candidates/network.py.*?)```", manual, flags=re.DOTALL)[1]
    (root / "candidates" / "network.py").write_text(code)
    values = yaml.safe_load(default_params([task]))
    values["tasks"][task]["train"]["candidates"] = {"own": entry}
    (root / "params.yaml").write_text(yaml.safe_dump(values))
    job, context = Job(Workspace(root), task), Context("", "simulated", 1, root)
    return job, context, workspace_candidates(job, context)[0]


def shipped_own(root, task, domain, entry, examples):
    job, context, candidate = own_candidate(root, task, entry)
    fit = candidate.fit(examples, {})
    table = with_predictions(examples.index, job.task.predict(SourceModel(fit), examples))
    settings, notes = job.task.finish(fit, table, job.settings("train"), context)
    card = Card(
        name=f"{task}-{domain}".strip("-"), task=task, domain=domain, candidate="own", notes=notes,
        data="simulated", profile="smoke", data_hash="", athletes=1, examples=1, split="",
    )  # fmt: skip
    fit = dataclasses.replace(fit, settings=settings)
    assert export(job.task, fit, card, examples, root / "model").export_error < PARITY_TOLERANCE
    return Model(root / "model")
