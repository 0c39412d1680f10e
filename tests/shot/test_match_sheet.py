"""Totals, sighters and events, mostly on real files."""

import datetime

import numpy as np
import pandas as pd
import pytest

from quietmark import api
from quietmark.errors import Refusal, needs_of
from quietmark.readers.motion.impacts import read_impacts
from quietmark.shot.disciplines import load_discipline
from quietmark.shot.options import AddOptions
from quietmark.shot.training.data import DATA


@pytest.fixture
def m01(real_data):
    return real_data / "shot/scatt/files/M01.scatt"


@pytest.fixture
def published(real_data):
    return pd.read_csv(real_data / "shot/scatt/shots.csv").query("session == 'M01'")


def test_a_real_match(m01, published):
    answer, match = api.shots(m01), published.query("is_match == 1")
    series, lost = answer.series[0], answer.series[0].points_lost
    assert series.sheet.total == pytest.approx(match.score.sum())
    assert series.sheet.series_totals == pytest.approx(match.score.to_numpy().reshape(6, 10).sum(1))
    assert series.sheet.inner_tens == (match.radius_mm <= 2).sum()
    assert series.date == datetime.date(2009, 5, 5)
    assert [shot.number for shot in answer.shots] == [*range(1, 10), *range(1, 61)]
    assert [row["shot"] for row in answer.rows()[8:10]] == ["sighter 9", 1]
    assert [s.aiming_s for s in answer.shots] == pytest.approx(
        list(published.aim_time_s), abs=0.051
    )
    assert lost.aim + lost.hold + lost.release == pytest.approx(654 - match.score.sum())
    assert all(shot.cause for shot in answer.shots if shot.impact.score < 9.8)
    assert not any(word in " ".join(answer.remarks()) for word in ("p =", "AUC", "(s)"))


def test_a_targets_file_of_the_match_alone_pairs_with_the_match_shots(m01):
    scores = np.linspace(9, 10.9, 60).round(1)
    answer = api.shots(m01, targets=scores)
    assert [shot.impact and shot.impact.score for shot in answer.shots] == [None] * 9 + list(scores)


def test_an_imus_sighters_are_asked_for(series):
    table, impacts = series(shots=7)
    options = {"targets": impacts[["x_mm", "y_mm"]][2:], "distance_m": 10}
    assert "sighters" in needs_of(api.shots(table, **options).remarks())
    answer = api.shots(table, sighters=2, **options)
    assert [shot.impact.x_mm for shot in answer.shots[2:]] == list(impacts.x_mm[2:])
    assert (answer.series[0].sighters, answer.shots[2].number) == (2, 1)


def test_a_shot_that_the_sensor_missed_keeps_its_place_on_the_sheet(series):
    table, impacts = series()
    table = table[(table.time_s - impacts.fired_s[2]).abs() > 0.5]
    series = api.shots(table, targets=impacts, distance_m=10).series[0]
    scores = load_discipline("pistol").score(np.hypot(impacts.x_mm, impacts.y_mm))
    assert (series.shots, series.sheet.scores) == (4, list(scores))
    assert series.points_lost.unexplained == 11 - scores[2]


@pytest.mark.parametrize(("learn_sighters", "examples"), [(None, 60), (True, 69)])
def test_sighters_train_only_when_asked(m01, tmp_path, learn_sighters, examples):
    (draft,) = DATA.drafts([m01], AddOptions(learn_sighters=learn_sighters))
    recording = draft.store(tmp_path / "imu" / draft.id, "A", "train")
    assert len(DATA.preprocess(recording)["time_s"]) == examples
    assert DATA.summarise(recording)["usable_share"] == 1


def test_targetscan_files_alone_give_the_totals_in_their_names(real_data):
    files = sorted(real_data.glob("formats/targetscan/*5??.csv"))
    answer = api.shots(*files)
    assert [each.sheet.total for each in answer.series] == [int(f.stem[-3:]) for f in files]
    assert [e.sheet.inner_tens for e in answer.series] == [f.read_text().count("*") for f in files]
    assert {each.discipline for each in answer.series} == {"air-pistol-10m"}
    assert len(answer.to_frame()) == 360


def test_holes_that_a_scanner_sorted_are_paired_with_no_shot(series, real_data):
    targets = real_data / "formats/targetscan/TargetScan Data Rifle.csv"
    answer = api.shots(series(shots=15)[0], targets=targets, discipline="air-rifle-10m")
    assert not any(shot.impact for shot in answer.shots)
    assert (answer.series[0].sheet.total, answer.series[0].score_trend) == (92.3, None)


@pytest.mark.parametrize("discipline", [None, "pistol-25m-rapid"])
def test_a_sius_match_alone_has_a_stage_for_each_target(real_data, discipline):
    file = real_data / "formats/sius/20220913.csv"
    answer = api.shots(file, shooter="1002", discipline=discipline)
    match = read_impacts(file).query("shooter == '1002' and is_match")
    assert [(each.discipline, each.shots, each.sighters) for each in answer.series] == [
        ("pistol-25m-precision", 30, 5),
        ("pistol-25m-rapid", 30, 5),
    ]
    assert f"Total {match.score.sum():.1f} " in answer.series[0].advice[0]
    assert (answer.shots[-1].number, answer.shots[-1].since_last_s) == (60, 10.1)
    with pytest.raises(Refusal, match="do not fit"):
        api.shots(file, shooter="1002", discipline="air-rifle-10m")


def test_a_targets_file_among_recordings_is_asked_for_as_such(m01, real_data):
    with pytest.raises(Refusal, match="Give it with --targets"):
        api.shots(m01, real_data / "formats/sius/20220913.csv")


def test_scores_alone_need_their_discipline():
    scores = pd.DataFrame({"score": [10, 9, 10]})
    with pytest.raises(Refusal) as refused:
        api.shots(scores)
    assert refused.value.needs == ("discipline",)
    sheet = api.shots(scores, discipline="pistol-50m").series[0].sheet
    assert (sheet.total, sheet.inner_tens) == (29, None)


@pytest.mark.parametrize(
    ("name", "printed_mm", "last_ring"),
    [
        ("rifle-50m", [5, 10.4, 26.4, 154.4], 1),
        ("pistol-25m-precision", [25, 50, 100, 500], 1),
        ("pistol-25m-rapid", [50, 100, 180, 500], 5),
        ("pistol-50m", [25, 50, 100, 500], 1),
    ],
)
def test_a_bullet_that_touches_a_printed_ring_scores_it(name, printed_mm, last_ring):
    """The diameters of the inner ten, the ten, the nine and the last ring."""
    discipline = load_discipline(name)
    inner_mm, *touching_mm = (np.array(printed_mm) + 5.6) / 2
    assert discipline.inner_ten_mm == pytest.approx(inner_mm)
    assert list(discipline.score(np.subtract(touching_mm, 1e-6))) == [10, 9, last_ring]
    assert list(discipline.score(np.add(touching_mm, 0.01))) == [9.9, 8.9, 0]
    assert discipline.to_mm(discipline.good_deg) == pytest.approx(touching_mm[0], abs=0.001)


def test_an_unknown_scatt_event_gets_its_measurements(m01, tmp_path):
    known, file = api.shots(m01), tmp_path / "other.scatt"
    file.write_bytes(
        m01.read_bytes().replace("AR10".encode("utf-16-le"), "<b50".encode("utf-16-le"))
    )
    answer = api.shots(file)
    holds_mm = [[shot.hold_radius_mm for shot in each.shots] for each in (known, answer)]
    assert holds_mm[1] == pytest.approx(holds_mm[0], abs=0.011)
    assert [shot.cause for shot in answer.shots] == [shot.cause for shot in known.shots]
    assert answer.series[0].sheet is None and "discipline" in needs_of(answer.remarks())
    assert "<b50" not in answer.report()
    assert api.shots(file, discipline="rifle-50m").series[0].sheet.shots == 60
    with pytest.raises(Refusal, match="unknown event"):
        DATA.drafts([file], AddOptions())
