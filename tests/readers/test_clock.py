import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark.errors import Refusal
from quietmark.readers.clock import sample


def sampled(stamps_s, true_s=None):
    """Each value is its sample's true time, so a right grid holds its own times."""
    return sample("a.csv", stamps_s, (stamps_s if true_s is None else true_s)[:, None].copy())


@pytest.mark.parametrize("decimals", [2, 3, 4, 6])
@pytest.mark.parametrize("rate_hz", [59.94, 60, 120, 250, 256, 600, 750, 950, 1000, 2048])
def test_rounded_and_repeated_stamps_give_the_true_rate_and_every_sample(rate_hz, decimals):
    true_s = 3 + np.arange(int(30 * rate_hz)) / rate_hz
    timed = sampled(true_s.round(decimals), true_s)
    assert timed.rate_hz == pytest.approx(rate_hz, rel=1e-4)
    np.testing.assert_array_equal(timed.on_grid("a.csv")[:, 0], true_s)
    np.testing.assert_allclose(timed.time_s, true_s, atol=10.0**-decimals / 2)


@pytest.mark.parametrize("rate_hz", [200, 256, 1000])
@pytest.mark.parametrize("lost", [slice(900, 901), slice(900, 1700), np.arange(2, 54) ** 2])
def test_lost_samples_are_missing_and_shift_nothing(rate_hz, lost):
    true_s = np.arange(3000) / rate_hz
    kept = np.delete(true_s, lost)
    timed = sampled(kept.round(3), kept)
    assert timed.rate_hz == pytest.approx(rate_hz, rel=1e-3)
    true_s[lost] = np.nan
    np.testing.assert_allclose(timed.on_grid("a.csv")[:, 0], true_s, atol=0.3 / rate_hz)


@given(st.floats(0.01, 0.45), st.sampled_from([60, 200, 1000]), st.integers(0, 100))
def test_uneven_stamps_are_believed(jitter, rate_hz, seed):
    steps = np.arange(4000) + np.random.default_rng(seed).uniform(-jitter, jitter, 4000)
    timed = sampled(steps / rate_hz)
    grid = timed.on_grid("a.csv")[:-1, 0]
    assert timed.rate_hz == pytest.approx(rate_hz, rel=1e-3)
    grid_s = timed.time_s[0] + np.arange(len(grid)) / timed.rate_hz
    np.testing.assert_allclose(grid, grid_s, atol=0.11 / rate_hz)


def test_packets_that_share_an_arrival_time_are_spread():
    true_s = np.arange(4000) / 200
    arrival_s = np.repeat(true_s[::4] + np.random.default_rng(0).uniform(0, 0.004, 1000), 4)
    timed = sampled(arrival_s + np.tile(np.arange(4) * 1e-5, 1000), true_s)
    assert timed.rate_hz == pytest.approx(200, rel=1e-3)
    np.testing.assert_allclose(timed.time_s, true_s, atol=0.006)
    assert not np.isnan(timed.on_grid("a.csv")[:-1]).any()


def test_rows_written_twice_swapped_or_newest_first():
    true_s = np.arange(1000) / 100
    muddled = np.insert(true_s, [100, 500], true_s[[100, 500]])
    muddled[[20, 21]] = muddled[[21, 20]]
    for stamps_s in (muddled, true_s[::-1]):
        timed = sampled(stamps_s)
        assert timed.rate_hz == 100
        np.testing.assert_allclose(timed.values[:, 0], true_s)


def test_a_flat_signal_on_a_coarse_clock_keeps_every_sample():
    timed = sample("a.csv", (np.arange(5000) / 500).round(2), np.zeros((5000, 1)))
    assert (timed.rate_hz, len(timed.time_s)) == (pytest.approx(500, rel=1e-3), 5000)


@pytest.mark.parametrize("rate_hz", [200, 256, 1000])
@pytest.mark.parametrize(
    "written", [lambda t: float(f"{t:.5g}"), np.float32], ids=["five-digits", "float32"]
)
def test_stamps_that_grow_coarser_as_they_grow_larger(rate_hz, written):
    true_s = np.arange(160 * rate_hz) / rate_hz
    timed = sampled(np.array(list(map(written, true_s)), float), true_s)
    assert timed.rate_hz == rate_hz
    np.testing.assert_array_equal(timed.on_grid("a.csv")[:, 0], true_s)


def test_seconds_since_1970_keep_their_rate():
    assert sampled(1.7e9 + np.arange(5000) / 256).rate_hz == 256


@pytest.mark.parametrize(
    ("stamps_s", "message"),
    [
        (np.r_[0:500, 0:500] / 100, "goes back from 4.99 to 0"),
        (np.zeros(10), "same time in every row"),
        (np.array([1.0, np.nan]), "fewer than two samples"),
        (np.r_[0:500, 1e12] / 100, "longest gap follows 4.990 s"),
    ],
)
def test_refusals(stamps_s, message):
    with pytest.raises(Refusal, match=message):
        sampled(stamps_s).on_grid("a.csv")


@given(
    st.lists(st.sampled_from([0, 0, 1e-7, 0.001, 0.004, 0.005, 0.3, 50]), min_size=1, max_size=60)
)
def test_any_rising_stamps_give_strictly_rising_times(steps):
    stamps_s = np.cumsum([0, *steps, 0.004])
    timed = sample("a.csv", stamps_s, np.arange(len(stamps_s))[:, None])
    assert (np.diff(timed.time_s) > 0).all()
    assert 0 < timed.rate_hz < np.inf
