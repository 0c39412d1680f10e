"""A stage is stale when what it uses has changed, and only then."""

import json
import re
import shutil

import pytest

from quietmark.core.catalogue import PACKAGE_FOLDER
from quietmark.lab.data.preparation import Origin
from quietmark.lab.fingerprint import used_by
from quietmark.lab.job import all_jobs
from quietmark.lab.libraries import library_versions
from quietmark.lab.preflight import STAGE_CODE, stage_hashes
from quietmark.lab.training.contest import Contest
from quietmark.workspace import Workspace
from tests.workbench import CHECKOUT

SPORTS = ("quiet-eye", "shot", "goe")
DATA_STAGES = ("validate", "preprocess", "features")


def of(tasks, *stages):
    return {f"{stage}@{task}" for task in tasks for stage in stages}


@pytest.fixture(scope="module")
def uses():
    """Each stage's files and libraries."""
    found = {}
    for job in all_jobs(Workspace(CHECKOUT)):
        for stage, (lab_module, *parts) in STAGE_CODE.items():
            files, imports = used_by([lab_module, *(f"{job.sport.package}.{p}" for p in parts)])
            found[f"{stage}@{job.name}"] = files, library_versions(imports)
    return found


@pytest.mark.parametrize(
    ("pattern", "stages"),
    [
        ("reports/templates/*", of(SPORTS, "evaluate")),
        ("reports/figures.py", of(SPORTS, "evaluate")),
        ("shot/training/plots.py", {"evaluate@shot"}),
        ("quiet_eye/paper/tables.py", {"evaluate@quiet-eye"}),
        ("goe/paper/tables.py", {"evaluate@goe"}),
        ("shot/training/candidates.py", of(["shot"], "train", "evaluate")),
        ("goe/training/gaze_vgg.py", of(["goe"], "train", "evaluate")),
        ("quiet_eye/training/metrics.py", of(["quiet-eye"], "train", "evaluate")),
        ("goe/simulation/*.py", {"simulate@goe"}),
        # Its network is pretrained on simulated archers.
        ("quiet_eye/simulation/archers.py", of(["quiet-eye"], "simulate", "train", "evaluate")),
        ("shot/training/data.py", of(["shot"], *DATA_STAGES)),
        ("shot/disciplines.yaml", of(["shot"], *STAGE_CODE)),
        ("*/training/params.yaml", set()),
        ("**/club/**/*", set()),
        ("core/club.py", set()),
        ("lab/registry/*", set()),
        ("lab/packaging/*", set()),
    ],
)
def test_which_stages_use_a_file(uses, pattern, stages):
    paths = set(PACKAGE_FOLDER.glob(pattern))
    assert paths
    assert {stage for stage, (files, _) in uses.items() if files & paths} == stages


@pytest.mark.parametrize(
    ("library", "stages"),
    [
        ("great-expectations", of(SPORTS, "validate")),
        ("scikit-learn", of(SPORTS, "train", "evaluate")),
        ("threadpoolctl", of(SPORTS, "train", "evaluate")),  # which scikit-learn requires
        ("pywavelets", of(["quiet-eye"], *DATA_STAGES, "train", "evaluate")),
        ("numpy", of(SPORTS, *STAGE_CODE)),
        *((name, set()) for name in ("ruff", "mypy", "pytest", "mlflow", "prefect", "bentoml")),
    ],
)
def test_which_stages_use_a_library(uses, library, stages):
    assert {stage for stage, (_, versions) in uses.items() if library in versions} == stages


def test_dvc_reruns_what_an_edit_or_an_upgrade_touches(darts, tmp_path):
    site = tmp_path / "site"
    shutil.copytree(darts.environment["PYTHONPATH"], site)
    shutil.copytree(PACKAGE_FOLDER, site / "quietmark")
    darts.environment["PYTHONPATH"] = str(site)
    sport = site / "quietmark_darts"

    def stale_with(changes):
        before = {path: path.read_text() if path.exists() else None for path in changes}
        for path, text in changes.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text((before[path] or "") + text)
        darts.run("dvc", "repro", "preflight")
        stale = set(json.loads(darts.run("dvc", "status", "--json"))) - {"preflight", "release"}
        for path, text in before.items():
            if text is None:
                path.unlink()
            else:
                path.write_text(text)
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
        return stale

    def edit(*paths):
        return dict.fromkeys(paths, "\n# edited\n")

    def upgrade(*names):
        return {
            site / f"{name}-99.dist-info/METADATA": f"Name: {name}\nVersion: 99\n" for name in names
        }

    unused = ("club/service.py", "lab/registry/tracking.py", "shot/training/task.py")
    others = edit(sport / "analysis.py", *(site / "quietmark" / name for name in unused))
    assert stale_with(others | upgrade("ruff", "mypy", "pytest", "tensorflow")) == set()
    assert stale_with(upgrade("threadpoolctl")) == of(["darts"], "train", "evaluate")
    assert stale_with(edit(sport / "training/task.py")) == of(["darts"], "train", "evaluate")

    def rerun_after_editing(path):
        path.write_text(path.read_text() + "\n")
        ran = re.findall(r"Running stage '(\w+)@darts'", darts.run("dvc", "repro"))
        return ran, {event for event, _ in darts.journal()}

    template = site / "quietmark/reports/templates/page.html"
    assert rerun_after_editing(template) == (["evaluate"], {"study"})
    assert rerun_after_editing(sport / "paper/tables.py") == (["evaluate"], {"study", "fit"})
    # The examples come out the same, so nothing is trained.
    assert rerun_after_editing(sport / "training/data.py")[0] == list(DATA_STAGES)


def test_a_sports_file_in_the_workspace_counts_for_its_stages_and_its_kept_fits(tmp_path):
    def hashes():
        found = {}
        for job in all_jobs(Workspace(tmp_path)):
            origin = Origin(name="", domain="", source="real", data_hash="", code="")
            own = stage_hashes(job) | {"fits": Contest(job, origin).context.cache}
            found |= {f"{stage}@{job.name}": code for stage, code in own.items()}
        return found

    shutil.copy(CHECKOUT / "params.yaml", tmp_path)
    before = hashes()
    (tmp_path / "disciplines.yaml").write_text("{}")
    changed = {stage for stage, code in hashes().items() if code != before[stage]}
    assert changed == of(["shot"], *STAGE_CODE, "fits")
