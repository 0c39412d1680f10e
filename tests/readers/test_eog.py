import json

import edfio
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from quietmark.errors import Refusal
from quietmark.readers.eog.reader import read_eog
from quietmark.readers.inspect import inspect_file
from quietmark.readers.signals import Marker

RAMP = np.arange(400.0)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("heading", "step"),
    [("time_s", 0.005), ("Time (ms)", 5), ("timestamp [µs]", 5000), ("TIME", 0.005), ("t", 5)],
)
def test_time_in_any_unit(saved, heading, step):
    found = read_eog(saved(csv(**{heading: (200 + RAMP) * step}, h=RAMP, v=-RAMP)))
    assert (found.rate_hz, found.start_s, found.duration_s) == (200, 1, 2)
    assert found.channels == ("h", "v")
    np.testing.assert_array_equal(found.samples, np.column_stack([RAMP, -RAMP]))


@pytest.mark.parametrize("text", [csv(eog=RAMP), csv(time=RAMP, eog=RAMP)], ids=["none", "counter"])
def test_a_rate_is_never_guessed(saved, text):
    with pytest.raises(Refusal, match="--rate-hz"):
        read_eog(saved(text))
    assert read_eog(saved(text), rate_hz=256).rate_hz == 256


def test_a_given_rate_must_agree_with_the_file(saved):
    with pytest.raises(Refusal, match="200 Hz by its own account, not at the 250 Hz"):
        read_eog(saved(csv(time_s=RAMP / 200, eog=RAMP)), rate_hz=250)


def test_units_are_kept_and_named(saved):
    names = ["heog_uv", "vEOG (mV)", "EOG 3 [V]", "eog_v"]
    found = read_eog(saved(csv(time_s=RAMP / 200, **dict.fromkeys(names, RAMP))))
    assert found.units == ("uV", "mV", "V", None)
    assert (found.samples[-1] == 399).all()


def test_long_runs_of_nan_and_a_flat_channel(saved):
    holed = np.where((RAMP >= 10) & (RAMP < 350), np.nan, RAMP)
    path = saved(csv(time_s=RAMP / 200, heog=holed, veog=0 * RAMP))
    np.testing.assert_array_equal(read_eog(path).samples, np.column_stack([holed, 0 * RAMP]))
    described = inspect_file(path)
    assert (described["flat_channels"], described["missing_share"]) == (["veog"], 0.85)


def test_empty_cells_keep_their_place_without_a_time_column(saved):
    found = read_eog(saved("heog,veog\n1,1\nNaN,NaN\n3,3\n"), rate_hz=100)
    np.testing.assert_array_equal(found.samples[:, 0], [1, np.nan, 3])


def test_marker_columns_are_markers_and_not_channels(saved):
    words = np.where(RAMP == 390, "arrow", "")
    pulses = np.isin(RAMP, [100, 101, 300]).astype(int)
    found = read_eog(saved(csv(time_s=RAMP / 200, h=RAMP, release=pulses, event=words)))
    assert found.channels == ("h",)
    assert found.markers == (Marker(0.5, "release"), Marker(1.5, "release"), Marker(1.95, "arrow"))


@pytest.mark.parametrize(
    ("columns", "channels", "message"),
    [
        (["ecg", "ch2"], None, "No channel of table.csv is labelled EOG; it has ecg, ch2"),
        (["gyro_x_dps"], None, "is a motion sensor's recording, not an EOG recording"),
        (["x_px", "y_px"], None, "is an eye tracker's export"),
        (["EOG left", "EOG right"], ["eog"], "more than one channel 'eog'"),
        (["heog"], ["veog"], "no channel 'veog'. Choose among heog"),
        ([], None, "no column of samples"),
    ],
)
def test_refusals(saved, columns, channels, message):
    with pytest.raises(Refusal, match=message):
        read_eog(saved(csv(time_s=RAMP / 200, **dict.fromkeys(columns, RAMP))), channels=channels)


def test_a_table_of_releases_is_not_a_recording(saved):
    with pytest.raises(Refusal, match="is a table of labels"):
        read_eog(saved("release_s\n1.5\n9\n"), rate_hz=200)


def test_a_named_channel_is_read_from_any_table(saved):
    path = saved(csv(time_s=RAMP / 200, left=RAMP, acc_x=0, athlete="Ann"))
    assert read_eog(path, channels=["left"]).samples[-1].tolist() == [399]


@pytest.fixture
def edf(tmp_path):
    def signal(label, rate_hz, unit):
        ramp = np.arange(4 * rate_hz) / rate_hz
        return edfio.EdfSignal(ramp, rate_hz, label=label, physical_dimension=unit)

    signals = [signal("EOG h", 256, "uV"), signal("ECG", 512, "mV"), signal("EOG v", 64, "mV")]
    notes = [edfio.EdfAnnotation(1.25, None, "release")]
    edfio.Edf(signals, annotations=notes).write(tmp_path / "a.edf")
    return tmp_path / "a.edf"


def test_channels_of_unequal_rate_and_unit_share_the_fastest_grid(edf):
    found = read_eog(edf)
    assert (found.rate_hz, found.channels, found.units) == (256, ("EOG h", "EOG v"), ("uV", "mV"))
    assert found.markers == (Marker(1.25, "release"),)
    np.testing.assert_allclose(found.samples[:1020].T, [np.arange(1020) / 256] * 2, atol=1e-3)


def test_an_edf_that_was_cut_short(edf, saved):
    with pytest.raises(Refusal, match="cut short"):
        read_eog(saved(edf.read_bytes()[:-100], "cut.edf"))


def test_matlab_vectors(tmp_path):
    savemat(tmp_path / "a.mat", {"fs": 250, "EOGh": RAMP, "other": RAMP})
    found = read_eog(tmp_path / "a.mat")
    assert (found.rate_hz, found.channels, found.samples[-1, 0]) == (250, ("EOGh",), 399)


def test_opensignals_counts_lost_samples_across_the_counters_wrap(saved):
    device = {"sampling rate": 100, "label": ["A1"], "sensor": ["EOG"]}
    header = json.dumps({"20:16": device | {"column": ["nSeq", "I1", "A1"]}})
    rows = "".join(f"{n % 16}\t{int(n == 30)}\t{n}\t\n" for n in range(40) if n not in (15, 16))
    text = f"# OpenSignals Text File Format\n# {header}\n# EndOfHeader\n{rows}"
    found = read_eog(saved(text, "a.txt"))
    np.testing.assert_array_equal(found.samples[13:19, 0], [13, 14, np.nan, np.nan, 17, 18])
    assert (found.units, found.markers) == ((None,), (Marker(0.3, "I1"),))


def test_hladek_gives_the_eog_column_alone_on_its_own_clock(real_data):
    path = real_data / "eog/hladek2018/EOG_S1.txt"
    found, table = read_eog(path), pd.read_csv(path)
    assert (found.channels, found.rate_hz) == (("EOG",), 83.34)
    np.testing.assert_array_equal(found.samples[:, 0], table["EOG"])
    grid_s = found.start_s + np.arange(len(table)) / found.rate_hz
    np.testing.assert_allclose(grid_s, table["TIME"], atol=1e-4)


@pytest.mark.parametrize("name", ["roshnieogh", "roshnieoghv"])
def test_biopac_and_its_matlab_export_agree(formats, name):
    acq, mat = (read_eog(formats / "biopac_eog" / f"{name}.{end}") for end in ("acq", "mat"))
    assert (
        (acq.rate_hz, acq.units, acq.markers)
        == (mat.rate_hz, mat.units, ())
        == (10_000, ("mV",), ())
    )
    np.testing.assert_allclose(acq.samples, mat.samples, atol=1e-9)


def test_acq_channels_of_unequal_rate_and_markers_in_two_versions(formats):
    old, new = (
        read_eog(formats / "biopac_bioread" / f"physio-{version}-c.acq", channels=["EKG", "RESP"])
        for version in ("3.8.1", "5.0.1")
    )
    assert (new.rate_hz, new.samples.shape, new.units) == (1000, (61_893, 2), ("mV", "V"))
    slow = read_eog(formats / "biopac_bioread/physio-5.0.1-c.acq", channels=["RESP"])
    np.testing.assert_array_equal(new.samples[::256, 1], [*slow.samples[:, 0], np.nan])
    assert new.markers[0] == Marker(4.309, "Breathe In")
    assert new.markers == old.markers


def test_xdf_keeps_its_pause_and_its_markers(formats):
    found = read_eog(formats / "xdf/clock_resets.xdf", channels=["EEG 1"])
    assert np.isfinite(found.samples).sum() == pytest.approx(27_815, rel=0.01)
    assert len(found.markers) == 175
    assert found.start_s < found.markers[0].time_s < found.start_s + 3


def test_bdf_gives_its_eog_channels_in_microvolts(formats):
    found = read_eog(formats / "edf_bdf/test.bdf")
    assert (found.channels, found.units) == (("REOG", "LEOG", "IEOG"), ("uV",) * 3)
    assert [marker.label for marker in found.markers] == ["Status 128"]
