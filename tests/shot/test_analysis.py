import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from quietmark import api
from quietmark.errors import Refusal
from quietmark.shot.disciplines import load_discipline
from quietmark.shot.measuring import features
from quietmark.shot.measuring.cutting import cut_shots
from quietmark.shot.measuring.motion import imu_motion

MOTION = ["gyro_x_dps", "gyro_y_dps", "gyro_z_dps", "acc_x_g", "acc_y_g", "acc_z_g"]


def shots(*files, models=None, **options):
    return api.analyse("shot", files, models or {}, options)


def column(answer, name):
    return [getattr(shot, name) for shot in answer.shots]


def circle(rate_hz=100, radius_mm=2.0):
    """An aim that goes round once a second."""
    time_s = np.arange(round(8 * rate_hz)) / rate_hz
    x_mm, y_mm = radius_mm * np.cos(2 * np.pi * time_s), radius_mm * np.sin(2 * np.pi * time_s)
    return pd.DataFrame({"time_s": time_s, "x_mm": x_mm, "y_mm": y_mm})


def test_the_papers_features_are_those_of_samples_500_to_700():
    rng = np.random.default_rng(0)
    gyro_dps, acc_g = rng.normal(0, 20, (2, 1000, 3))  # too wild to give a bias
    motion = imu_motion(np.arange(1000) / 250, gyro_dps, acc_g, np.eye(3))
    (cut,) = cut_shots(motion, np.array([3.0]), load_discipline("pistol"), with_ticks=False)
    beta = gyro_dps.cumsum(axis=0)[500:700] / 250
    wanted = [gyro_dps[500:700].std(0), beta.std(0), acc_g[500:700].std(0), np.ptp(beta, axis=0)]
    assert cut.before[features.PAPER] == pytest.approx(np.concatenate(wanted))


@pytest.mark.parametrize("rate_hz", [60, 100, 256])
def test_measurements_of_a_circle(write, rate_hz):
    fired = write("fired.csv", {"fired_s": [5.0]})
    (shot,) = shots(
        write("aim.csv", circle(rate_hz)), fired=fired, discipline="air-rifle-10m"
    ).shots
    to_mm = load_discipline("air-rifle-10m").to_mm
    assert to_mm(shot.hold_radius_deg) == pytest.approx(2, rel=0.01)
    assert to_mm(shot.trace_length_deg) == pytest.approx(4 * np.pi, rel=0.01)
    assert to_mm(shot.release_speed_dps) == pytest.approx(4 * np.pi, rel=0.01)
    assert to_mm(shot.release_shift_deg) == pytest.approx(8**0.5, rel=0.01)
    assert (shot.steadiness_percent, shot.trigger_error) == (100, False)


@pytest.mark.parametrize(
    ("sample", "axis", "turn_deg", "is_error"),
    [(730, "x", 0.6, True), (730, "z", -0.6, True), (730, "x", 0.4, False), (730, "y", 2, False),
     (720, "x", 2, False), (721, "x", 0.6, True), (745, "x", 0.6, True), (746, "x", 2, False)],
)  # fmt: skip
def test_the_trigger_rule_reads_samples_720_to_745(write, sample, axis, turn_deg, is_error):
    table = pd.DataFrame(0.0, range(1000), MOTION).assign(time_s=np.arange(1000) / 250, acc_z_g=1)
    table.loc[sample, f"gyro_{axis}_dps"] = turn_deg * 250
    answer = shots(write("imu.csv", table), fired=write("fired.csv", {"fired_s": [3.0]}))
    assert column(answer, "trigger_error") == [is_error]


def test_a_simulated_series_gets_all_feedback(series, models, write):
    table, impacts = series(5)
    targets = write("impacts.csv", impacts.drop(index=1))
    answer = shots(write("imu.csv", table, True), models=models, targets=targets, distance_m=10)
    assert [each and each.x_mm for each in column(answer, "impact")] == [
        None if row == 1 else x_mm for row, x_mm in impacts["x_mm"].items()
    ]
    for shot in answer.shots:
        assert 0 < shot.p_good_before < 1 and 0 < shot.p_good_after < 1 and shot.recoil
        assert shot.score_interval[0] <= shot.expected_score <= shot.score_interval[1]
    assert json.loads(answer.model_dump_json())["series"][0]["group"]["impacts"] == 4
    assert len(answer.rows()) == 5
    assert answer.report().count("<img") == 1


def test_impacts_that_cannot_be_paired_still_make_a_group(series, write):
    table, impacts = series(5)
    targets = write("impacts.csv", impacts[["x_mm", "y_mm"]][1:])
    answer = shots(write("imu.csv", table), targets=targets, distance_m=10)
    assert column(answer, "impact") == [None] * 5
    assert answer.series[0].group.impacts == 4
    assert any("No impact is paired" in remark for remark in answer.remarks())


@pytest.mark.parametrize(
    ("simulated", "rate_hz", "discipline", "why"),
    [
        (False, 250, "pistol", "is a demo"),
        (True, 60, "pistol", "needs at least 90 Hz"),
        (True, 250, "air-pistol-10m", "is for pistol"),
    ],
)
def test_outside_its_domain_a_model_declines_and_the_rules_remain(
    series, models, write, simulated, rate_hz, discipline, why
):
    path = write("imu.csv", series(rate_hz=rate_hz)[0], simulated)
    answer = shots(path, models=models, discipline=discipline)
    assert answer.model is None and len(answer.shots) == 5
    for shot in answer.shots:
        assert shot.p_good_before is None and why in shot.reason
        assert shot.trigger_error is not None and shot.hold_radius_deg > 0


def test_an_imu_model_declines_an_aim_trace(models, write):
    options = {"fired": write("f.csv", {"fired_s": [5]}), "discipline": "pistol", "distance_m": 10}
    answer = shots(write("aim.csv", circle(), True), models=models, **options)
    assert "no aim trace" in answer.shots[0].reason


def test_shifting_a_trace_changes_no_prediction(lab, write):
    models = lab.ship("impact", "optical", data="real", sensors=["aim trace"])
    trace = circle(radius_mm=20)
    options = {"fired": write("f.csv", {"fired_s": [3, 7]}), "discipline": "pistol"}
    here, there = (
        shots(write("aim.csv", each), models=models, distance_m=10, **options)
        for each in (trace, trace + np.array([0, 700, -300]))
    )
    assert here.shots[0].p_good_after is not None
    assert here.shots == there.shots


@pytest.mark.parametrize("seed", [0, 4], ids=["with a rest", "without"])
@pytest.mark.parametrize(
    ("from_s", "kept", "changed"),
    [(-0.2, "p_good_before", "p_good_after"), (-0.004, "p_good_after", "follow_through_deg")],
)
def test_later_motion_changes_no_prediction(series, models, write, seed, from_s, kept, changed):
    table, impacts = series(seed, "professional", dry=True)
    fired_s = (impacts["fired_s"].to_numpy() * 250).round() / 250
    since_s = table["time_s"].to_numpy()[:, None] - fired_s
    spoilt = table.copy()
    spoilt.loc[((since_s > from_s - 1e-6) & (since_s < 0.4)).any(axis=1), MOTION] += 2
    fired = write("fired.csv", {"fired_s": fired_s})
    first, second = (
        shots(write("imu.csv", each, True), models=models, fired=fired) for each in (table, spoilt)
    )
    assert column(first, kept) == column(second, kept)
    assert column(first, changed) != column(second, changed)


def test_bias_and_mounting_change_no_feedback(series, models, write):
    table = series(1)[0]
    turned = table.copy()
    for x, y, z in (MOTION[:3], MOTION[3:]):  # the barrel along -x, and +y up
        turned[x], turned[y], turned[z] = -table[y], table[z], -table[x]
    turned[MOTION[:3]] += [1.5, -2, 0.7]
    plain = shots(write("plain.csv", table, True), models=models)
    other = shots(write("turned.csv", turned, True), models=models, mounting="-x+y")
    for name in ("fired_s", "p_good_before", "p_good_after", "trigger_deg", "movement_deg"):
        assert column(other, name) == pytest.approx(column(plain, name), abs=1e-4)
    with pytest.raises(Refusal, match=r"\+y axis points up"):
        shots(write("turned.csv", turned))


@pytest.mark.parametrize(("turns", "barrel"), [(1, "-x"), (2, "-y"), (3, r"\+x")])
def test_recoil_shows_a_wrong_barrel_axis(series, write, turns, barrel):
    table = series(1)[0]
    for x, y in (MOTION[:2], MOTION[3:5]) * turns:
        table[x], table[y] = -table[y], table[x].copy()
    with pytest.raises(Refusal, match=rf"{barrel}\+z fits"):
        shots(write("imu.csv", table))
    assert len(shots(write("imu.csv", table), mounting=barrel[-2:] + "+z").shots) == 5


def test_a_dropout_before_a_shot_is_a_reason_not_a_number(series, models, write):
    table, impacts = series(2)
    table.loc[(table["time_s"] - impacts["fired_s"][2]).between(-0.6, -0.1), MOTION] = np.nan
    fired = write("fired.csv", impacts[["fired_s"]])
    answer = shots(write("imu.csv", table, True), models=models, fired=fired)
    assert [p is None for p in column(answer, "p_good_after")] == [0, 0, 1, 0, 0]
    assert "too little" in answer.shots[2].reason
    assert "<img" in answer.report()


def test_a_flat_recording_has_no_shots(write):
    table = pd.DataFrame(0.0, range(500), MOTION).assign(time_s=np.arange(500) / 100)
    answer = shots(write("imu.csv", table))
    assert (answer.shots, answer.rows()) == ([], [])
    assert "No shot was found" in answer.report()


@pytest.mark.parametrize(
    ("options", "tables", "why"),
    [
        ({}, {"fired": {"fired_s": [5]}}, "Give --discipline"),
        ({"discipline": "bow"}, {}, "no discipline 'bow'"),
        ({"discipline": "pistol"}, {}, "Give --distance-m"),
        ({"discipline": "air-rifle-10m", "distance_m": 50}, {}, "shot at 10 m"),
        ({"discipline": "air-rifle-10m"}, {}, "Give --fired"),
        ({"discipline": "air-rifle-10m"}, {"fired": {"fired_s": [5000]}}, "own clock"),
        (
            {"discipline": "air-rifle-10m"},
            {"targets": {"fired_s": [5], "x_mm": [7], "y_mm": [0], "score": [10.1]}},
            "do not fit their places",
        ),
    ],
)
def test_refusals(write, options, tables, why):
    files = {name: write(f"{name}.csv", table) for name, table in tables.items()}
    with pytest.raises(Refusal, match=why):
        shots(write("aim.csv", circle()), **options, **files)


def test_a_scatt_file_gives_the_published_scores(real_data):
    folder = real_data / "shot" / "scatt"
    wanted = pd.read_csv(folder / "shots.csv").query("session == 'M01'")
    answer = shots(folder / "files" / "M01.scatt")
    assert [shot.impact.score for shot in answer.shots] == wanted["score"].tolist()
    assert answer.series[0].shots == answer.series[0].group.impacts == wanted["is_match"].sum()


def test_analysis_loads_no_heavy_library():
    code = "import sys, quietmark.shot.analysis, quietmark.shot.live; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"sklearn", "onnx", "hyperopt", "matplotlib"} & set(loaded.stdout.split())
