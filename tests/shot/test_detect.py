import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark import api
from quietmark.shot.disciplines import load_discipline
from quietmark.shot.measuring.gyro_bias import GyroBias
from quietmark.shot.measuring.motion import imu_motion
from quietmark.shot.measuring.shocks import find_shocks
from quietmark.shot.simulation.shooters import SKILLS

PISTOL = load_discipline("pistol", 10)


def motion_of(table):
    values = table.to_numpy()
    return imu_motion(values[:, 0], values[:, 1:4], values[:, 4:], np.eye(3))


def found_s(table):
    return np.array([each.fired_s for each in find_shocks(motion_of(table), PISTOL) if each.level])


@pytest.mark.parametrize("dry", [False, True], ids=["live", "dry"])
def test_finds_99_percent_within_8_ms_and_nothing_else(series, dry):
    hits = []
    for seed in range(40):
        table, impacts = series(seed, list(SKILLS)[seed % 5], dry=dry)
        close = abs(found_s(table)[:, None] - impacts["fired_s"].to_numpy()) <= 0.008
        assert close.any(axis=1).all()
        hits.extend(close.any(axis=0))
    assert np.mean(hits) >= 0.99


@pytest.mark.parametrize("rate_hz", [59.94, 100, 256, 1000])
def test_finds_live_fire_within_a_sample_at_any_rate(series, rate_hz):
    table, impacts = series(3, rate_hz=rate_hz)
    assert found_s(table) == pytest.approx(impacts["fired_s"], abs=1 / rate_hz + 1e-4)


def test_a_knock_on_a_resting_pistol_is_no_shot():
    rng = np.random.default_rng(0)
    acc_g = rng.normal([0, 0, 1], 0.003, (1000, 3))
    acc_g[700] += 2
    motion = imu_motion(np.arange(1000) / 250, rng.normal(0, 0.05, (1000, 3)), acc_g, np.eye(3))
    assert find_shocks(motion, PISTOL) == []
    assert len(find_shocks(motion, load_discipline("air-rifle-10m"))) == 1


def test_a_small_click_before_the_shot_does_not_hide_it(series):
    table, impacts = series(4)
    table.loc[round((impacts["fired_s"][0] - 0.5) * 250), "acc_y_g"] += 0.2
    assert found_s(table) == pytest.approx(impacts["fired_s"], abs=0.008)


@pytest.mark.parametrize(
    "name",
    ["phyphox_rest", "phyphox_mit", "sensor_logger", "movella_dot/femur.csv", "xio_ngimu"],
)
@pytest.mark.parametrize("discipline", ["pistol", "air-rifle-10m"])
def test_real_files_without_shots(real_data, name, discipline):
    answer = api.analyse("shot", [real_data / "formats" / name], {}, {"discipline": discipline})
    assert answer.shots == []
    assert "No shot was found" in answer.remarks()[0]


@given(st.lists(st.floats(-5, 5), min_size=3, max_size=3), st.booleans())
def test_bias_is_recovered_with_or_without_a_rest(bias_dps, rests):
    time_s = np.arange(5000) / 250
    sway_dps = np.sin(2 * np.pi * time_s[:, None] * [0.7, 1.1, 1.3]) * (time_s > 2 * rests)[:, None]
    bias = GyroBias()
    bias.add(imu_motion(time_s, sway_dps + bias_dps, np.zeros((5000, 3)), np.eye(3)))
    assert bias.at(19.0) == pytest.approx(bias_dps, abs=1e-6 if rests else 0.1)


def test_skill_groups_resemble_the_papers(series):
    paper_deg = [1.65, 1.01, 0.98, 0.60, 0.21]
    for skill, wanted_deg in zip(SKILLS, paper_deg, strict=True):
        impacts = [series(seed, skill, rate_hz=60)[1] for seed in range(25)]
        angles_deg = [2 * PISTOL.to_deg(np.hypot(each.x_mm, each.y_mm)) for each in impacts]
        assert np.mean(angles_deg) == pytest.approx(wanted_deg, rel=0.2)


@pytest.mark.parametrize(("name", "least"), [("a", 10), ("b", 9)])
def test_real_clicks_are_found_and_rackings_are_not(real_data, name, least):
    folder = real_data / "shot" / "dryfire"
    true_s = np.loadtxt(folder / f"{name}-fired.csv", skiprows=1)
    fired_s = [shot.fired_s for shot in api.shots(folder / f"{name}-plain.csv").shots]
    assert len(fired_s) >= least
    assert (abs(np.array(fired_s)[:, None] - true_s).min(axis=1) < 0.01).all()


def test_a_lone_spike_neither_hides_a_shot_nor_snatches_it(series):
    table, impacts = series(1, "sport", dry=True)
    calm = api.shots(table).shots
    for before_s in (0.06, 0.4):
        table.loc[((impacts["fired_s"] - before_s) * 250).round(), "gyro_x_dps"] += 570
    for name in ("fired_s", "trigger_deg", "hold_radius_deg"):
        assert [getattr(shot, name) for shot in api.shots(table).shots] == pytest.approx(
            [getattr(shot, name) for shot in calm], abs=0.02
        )
