import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from quietmark.errors import Refusal
from quietmark.readers.motion.impacts import read_impacts
from quietmark.readers.motion.reader import read_motion, read_motion_files

TIME_S = np.arange(300) / 100
GYRO_DPS = np.column_stack([TIME_S, 2 * TIME_S, -TIME_S])
ACC_G = np.column_stack([TIME_S / 100, 0 * TIME_S, 1 + 0 * TIME_S])
GYRO_RAD_S, ACC_MS2 = np.radians(GYRO_DPS), ACC_G * 9.80665


def csv(time, *triads):
    """`time` is a heading and its values; a triad is a heading with {} for the axis, and values."""
    columns = {time[0]: time[1]}
    for heading, values in triads:
        columns |= {heading.format(axis): values[:, "xyz".index(axis)] for axis in "zyx"}
    return pd.DataFrame(columns).to_csv(index=False)


def assert_true_motion(found):
    assert found.rate_hz == pytest.approx(100)
    np.testing.assert_allclose(found.time_s, TIME_S, atol=1e-6)
    np.testing.assert_allclose(found.gyro_dps, GYRO_DPS, atol=1e-9)
    np.testing.assert_allclose(found.acc_g, ACC_G, atol=2e-4)


SECONDS, ELAPSED = ("Time (s)", TIME_S), ("seconds_elapsed", TIME_S)
EPOCH_MS = 1_547_219_408_000 + np.arange(300) * 10
WRAPPING_US = (2**32 - 1_000_000 + np.arange(300) * 10_000) % 2**32
DEVICES = {
    "plain": {"a.csv": csv(("time_s", TIME_S), ("gyro_{}_dps", GYRO_DPS), ("acc_{}_g", ACC_G))},
    "si-units": {"a.csv": csv(SECONDS, ("gyro_{}_rad_s", GYRO_RAD_S), ("acc_{}_ms2", ACC_MS2))},
    "gravity-shows-the-unit": {
        "a.csv": csv(SECONDS, ("Gyro {} (°/s)", GYRO_DPS), ("Acc{}", ACC_MS2))
    },
    "x-io": {
        "a.csv": csv(
            ("Timestamp (us)", TIME_S * 1e6),
            ("Gyroscope {} (deg/s)", GYRO_DPS),
            ("Accelerometer {} (g)", ACC_G),
            ("Magnetometer {} (uT)", ACC_MS2),
        )
    },
    "dot-with-a-wrapping-clock": {
        "a.csv": "sep=,\nOutputRate:,60Hz\n\n"
        + csv(("SampleTimeFine", WRAPPING_US), ("Acc_{}", ACC_MS2), ("Gyr_{}", GYRO_DPS))
    },
    "phyphox-android": {
        "Gyroscope.csv": csv(SECONDS, ("Gyroscope {} (rad/s)", GYRO_RAD_S)),
        "Accelerometer.csv": csv(SECONDS, ("Acceleration {} (m/s^2)", ACC_MS2)),
        "Linear Acceleration.csv": csv(SECONDS, ("Linear Acceleration {} (m/s^2)", 0 * ACC_G)),
    },
    "sensor-logger-android": {
        "Gyroscope.csv": csv(ELAPSED, ("{}", GYRO_RAD_S)),
        "Accelerometer.csv": csv(ELAPSED, ("{}", 0 * ACC_G)),
        "TotalAcceleration.csv": csv(ELAPSED, ("{}", ACC_MS2)),
    },
    "sensor-logger-iphone": {
        "GyroscopeUncalibrated.csv": csv(ELAPSED, ("{}", GYRO_RAD_S)),
        "AccelerometerUncalibrated.csv": csv(ELAPSED, ("{}", -ACC_G)),
    },
    "metawear-at-two-rates": {
        "a_Gyroscope_100.000Hz.csv": csv(("epoch (ms)", EPOCH_MS), ("{}-axis (deg/s)", GYRO_DPS)),
        "a_Accelerometer_50.000Hz.csv": csv(
            ("epoch (ms)", EPOCH_MS[1::2]), ("{}-axis (g)", ACC_G[1::2])
        ),
    },
}


@pytest.mark.parametrize("given_as", ["files", "folder", "zip"])
@pytest.mark.parametrize("files", DEVICES.values(), ids=DEVICES)
def test_every_device_gives_the_same_motion(saved, tmp_path, files, given_as):
    paths = [saved(text, f"export/{name}") for name, text in files.items()]
    if given_as == "folder":
        paths = [tmp_path / "export"]
    if given_as == "zip":
        paths = [shutil.make_archive(tmp_path / "export", "zip", tmp_path / "export")]
    (found,) = read_motion(paths)
    assert_true_motion(found)


@pytest.mark.parametrize(("standardised", "sign"), [("false", -1), ("true", 1)])
def test_an_iphones_gravity_is_added_back_with_the_sign_in_its_metadata(saved, standardised, sign):
    gravity = np.tile([0, 0, 9.80665], (300, 1))
    paths = [
        saved(csv(ELAPSED, ("{}", GYRO_RAD_S)), "Gyroscope.csv"),
        saved(csv(ELAPSED, ("{}", sign * (ACC_MS2 - gravity))), "Accelerometer.csv"),
        saved(csv(ELAPSED, ("{}", sign * gravity)), "Gravity.csv"),
    ]
    with pytest.raises(Refusal, match=r"Metadata\.csv"):
        read_motion(paths)
    saved(f"version,platform,standardisation\n3,ios,{standardised}\n", "Metadata.csv")
    assert_true_motion(*read_motion([paths[0].parent]))


def test_pairs_of_several_sessions_are_not_crossed(saved):
    paths = [
        saved(text, name.replace("a_", session))
        for name, text in DEVICES["metawear-at-two-rates"].items()
        for session in ("monday_", "friday_")
    ]
    found = read_motion_files(paths)
    assert [motion.paths for motion in found] == [(paths[0], paths[2]), (paths[1], paths[3])]


def test_rows_with_empty_cells_become_a_gap(saved):
    holed = np.where((TIME_S >= 1)[:, None] & (TIME_S < 2)[:, None], np.nan, GYRO_DPS)
    (found,) = read_motion([saved(csv(SECONDS, ("gyro_{}_dps", holed), ("acc_{}_g", ACC_G)))])
    assert (found.rate_hz, len(found.time_s), found.time_s[100]) == (100, 200, 2)


def test_an_aim_trace_keeps_its_gaps(saved):
    time_s = np.r_[0:500, 6000:6500] / 100
    text = pd.DataFrame({"time_s": time_s, "x_mm": time_s, "y_mm": -1, "shot": 1}).to_csv(
        index=False
    )
    (found,) = read_motion([saved(text)])
    assert found.rate_hz == 100
    np.testing.assert_array_equal(found.time_s, time_s)
    np.testing.assert_array_equal(found.xy_mm[:, 0], time_s)


@pytest.mark.parametrize(
    ("triads", "message"),
    [
        ([("gyro_{}", GYRO_DPS), ("acc_{}_g", ACC_G)], "degrees or radians"),
        ([("gyro_{}_dps", GYRO_DPS), ("acc_{}_g", ACC_MS2)], "typically 9.81"),
        ([("gyro_{}_dps", GYRO_DPS)], "no accelerometer"),
        ([("acc_{}_g", ACC_G)], "no gyroscope"),
        ([("gyro_{}_dps", GYRO_DPS), ("linear_acc_{}_g", ACC_G)], "gravity taken out"),
        ([("eog_{}", ACC_G)], "is an EOG recording"),
    ],
)
def test_refusals(saved, triads, message):
    with pytest.raises(Refusal, match=message):
        read_motion([saved(csv(SECONDS, *triads))])


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("Gyroscope.csv", "a")
        archive.filelist[0].file_size = 900_000_000
    with pytest.raises(Refusal, match="unpacked, holds 900 MB"):
        read_motion([tmp_path / "a.zip"])


def test_the_newer_scatt_format_is_refused_by_name(saved):
    with pytest.raises(Refusal, match="newer format"):
        read_motion([saved(b"\x01\x02\x03" * 99, "a.scatt")])


@pytest.mark.parametrize(
    ("session", "discipline"), [("M01", "air-rifle-10m"), ("M55", "air-pistol-10m")]
)
def test_scatt_files_give_the_published_traces(real_data, session, discipline):
    folder = real_data / "shot/scatt"
    (found,) = read_motion([folder / "files" / f"{session}.scatt"])
    shots = pd.read_csv(folder / "shots.csv").query("session == @session")
    xy_mm = np.load(folder / "traces.npz")["xy"] * [1, -1] / 100  # the set's y grows downwards
    traces = [xy_mm[s.start : s.start + s.n_samples] for s in shots.itertuples()]
    assert (found.discipline, found.rate_hz) == (discipline, 100)
    np.testing.assert_allclose(found.xy_mm, np.concatenate(traces))
    fired = shots["start"] - shots["start"].iloc[0] + shots["shot_index"]
    np.testing.assert_array_equal(found.fired_s, found.time_s[fired])
    impacts_mm = shots[["impact_x_mm", "impact_y_mm"]] * [1, -1]
    np.testing.assert_allclose(found.impacts_mm, impacts_mm, atol=1e-3)
    np.testing.assert_array_equal(found.is_match, shots["is_match"])


@pytest.mark.parametrize(
    ("folder", "first_gyro_dps"),
    [
        ("phyphox_mit", np.degrees([0.1314016283, 0.1265425533, 0.07930336893])),
        ("phyphox_rest", np.degrees([6.199949421e-4, 1.690172357e-3, 9.866312612e-4])),
        ("sensor_logger", np.degrees([0.06213927, -0.16851604, 0.00074915])),
        ("movella_dot", [2.072689, -1.641915, -0.745944]),
        ("metawear", [0.122, -5.488, -3.841]),
        ("xio_ngimu", [-0.1428319, -0.7708032, -0.2320606]),
    ],
)
def test_real_sensors_are_in_degrees_a_second_and_g(formats, folder, first_gyro_dps):
    (found,) = read_motion(sorted((formats / folder).glob("*.csv")))
    np.testing.assert_allclose(found.gyro_dps[0], first_gyro_dps, rtol=1e-5)
    assert np.median(np.linalg.norm(found.acc_g, axis=1)) == pytest.approx(1, abs=0.1)
    assert (np.diff(found.time_s) > 0).all()


@pytest.mark.parametrize("times", [("12", "47"), ("18:00:12", "18:00:47")])
def test_impacts_with_their_times_are_not_a_trace(saved, times):
    found = read_impacts(saved("time,x_mm,y_mm\n{},1,2\n{},3,4\n".format(*times)))
    assert found["x_mm"].tolist() == [1, 3]


def test_impacts_as_score_cards_write_them(saved):
    found = read_impacts(saved("Shot;Score;x (mm);y (mm)\n1;10*;1,5;-2\n2;X;;\n4;M;;\n5;9,7;0;3\n"))
    assert found["score"].tolist() == [10, 10, 0, 9.7]
    assert found["shot"].tolist() == [1, 2, 4, 5]
    np.testing.assert_array_equal(found["x_mm"], [1.5, np.nan, np.nan, 0])
    assert found["fired_s"].isna().all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score\n9\n10\n19\n", "row 4: the score '19'"),
        ("x,y,score\n1,2,9\n", "in no unit"),
        ("x_mm,score\n1,9\n", "holds no impacts"),
        ("x_mm,y_mm\n", "no shots"),
        ("time_s,x_mm,y_mm\n" + "".join(f"{t},1,2\n" for t in TIME_S), "is an aim trace"),
    ],
    ids=["total", "no-unit", "one-axis", "no-rows", "trace"],
)
def test_impact_refusals(saved, text, message):
    with pytest.raises(Refusal, match=message):
        read_impacts(saved(text))


@pytest.mark.parametrize("above", ["", "\ufeff", "Club night\n\n"])
def test_sius_across_midnight_however_it_was_saved(saved, above):
    rows = [
        f'"7";9;1;3;9,5;1100;{clock};0;-1,5;2,25;1;1;0;0' + ";0" * 14
        for clock in ("23:59:50,5", "00:00:10")
    ]
    found = read_impacts(saved(above + "\r\n".join(rows)))
    assert found["clock_s"].tolist() == [86_390.5, 86_410]
    assert found.loc[1, ["x_mm", "score", "shooter"]].tolist() == [-1.5, 9.5, "7"]


def test_sius_leaves_out_demonstration_shots(formats):
    found = read_impacts(formats / "sius/20220913.csv")
    assert len(found) == 616
    first = found.iloc[0]
    assert (first.shooter, first.score, first.x_mm, first.is_match) == (
        "1002",
        5.2,
        138.66761,
        False,
    )
    assert first.clock_s == pytest.approx(18 * 3600 + 43 * 60 + 59.6)


def test_targetscan(formats):
    found = read_impacts(formats / "targetscan/TargetScan Data 562.csv")
    assert found.loc[0, ["x_mm", "y_mm", "score", "shot"]].tolist() == [1.2, -0.61, 10, 1]
