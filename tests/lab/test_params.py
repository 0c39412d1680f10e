import pytest
import yaml

from quietmark.errors import Refusal
from quietmark.lab.fingerprint import files_behind, modules_behind
from quietmark.lab.job import all_jobs
from quietmark.lab.params import read_params
from quietmark.lab.preflight import preflight
from quietmark.lab.scaffold import GITIGNORE
from quietmark.workspace import Workspace
from tests.workbench import CHECKOUT


def workspace_with(folder, change):
    values = yaml.safe_load((CHECKOUT / "params.yaml").read_text())
    change(values)
    (folder / "params.yaml").write_text(yaml.safe_dump(values))
    return Workspace(folder)


@pytest.mark.parametrize("profile", ["smoke", "standard", "paper"])
def test_the_profile_picks_its_value(tmp_path, profile):
    folds = {"smoke": 2, "standard": 3, "paper": 4}

    def change(values):
        values["profile"] = profile
        values["tasks"]["shot"]["train"]["folds"] = folds

    jobs = {job.name: job for job in all_jobs(workspace_with(tmp_path, change))}
    settings = {
        (job.name, block): job.settings(block) for job in jobs.values() for block in job.task.blocks
    }
    assert settings["shot", "train"].folds == folds[profile]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda values: values.update(profile="fast"), "profile is smoke, standard or paper"),
        (lambda values: values.update(sead=1), "sead is unknown"),
        (lambda values: values["tasks"]["goe"]["train"].update(fodls=3), "tasks.goe.train.fodls"),
        (lambda values: values["tasks"]["shot"]["train"].update(folds="many"), "got 'many'"),
        (lambda values: values["tasks"]["shot"]["train"].update(folds=1), "train.folds"),
        (lambda values: values["tasks"].update(golf=values["tasks"]["shot"]), "no task 'golf'"),
    ],
)
def test_a_mistake_is_named_before_any_training(tmp_path, change, named):
    with pytest.raises(Refusal, match=named):
        preflight(workspace_with(tmp_path, change))


def test_broken_yaml_is_named(tmp_path):
    (tmp_path / "params.yaml").write_text("tasks: [")
    with pytest.raises(Refusal, match=r"params\.yaml cannot be read"):
        read_params(tmp_path)


def test_a_task_depends_on_the_code_that_it_imports_and_on_no_other_task():
    modules = modules_behind("quietmark.shot.training.task", "quietmark.flows.stages")
    assert {
        "quietmark.shot.training.candidates",
        "quietmark.readers.tables.table",
        "quietmark.lab.training.cross_validation",
    } <= modules
    assert not [
        name for name in modules if name.split(".")[1:2] in (["goe"], ["quiet_eye"], ["club"])
    ]


def test_the_checkout_keeps_data_out_of_git_as_a_workspace_does():
    assert (CHECKOUT / ".gitignore").read_text().startswith(GITIGNORE)


def test_a_task_depends_on_the_tables_beside_its_code():
    for task, wanted in (("shot", True), ("goe", False)):
        names = {path.name for path in files_behind(f"quietmark.{task}.training.task")}
        assert ("disciplines.yaml" in names) == wanted
