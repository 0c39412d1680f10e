import pytest
import yaml

from quietmark.errors import Refusal
from quietmark.lab.job import BLOCKS, all_jobs
from quietmark.lab.params import read_params
from quietmark.lab.preflight import preflight
from quietmark.lab.scaffold import GITIGNORE, add_tasks, create_workspace, default_params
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
    settings = {(job.name, block): job.settings(block) for job in jobs.values() for block in BLOCKS}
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


def test_the_checkout_keeps_data_out_of_git_as_a_workspace_does():
    assert (CHECKOUT / ".gitignore").read_text().startswith(GITIGNORE)


def test_the_checkouts_parameters_are_those_that_its_sports_bring():
    assert (CHECKOUT / "params.yaml").read_text() == default_params(["quiet-eye", "shot", "goe"])


def test_a_task_is_added_to_a_workspace_with_its_comments_and_its_folders(tmp_path):
    (tmp_path / "params.yaml").write_text(default_params(["shot"]) + "# Our own remark\n")
    assert add_tasks(Workspace(tmp_path), ["shot", "goe"]) == ["goe"]
    assert read_params(tmp_path).tasks["goe"] == read_params(CHECKOUT).tasks["goe"]
    text = (tmp_path / "params.yaml").read_text()
    assert "# Our own remark" in text and "# ImageNet weights" in text
    assert (tmp_path / "data/raw/gaze/README.md").exists()


def test_parameters_in_another_layout_are_left_alone(tmp_path):
    text = yaml.safe_dump(yaml.safe_load(default_params(["shot"])), indent=4)
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(Refusal, match=r"Copy .*goe/training/params\.yaml"):
        add_tasks(Workspace(tmp_path), ["goe"])
    assert (tmp_path / "params.yaml").read_text() == text


def test_an_unknown_task_makes_no_workspace(tmp_path):
    with pytest.raises(Refusal, match="no task 'golf'"):
        create_workspace(tmp_path / "new", ["shot", "golf"])
    assert not (tmp_path / "new").exists()
