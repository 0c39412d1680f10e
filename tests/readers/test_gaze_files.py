import numpy as np
import pandas as pd
import pytest

from quietmark.errors import Refusal
from quietmark.readers.gaze.reader import read_gaze
from quietmark.readers.gaze.recording import Showing
from quietmark.readers.signals import Marker

TIME_S = 2 + np.arange(240) / 60
X_PX = 500.5 + np.arange(240)


@pytest.mark.parametrize("decimal", [".", ","])
@pytest.mark.parametrize(
    ("time_unit", "per_second", "pixels"),
    [("", 1e3, ""), ("", 1e6, ""), (" [ms]", 1e3, " [DACS px]"), (" [μs]", 1e6, " [DACS px]")],
)
def test_tobii_with_and_without_units_in_ms_or_us(saved, time_unit, per_second, pixels, decimal):
    time = f"Recording timestamp{time_unit}"
    samples = {
        time: (TIME_S * per_second).round().astype(int),
        "Sensor": "Eye Tracker",
        f"Gaze point X{pixels}": np.where(TIME_S < 2.5, np.nan, X_PX),
        f"Gaze point Y{pixels}": 300,
        "Eye movement type": np.where((TIME_S >= 3) & (TIME_S < 4), "Fixation", "Saccade"),
        "AOI hit [jump - Face]": np.where(TIME_S >= 5, 1, -1),
    }
    others = [
        {time: round(2.51 * per_second), "Event": "VideoStimulusStart", "Event value": "jump"},
        {time: round(3.51 * per_second), "Sensor": "Mouse"},
    ]
    rows = pd.concat([pd.DataFrame(samples), pd.DataFrame(others)]).sort_values(time)
    found = read_gaze(saved(rows.to_csv(sep="\t", decimal=decimal, index=False), "a.tsv"))
    assert found.rate_hz == 60
    np.testing.assert_allclose(found.time_s, TIME_S, atol=1e-4)
    np.testing.assert_array_equal(found.xy_px[30:, 0], X_PX[30:])
    assert np.isnan(found.xy_px[:30]).all()
    assert np.isfinite(found.fixation).sum() == found.areas["jump - Face"].sum() == 60
    assert found.showings == (Showing("jump", 2.51, None),)


def test_zeros_for_a_lost_eye_are_missing(saved):
    found = read_gaze(saved("time_s,x_px,y_px\n0,5,6\n0.02,0,0\n0.04,0,7\n0.06,,\n"))
    assert np.isnan(found.xy_px[:, 0]).tolist() == [False, True, False, True]


def test_pupil_core_counts_from_the_bottom_and_doubts_low_confidence(saved):
    header = "world_timestamp,world_index,gaze_timestamp,x_norm,y_norm,on_surf,confidence\n"
    rows = "9,0,9.00,0.2,0.9,True,0.99\n9,0,9.01,0.2,0.9,True,0.3\n9,0,9.02,0.2,0.9,True,1\n"
    path = saved(header + rows, "export/surfaces/gaze_positions_on_surface_screen.csv")
    found = read_gaze(path.parents[1])
    assert (found.space, found.rate_hz) == ("surface", 100)
    np.testing.assert_allclose(found.xy_px, [[0.2, 0.1], [np.nan, np.nan], [0.2, 0.1]])


def test_a_pupil_cloud_folder_brings_its_events(saved):
    names = ",".join(f"gaze position on surface {axis} [normalized]" for axis in "xy")
    rows = "".join(f"{1_685_088_813_000_000_000 + n * 5_000_000},0.5,0.25\n" for n in range(400))
    saved(f"timestamp [ns],{names}\n{rows}", "export/gaze.csv")
    events = saved("timestamp [ns],name\n1685088813500000000,jump 1\n", "export/events.csv")
    found = read_gaze(events.parent)
    assert (found.space, found.rate_hz) == ("surface", 200)
    assert found.markers == (Marker(pytest.approx(0.5, abs=1e-6), "jump 1"),)


def test_several_recordings_in_one_export_are_not_mixed(saved):
    text = (
        "Recording timestamp\tRecording name\tGaze point X\tGaze point Y\n0\tA\t1\t1\n17\tB\t1\t1\n"
    )
    with pytest.raises(Refusal, match=r"several recordings \(A, B\)"):
        read_gaze(saved(text))


def test_real_tobii_says_where_its_stimulus_sat(formats):
    found = read_gaze(formats / "tobii_prolab/Literacy-Demo Recording2.tsv")
    assert len(found.time_s) == 4141
    assert found.showings == (Showing("Question-pic", 51.26, (758, 296, 404, 488)),)


def test_real_pupil_has_the_fixations_of_its_own_list(formats):
    found = read_gaze(formats / "pupil_invisible")
    listed = pd.read_csv(formats / "pupil_invisible/fixations.csv")
    durations_ms = pd.Series(found.time_s).groupby(found.fixation).agg(np.ptp) * 1000
    # The samples stop within the last fixation.
    np.testing.assert_allclose(durations_ms[:-1], listed["duration [ms]"][:-1], atol=10)
