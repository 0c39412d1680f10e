"""A workspace's own disciplines."""

import dataclasses

import pytest

from quietmark import api
from quietmark.core import additions
from quietmark.errors import Refusal
from quietmark.shot.disciplines import MODEL_SETTING, Discipline, known_disciplines, load_discipline
from quietmark.shot.training.task import TASK

JUNIOR = """
junior-pistol:
  title: Air pistol, juniors
  based_on: air-pistol-10m
  trigger_deg: 0.15
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(additions, "_chosen_root", None)
    monkeypatch.chdir(tmp_path)
    for name in ("dvc.yaml", "bentofile.yaml"):
        (tmp_path / name).touch()
    return (tmp_path / "disciplines.yaml").write_text


def test_a_real_match_is_judged_by_the_added_limits(write, real_data):
    (match,) = real_data.glob("shot/scatt/**/M55.scatt")
    write(JUNIOR)
    senior, junior = api.shots(match), api.shots(match, discipline="junior-pistol")
    assert junior.series[0].discipline == "junior-pistol"
    assert junior.series[0].mean_score == senior.series[0].mean_score
    counted = [shot.trigger_deg for shot in senior.shots if not shot.sighter]
    assert junior.series[0].trigger_errors == sum(each > 0.15 for each in counted)
    assert junior.series[0].trigger_errors < senior.series[0].trigger_errors


def test_an_edit_counts_at_once(write):
    write(JUNIOR)
    assert load_discipline("junior-pistol").trigger_deg == 0.15
    write(JUNIOR.replace("0.15", "0.04"))
    assert load_discipline("junior-pistol").trigger_deg == 0.04


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("junior: [", "cannot be read"),
        ("- junior", "each discipline's name"),
        ("pistol: {good_deg: 1}", "may not change pistol"),
        ("junior: {based_on: rifle}", "based_on must be one of pistol"),
        ("junior: {based_on: pistol, good_mm: 3}", r"junior\.good_mm is unknown"),
        ("junior: {based_on: pistol, ring_radii_mm: [5, 3]}", "larger than the one before"),
        ("Junior's: {based_on: pistol}", "name"),
        ("junior: {top_score: 10}", r"junior\.good_deg is missing"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(write, text, cause):
    write(text)
    with pytest.raises(Refusal, match=cause):
        known_disciplines()


def test_a_workspace_keeps_its_own_under_a_name_that_is_now_built_in(write):
    write("rifle-50m: {based_on: air-rifle-10m, distance_m: 50, ring_radii_mm: [9, 18]}")
    own = load_discipline("rifle-50m")
    assert (own.ring_radii_mm, own.inner_ten_mm) == ((9, 18), None)


def test_a_model_keeps_its_workspaces_discipline(write, lab):
    write("junior: {based_on: pistol, trigger_deg: null}")
    fit = lab.candidates["impact"].fit(lab.examples, {})
    context = dataclasses.replace(lab.context, domain="junior")
    settings, _ = TASK.finish(fit, lab.held_out("impact"), lab.settings, context)
    assert Discipline.model_validate(settings[MODEL_SETTING]) == load_discipline("junior")
