import contextlib
import json
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietmark.errors import Refusal
from quietmark.readers.eog.reader import read_eog
from quietmark.readers.gaze.reader import read_gaze
from quietmark.readers.inspect import inspect_file
from quietmark.readers.motion.impacts import read_impacts
from quietmark.readers.motion.reader import read_motion

# Kind, rate and number of channels, or the cause of the refusal.
REAL_FILES = {
    "biopac_bioread/iso_8859_1.acq": ("signals", 125, 4),
    "biopac_bioread/physio-*.acq": ("signals", 2000, 4),
    "biopac_bioread/r42_test.acq": ("signals", 1000, 4),
    "biopac_eog/roshni*": ("eog", 10_000, 1),
    "brainvision/test.*": ("signals", 1000, 32),
    "edf_bdf/test.bdf": ("eog", 2048, 73),
    "edf_bdf/test.edf": ("signals", 512, 139),
    "metawear/*Accelerometer*": ("imu", 12.5, 3),
    "metawear/*Gyroscope*": ("imu", 25, 3),
    "movella_dot/*.csv": ("imu", 60, 6),
    "openbci/*.txt": ("signals", 250, 11),
    "opensignals_eog/*.txt": ("eog", 500, 8),
    "phyphox_mit/*.csv": ("imu", 100.7, 3),
    "phyphox_rest": ("imu", 99.9, 6),
    "pupil_invisible/gaze.csv": ("gaze", 200, 2),
    "pupil_invisible/[bf]*.csv": "list of fixations or blinks",
    "sensor_logger/*.csv": ("imu", 99.8, 3),
    "sius/*.csv": ("impacts", None, 7),
    "targetscan/*.csv": ("impacts", None, 4),
    "tobii_prolab/*.tsv": ("gaze", 60, 2),
    "tobii_prolab_aoi/*Export.tsv": ("gaze", 60, 2),
    "tobii_prolab_aoi/*etrics*.tsv": "Tobii metrics export",
    "xdf/clock_resets.xdf": ("signals", 93, 8),  # it claims 100 Hz
    "xdf/empty_streams.xdf": ("signals", 1, 1),
    "xdf/minimal.xdf": ("signals", 10, 3),
    "xio_ngimu/*.csv": ("imu", 398.3, 6),
    "xsens_dot_no_gyro/*.csv": "no gyroscope",
    "../shot/scatt/files/*": ("aim", 100, 2),
}
READERS = (inspect_file, read_eog, read_gaze, read_impacts, lambda path: read_motion([path]))


@pytest.mark.parametrize(("pattern", "expected"), REAL_FILES.items(), ids=REAL_FILES)
def test_every_real_file_is_read_or_refused_with_its_cause(formats, pattern, expected):
    paths = list(formats.glob(pattern))
    assert paths
    for path in paths:
        if isinstance(expected, str):
            with pytest.raises(Refusal, match=expected):
                inspect_file(path)
            continue
        found = json.loads(json.dumps(inspect_file(path), allow_nan=False))
        kind, rate_hz, channels = expected
        assert (found["kind"], len(found["channels"])) == (kind, channels)
        assert found["rate_hz"] == (rate_hz and pytest.approx(rate_hz, rel=0.002))


BINARY = [
    "biopac_bioread/r42_test.acq",
    "biopac_bioread/physio-5.0.1-c.acq",
    "biopac_eog/roshnieogh.mat",
    "edf_bdf/test.bdf",
    "xdf/minimal.xdf",
    "../shot/scatt/files/M01.scatt",
]


@pytest.mark.parametrize("share", [0.01, 0.3, 0.7])
@pytest.mark.parametrize("name", BINARY)
def test_a_device_file_that_was_cut_short_is_refused(formats, saved, name, share):
    data = (formats / name).read_bytes()
    with pytest.raises(Refusal, match="cut short"):
        inspect_file(saved(data[: int(share * len(data))], (formats / name).name))


def test_a_scatt_file_with_changed_bytes_is_read_or_refused(real_data, saved):
    data = np.fromfile(real_data / "shot/scatt/files/M01.scatt", np.uint8)
    rng = np.random.default_rng(zlib.crc32(data))
    outcomes = set()
    for _ in range(40):
        changed = data.copy()
        changed[rng.integers(len(data), size=8)] = rng.integers(256, size=8)
        try:
            (found,) = read_motion([saved(changed.tobytes(), "a.scatt")])
            assert (np.diff(found.time_s) > 0).all()
            outcomes.add("read")
        except Refusal:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


HEADERS = [
    "time_s,heog,marker",
    "time,eog",
    "time_s;x_mm;y_mm",
    "x_mm,y_mm,score",
    "time_s,x_px,y_px,aoi",
    "time_s,gyro_x_dps,gyro_y_dps,gyro_z_dps,acc_x_g,acc_y_g,acc_z_g",
    "SampleTimeFine,Gyr_X,Gyr_Y,Gyr_Z,Acc_X,Acc_Y,Acc_Z",
    "Recording timestamp\tGaze point X\tGaze point Y\tEvent\tPresented Stimulus name",
    "timestamp [ns],gaze x [px],gaze y [px]",
]
ODD_CELLS = ["", "", "0", "1", "-1", "0.5", "1,5", "NaN", "x", '"', "1e308", "1e-320", "#", "\n"]


@st.composite
def odd_tables(draw):
    header = draw(st.sampled_from(HEADERS))
    separator = next(mark for mark in "\t;," if mark in header)
    width = header.count(separator) + 1
    rows = [[str(n / 100), *["0.6"] * (width - 1)] for n in range(draw(st.integers(0, 6)))]
    for row in rows:
        for at in draw(st.sets(st.integers(0, width - 1), max_size=2)):
            row[at] = draw(st.sampled_from(ODD_CELLS))
    return "\n".join([header, *map(separator.join, rows)]).encode()


@settings(max_examples=60)
@given(st.one_of(odd_tables(), odd_tables(), st.binary(max_size=60)))
def test_odd_input_is_read_or_refused_and_nothing_else(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "odd.csv"
    path.write_bytes(data)
    for read in READERS[1:]:
        with contextlib.suppress(Refusal):
            read(path)
    with contextlib.suppress(Refusal):
        json.dumps(inspect_file(path), allow_nan=False)
