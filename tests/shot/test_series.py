import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from quietmark.shot.disciplines import load_discipline
from quietmark.shot.measuring.group import group_of, offset_p_value
from quietmark.shot.measuring.series import trend_of
from quietmark.shot.training import metrics
from quietmark.shot.training.model_card import warning_threshold


@pytest.mark.parametrize(
    ("name", "radii_mm", "scores"),
    [
        ("air-rifle-10m", [0, 0.25, 2.5, 2.51, 25, 26], [10.9, 10.9, 10, 9.9, 1, 0]),
        ("air-pistol-10m", [0.5, 8, 8.1, 40], [10.9, 10, 9.9, 6]),
        ("pistol", [0, 12.5, 13, 65, 250, 251], [11, 11, 10, 8, 1, 0]),
    ],
)
def test_rings(name, radii_mm, scores):
    discipline = load_discipline(name)
    assert discipline.score(radii_mm).tolist() == scores
    assert discipline.score(discipline.radius_mm(np.array(scores)))[:-1].tolist() == scores[:-1]


@pytest.mark.parametrize("name", ["air-rifle-10m", "air-pistol-10m"])
def test_a_good_shot_is_a_ten(name):
    discipline = load_discipline(name)
    ten_mm = discipline.ring_radii_mm[0]
    assert discipline.to_deg(ten_mm) <= discipline.good_deg < discipline.to_deg(ten_mm + 0.001)


def test_the_papers_limit_is_an_eight_at_15_m():
    pistol = load_discipline("pistol", 15)
    assert pistol.score(pistol.to_mm(pistol.good_deg)) == 8


def test_a_known_group_leaves_its_snatched_shot_out_of_the_aiming_test():
    places_mm = np.array([[31, 30], [29, 30], [30, 31], [30, 29], [-120, -120.0]])
    group = group_of(places_mm, snatched=np.arange(5) == 4)
    assert (group.accuracy_mm, group.direction, group.aiming_error) == (0, "high right", True)
    assert group.offset_mm == pytest.approx(30 * 2**0.5, abs=0.01)
    assert group.extreme_spread_mm == pytest.approx(np.hypot(151, 150), abs=0.01)


def test_centred_groups_show_an_aiming_error_one_time_in_twenty():
    groups_mm = np.random.default_rng(0).normal(0, [20, 4], (2000, 5, 2))
    assert np.mean([offset_p_value(each) < 0.05 for each in groups_mm]) == pytest.approx(
        0.05, abs=0.012
    )


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_group_in_one_hole(count):
    group = group_of(np.zeros((count, 2)), np.zeros(count, bool))
    assert group.p_value == (1 if count == 3 else None)


def test_trend_agrees_with_kendalls_test():
    values = (np.arange(40) / 20 + np.random.default_rng(0).normal(size=40)).round(1)
    trend = trend_of(list(values))
    assert trend.direction == "rising"
    assert trend.p_value == pytest.approx(stats.kendalltau(range(40), values).pvalue, rel=0.1)
    assert trend_of([10.0] * 10).direction == "none"


def test_aucs_agree_with_scikit_learn_and_count_resampled_sessions():
    rng = np.random.default_rng(0)
    good, chance = rng.random(60) < 0.5, rng.integers(0, 6, 60) / 5
    assert metrics.auc(good, chance) == pytest.approx(roc_auc_score(good, chance))
    first, second = (roc_auc_score(good[s], chance[s]) for s in (slice(30), slice(30, 60)))
    rows = np.r_[0:60, 0:30]
    sessions = metrics.Sessions({"recording": rows // 30, "time_s": rows % 30})
    assert sessions.auc(good[rows], chance[rows]) == pytest.approx((2 * first + second) / 3)


def test_calibration_error():
    good = np.array([1, 0, 0, 0, 1, 1, 1, 1], bool)
    assert metrics.calibration_error(good, np.repeat([0.25, 0.8], 4)) == pytest.approx(0.1)


def test_the_threshold_keeps_to_the_false_alarm_rate():
    lowest = np.linspace(0.01, 1, 100)
    assert (lowest < warning_threshold(lowest, 0.1)).sum() == 10
    assert (np.full(50, 0.6) < warning_threshold(np.full(50, 0.6), 0.1)).sum() == 0


@given(st.lists(st.integers(85, 109), min_size=8, max_size=60))
def test_the_trend_is_scipys_kendall_test_with_a_continuity_correction(tenths):
    assume(len(set(tenths)) > 1)
    scores, order = np.array(tenths) / 10, np.arange(len(tenths))
    rises = abs(np.triu(np.sign(scores - scores[:, None])).sum())
    uncorrected = stats.norm.isf(stats.kendalltau(order, scores, method="asymptotic").pvalue / 2)
    z = uncorrected * (rises - 1) / rises if rises else 0
    assert trend_of(list(scores)).p_value == pytest.approx(2 * stats.norm.sf(z), rel=0.01)
