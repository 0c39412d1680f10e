import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark.core.intervals import covered, matched_errors, runs
from quietmark.quiet_eye.measuring import fixed_windows
from quietmark.quiet_eye.measuring.trace import CLIPPED, FLAT, GAP, SOUND, to_trace
from quietmark.quiet_eye.measuring.velocities import network_inputs, scale_of
from quietmark.quiet_eye.simulation.archers import simulate_session


@given(st.lists(st.booleans(), max_size=40))
def test_runs_cover_their_mask(flags):
    mask = np.array(flags, dtype=bool)
    assert (covered(runs(mask), len(mask)) == mask).all()


def test_runs_join_across_short_breaks():
    assert runs(np.array([1, 0, 1, 0, 0, 1], dtype=bool), join_under=2).tolist() == [[0, 3], [5, 6]]


def test_an_event_is_matched_once():
    assert matched_errors([0.95, 1.02, 3.2], [1.0, 3.0], 0.1) == [pytest.approx(-0.05)]


@given(st.floats(80, 10_000))
def test_the_trace_is_the_same_at_any_rate(rate_hz):
    time_s = np.arange(int(3 * rate_hz)) / rate_hz
    values = to_trace(np.sin(2 * np.pi * 3.1 * time_s)[:, None], rate_hz).values[0, 10:280]
    gain = np.exp(-0.5 * (2 * np.pi * 3.1 * 0.01) ** 2)
    assert np.ptp(values - gain * np.sin(2 * np.pi * 3.1 * np.arange(10, 280) / 100)) < 0.005


@given(st.floats(-9, 6), st.floats(-1e3, 1e3))
def test_network_inputs_ignore_unit_and_offset(session, exponent, offset):
    def inputs(samples):
        window = to_trace(samples, 200).values
        return network_inputs(window, scale_of(window))

    samples = session[0].samples[:4000]
    assert np.allclose(inputs((samples + offset) * 10**exponent), inputs(samples), atol=0.01)


def test_faults_are_named_and_short_gaps_bridged():
    samples = np.random.default_rng(0).normal(size=(2000, 1))
    samples[200:204] = samples[400:500] = np.nan
    samples[800:1000], samples[1400:1440] = 0.5, 9
    trace = to_trace(samples, 200)
    assert trace.faults[0, [101, 225, 450, 710, 900]].tolist() == [SOUND, GAP, FLAT, CLIPPED, SOUND]
    assert (np.isnan(trace.values) == (trace.faults != SOUND)).all()


def test_scenarios_remove_hum_and_drift():
    time_s = np.arange(120 * 256) / 256
    wave, hum, drift = (np.sin(2 * np.pi * hz * time_s) for hz in (2, 50, 0.01))
    signals = fixed_windows.scenario_signals(wave + hum + 20 * drift, 256)
    wanted = np.sin(2 * np.pi * 2 * np.arange(8000, 16000) / 200)
    left = {name: np.std(values[8000:16000] - wanted) for name, values in signals.items()}
    assert left["A"] > 5 and max(left["B"], left["C"]) < 0.1


def test_only_the_paper_protocol_gives_the_onset_away(examples):
    index = examples.index
    assert examples.arrays["C"].shape == (8, 1700)
    assert np.allclose(index.qe_onset_s - index.paper_window_s, 2.5)
    assert np.ptp(index.time_s - index.window_s) > 1


def test_the_simulator_repeats_with_its_seed_only():
    first, again, other = (
        simulate_session(np.random.default_rng(seed), 1, ("heog",))[0].samples for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.allclose(first[:999], other[:999])
