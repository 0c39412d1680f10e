"""Where the data contradicts what a file or a user says, there is no confident answer."""

import numpy as np
import pandas as pd
import pytest

from quietmark import api
from quietmark.errors import Refusal
from quietmark.readers.motion.impacts import read_impacts
from quietmark.shot.disciplines import load_discipline

GYRO = ["gyro_x_dps", "gyro_y_dps", "gyro_z_dps"]


def shots(*files, models=None, **options):
    return api.analyse("shot", files, models or {}, options)


def column(answer, name):
    return [getattr(shot, name) for shot in answer.shots]


@pytest.mark.parametrize(
    ("scale", "noise_dps", "cause"),
    [(0, 0, "dead"), (0, 0.1, "dead"), (np.pi / 180, 0, "radians"), (57.3, 0, "not in the unit")],
)
@pytest.mark.parametrize("is_given", [True, False])
def test_a_gyroscope_that_gravity_contradicts(series, write, scale, noise_dps, cause, is_given):
    table, impacts = series()
    table[GYRO] = table[GYRO] * scale + np.random.default_rng(0).normal(
        0, noise_dps, (len(table), 3)
    )
    options = {"fired": write("fired.csv", impacts[["fired_s"]])} if is_given else {}
    with pytest.raises(Refusal, match=cause):
        shots(write("imu.csv", table), **options)


@pytest.mark.parametrize(
    ("scales", "cause"), [([1, 1, 0], "no yaw"), ([0, 0, 0], "froze"), ([0.017] * 3, "hand")]
)
def test_a_gyroscope_that_fails_for_one_shot(series, models, write, scales, cause):
    table, impacts = series(skill="sport")
    table.loc[(table.time_s - impacts.fired_s[2]).between(-2, 0), GYRO] *= scales
    fired = write("fired.csv", impacts[["fired_s"]])
    answer = shots(write("imu.csv", table, True), models=models, fired=fired, distance_m=10)
    for name in ("steadiness_percent", "expected_score", "trigger_error"):
        assert [value is None for value in column(answer, name)] == [0, 0, 1, 0, 0]
    assert answer.rows()[2]["feedback"] == "not judged"
    assert any(cause in remark for remark in answer.remarks())


def test_no_score_is_expected_above_the_best():
    assert load_discipline("pistol").mean_score(0.0) == 11
    assert load_discipline("air-rifle-10m").mean_score(0.0) == pytest.approx(10.9)


@pytest.mark.parametrize("seed", range(3))
def test_a_drifting_bias_is_no_widening_hold(series, write, seed):
    table, _ = series(seed, "sport", shots=60, rate_hz=100)
    steady = shots(write("imu.csv", table))
    table[GYRO] += 0.3 * (table[["time_s"]].to_numpy() / table.time_s.max())
    drifting = shots(write("imu.csv", table))
    assert drifting.series[0].hold_radius_trend.direction == "none"
    late = [np.mean(column(each, "hold_radius_deg")[-20:]) for each in (steady, drifting)]
    assert late[1] == pytest.approx(late[0], rel=0.03)


@pytest.mark.parametrize("late_s", [0.05, 0.3, -0.1])
@pytest.mark.parametrize("dry", [False, True])
def test_firing_times_are_moved_onto_their_shocks(series, write, late_s, dry):
    table, impacts = series(1, "beginner", shots=20, dry=dry)
    file = write("imu.csv", table)
    answer = shots(file, fired=write("fired.csv", impacts[["fired_s"]] + late_s))
    assert column(answer, "fired_s") == pytest.approx(list(impacts.fired_s), abs=0.005)
    assert column(answer, "trigger_error") == column(shots(file), "trigger_error")
    assert any("were moved" in remark for remark in answer.remarks())


def test_right_firing_times_stay_and_count_once(series, write):
    table, impacts = series()
    bouncing = {"fired_s": np.r_[impacts.fired_s, impacts.fired_s + 0.01]}
    answer = shots(write("imu.csv", table), fired=write("fired.csv", bouncing))
    assert column(answer, "fired_s") == list(impacts.fired_s)


def test_firing_times_on_another_clock(series, write):
    table, impacts = series()
    with pytest.raises(Refusal, match=r"2\.0 s before the shots"):
        shots(write("imu.csv", table), fired=write("fired.csv", impacts[["fired_s"]] - 2))


@pytest.mark.parametrize(
    ("impacts", "discipline", "fitting"),
    [
        ({"x_mm": [16.5, 3, 44], "y_mm": 0, "score": [8, 10, 5]}, "pistol", "air-pistol-10m"),
        ({"score": [10.4, 9.1, 10]}, "pistol", "air-pistol-10m or air-rifle-10m"),
        ({"x_mm": [1.2, 2, 0.5], "y_mm": 0, "score": [10.5, 10.2, 10.8]},
         "air-pistol-10m", "rifle"),
        ({"score": [11, 10, 9]}, "air-pistol-10m", "fit pistol"),
    ],
)  # fmt: skip
def test_scores_must_fit_the_discipline(series, write, impacts, discipline, fitting):
    file, targets = write("imu.csv", series(shots=3)[0]), write("targets.csv", impacts)
    with pytest.raises(Refusal, match=fitting):
        shots(file, targets=targets, discipline=discipline, distance_m=10)


def test_real_air_gun_targets_fit_their_own_rings_alone(series, write, real_data):
    file = write("imu.csv", series(shots=60, rate_hz=100)[0])
    exports = list((real_data / "formats/targetscan").glob("*.csv"))
    assert exports
    for targets in exports:
        own = "air-rifle-10m" if "Rifle" in targets.name else "air-pistol-10m"
        assert shots(file, targets=targets, discipline=own).series[0].mean_score == pytest.approx(
            read_impacts(targets).score.mean(), abs=0.005
        )
        with pytest.raises(Refusal, match=f"They fit {own}( or rifle-50m)?:"):
            shots(file, targets=targets, distance_m=10)


def test_a_score_that_a_jury_entered_counts(series, write):
    table, impacts = series()
    row = "7;9;1;5;{};0;18:00:{:05.2f};0;{};0;1;0;0;0;0;0;{};0;0;1;1;3;0;0;0;0;1;0\n"
    rows = [row.format(9.5, time_s, 12, 0) for time_s in impacts.fired_s]
    rows[2] = row.format(9.0, impacts.fired_s[2] + 4, 0, 1)
    (targets := write("sius.csv", {})).write_text("".join(rows))
    answer = shots(write("imu.csv", table), targets=targets, discipline="air-pistol-10m")
    assert (answer.series[0].mean_score, answer.series[0].group.impacts) == (9.4, 4)


def test_a_real_gun_on_the_move_refuses_nothing_and_has_no_hold(write, real_data):
    counts = pd.read_csv(real_data / "shot/blaster/raw.csv")
    table = {"time_s": counts.index / 1600}
    table |= {f"gyro_{x}_dps": counts[f"gyro_{x}"] / 16.4 for x in "xyz"}
    table |= {f"acc_{x}_g": counts[f"accel_{x}"] / 2048 for x in "xyz"}
    assert "No shot was found" in shots(write("imu.csv", table)).series[0].remarks[0]
    fired = real_data / "shot/blaster/fired.csv"
    swung = shots(write("imu.csv", table), fired=fired, distance_m=10)
    assert column(swung, "hold_radius_mm") == [None] * 21
    assert "21 of 21 shots are not judged. The gun was swinging" in swung.series[0].remarks[0]


def test_a_real_scatt_group_is_the_right_way_up(real_data, write):
    file = real_data / "shot/scatt/files/M55.scatt"
    answer = shots(file)
    assert answer.series[0].group.direction == "high left"
    assert "2.2 mm high left" in " ".join(answer.remarks())
    own = pd.DataFrame({"fired_s": s.fired_s} | s.impact.model_dump() for s in answer.shots)
    # As version 0.1 wrote them, and as another target might.
    for shift_mm, sign in ((0, 1), (0.1, -1)):
        targets = write("t.csv", own[["fired_s", "x_mm"]].assign(y_mm=shift_mm - own.y_mm))
        heights_mm = [shot.impact.y_mm for shot in shots(file, targets=targets).shots]
        assert heights_mm == pytest.approx(list(sign * own.y_mm + shift_mm), abs=0.002)


@pytest.mark.parametrize("candidate", ["impact", "impact-one-shot", "paper-forest"])
def test_no_model_can_tell_up_from_down(lab, series, write, candidate):
    """So one that was trained on mirrored traces is as good on upright ones."""
    models = lab.ship(candidate, f"mirror-{candidate}", sensors=["aim trace"])
    table, impacts = series(dry=True)
    trace = pd.DataFrame({"time_s": table.time_s})
    trace[["x_mm", "y_mm"]] = table[["gyro_z_dps", "gyro_x_dps"]].cumsum().to_numpy() * 0.7
    options = {"fired": write("f.csv", impacts[["fired_s"]]), "discipline": "pistol"}
    upright, mirrored = (
        shots(write("a.csv", trace * [1, 1, sign], True), models=models, distance_m=10, **options)
        for sign in (1, -1)
    )
    for name in ("p_good_before", "p_good_after", "expected_score"):
        assert None not in column(upright, name)
        assert column(upright, name) == column(mirrored, name)


def test_a_report_neither_changes_nor_follows_the_callers_plot_settings(series, write):
    import matplotlib

    answer = shots(write("imu.csv", series()[0]))
    plain = answer.report()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black"}):
        before = dict(dict.items(matplotlib.rcParams))
        assert answer.report() == plain
        assert dict(dict.items(matplotlib.rcParams)) == before
