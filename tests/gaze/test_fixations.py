import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark.gaze.fixations import detect_fixations, tracker_fixations

KNOTS_S = [0, 0.5, 0.54, 1.0, 1.05, 1.6, 1.63, 2.0]
TRUE_S = np.reshape(KNOTS_S, (-1, 2))


def looking(rate_hz, noise_deg=0.02, seed=0):
    time_s = np.arange(2 * rate_hz) / rate_hz
    x_deg = np.interp(time_s, KNOTS_S, [0, 0, 8, 8, -4, -4, 0, 0])
    noise = np.random.default_rng(seed).normal(0, noise_deg, (len(time_s), 2))
    return time_s, np.column_stack([x_deg, x_deg / 2]) + noise


@given(st.sampled_from([59.94, 60, 120, 250, 256, 1200]), st.floats(0, 0.1), st.integers(0, 99))
def test_fixations_are_found_at_any_rate(rate_hz, noise_deg, seed):
    found = detect_fixations(*looking(rate_hz, noise_deg, seed), rate_hz)
    np.testing.assert_allclose(found, TRUE_S, atol=0.025 + 1 / rate_hz)


def test_a_blink_ends_a_fixation_and_one_lost_sample_does_not():
    time_s, xy_deg = looking(60)
    xy_deg[10] = np.nan
    xy_deg[(time_s > 1.2) & (time_s < 1.4)] = np.nan
    found = detect_fixations(time_s, xy_deg, 60)
    expected = [*TRUE_S[:2], (1.05, 1.2), (1.4, 1.6), TRUE_S[3]]
    np.testing.assert_allclose(found, expected, atol=0.04)


@pytest.mark.parametrize(("pause_s", "count"), [(0.05, 2), (0.1, 3)])
def test_a_fixation_lasts_at_least_60_ms(pause_s, count):
    time_s = np.arange(1000) / 500
    x_deg = np.interp(time_s, [1, 1.03, 1.03 + pause_s, 1.06 + pause_s], [0, 5, 5, 10])
    assert len(detect_fixations(time_s, np.column_stack([x_deg, x_deg]), 500)) == count


def test_following_a_skater_is_one_fixation():
    time_s = np.arange(120) / 60
    assert len(detect_fixations(time_s, np.column_stack([25 * time_s, 0 * time_s]), 60)) == 1


@pytest.mark.parametrize(
    ("samples", "value", "count"), [(0, 0, 0), (2, 0, 0), (99, np.nan, 0), (99, 0, 1)]
)
def test_degenerate_input(samples, value, count):
    found = detect_fixations(np.arange(samples) / 60, np.full((samples, 2), value, float), 60)
    assert found.shape == (count, 2)


def test_a_trackers_fixations_may_touch():
    numbers = np.array([1, 1, 2, 2, 2, np.nan, np.nan, 3])
    found = tracker_fixations(np.arange(8.0), numbers, 1)
    assert found.tolist() == [[-0.5, 1.5], [1.5, 4.5], [6.5, 7.5]]


def test_agreement_with_the_coders_of_lund_2013(real_data):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/real/gaze.py"))
    trials = list(benchmark["lund_trials"](real_data))
    for coder in ("MN", "RA"):
        assert benchmark["against"](trials, benchmark["detected"], coder)["value"] >= 0.78


@pytest.mark.parametrize("seed", range(3))
def test_scattered_loss_splits_no_fixation(seed):
    time_s = np.arange(600) / 60
    x_deg = np.interp(time_s % 1, [0, 0.46, 0.5, 0.96, 1], [0, 0, 10, 10, 0])
    xy_deg = np.column_stack([x_deg, x_deg / 2])
    whole = detect_fixations(time_s, xy_deg, 60)
    xy_deg[np.random.default_rng(seed).random(600) < 0.2] = np.nan
    holed = detect_fixations(time_s, xy_deg, 60)
    assert len(holed) == len(whole) == 20
    assert np.diff(holed).sum() == pytest.approx(np.diff(whole).sum(), rel=0.03)
