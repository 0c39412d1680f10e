"""IMU recordings and aim traces from any supported file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.clock import check_rate, row_times, sample
from quietmark.readers.files import first_bytes, listed, open_archive
from quietmark.readers.imu import Sensor, combine, sensors_in
from quietmark.readers.kinds import require_kind
from quietmark.readers.scatt import is_scatt, read_scatt
from quietmark.readers.signals import AimTrace, ImuRecording
from quietmark.readers.table import Table, parse_table, read_table

# The part of a file's name that differs between the sensors of one recording.
_SENSOR = re.compile(
    r"(linear[ _]?|total)?(accelerometer|acceleration|accel|acc|gyroscope|gyro|gravity)"
    r"(uncalibrated)?(_[\d.]+hz)?(?![a-z])",
    re.IGNORECASE,
)
_METADATA = "Metadata.csv"  # Sensor Logger's
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Motion:
    """A recording, and which of the given paths it came from."""

    recording: ImuRecording | AimTrace
    paths: tuple[Path, ...]


def read_motion(
    paths: Sequence[Path], rate_hz: float | None = None
) -> list[ImuRecording | AimTrace]:
    """A recording for each file, folder or zip, or for each device's set of one-sensor files."""
    return [found.recording for found in read_motion_files(paths, rate_hz)]


def read_motion_files(paths: Sequence[Path], rate_hz: float | None = None) -> list[Motion]:
    paths = list(dict.fromkeys(map(Path, paths)))
    found: list[Motion] = []
    loose: dict[Path, list[Sensor]] = {}
    for path in paths:
        if is_scatt(path):
            found.append(Motion(read_scatt(path), (path,)))
            check_rate(path.name, found[-1].recording.rate_hz, rate_hz)
        elif is_bundle(path):
            found += [Motion(recording, (path,)) for recording in _bundle(path, rate_hz)]
        elif "x_mm" in (table := read_table(path)):
            found.append(Motion(aim_trace(table, rate_hz), (path,)))
        else:
            loose[path] = table_sensors(table, rate_hz)
    for files, some in _sets(loose).items():
        found.append(Motion(combine(" with ".join(f.name for f in files), some, rate_hz), files))
    return sorted(found, key=lambda motion: paths.index(motion.paths[0]))


def is_bundle(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() == ".zip" and bool(first_bytes(path)))


def aim_trace(table: Table, rate_hz: float | None) -> AimTrace:
    if rate_hz is None:
        require_kind(table, "imu", "aim")
    xy_mm = table.number_columns("x_mm", "y_mm")
    seen = np.isfinite(xy_mm).all(axis=1)
    timed = sample(table.name, row_times(table, rate_hz)[seen], xy_mm[seen], rate_hz)
    return AimTrace(timed.time_s, timed.values, timed.rate_hz, table.simulated)


def table_sensors(table: Table, rate_hz: float | None) -> list[Sensor]:
    if sensors := sensors_in(table, rate_hz):
        return sensors
    require_kind(table, "imu", "aim")
    raise Refusal(
        f"{table.name} has no gyroscope data and no aim trace; its columns are "
        f"{listed(table.headings)}. It needs gyro_x_dps ... acc_z_g, or x_mm and y_mm."
    )


def _bundle(path: Path, rate_hz: float | None) -> list[ImuRecording]:
    tables = {Path(name): table for name, table in _members(path)}
    sensors = {file: sensors_in(table, rate_hz) for file, table in tables.items()}
    sets = _sets({file: some for file, some in sensors.items() if some})
    if not sets:
        raise Refusal(
            f"{path.name} holds no gyroscope or accelerometer table. "
            "Give the recording's own file, or export it as CSV."
        )
    return [
        combine(path.name, some, rate_hz, tables.get(files[0].with_name(_METADATA)))
        for files, some in sets.items()
    ]


def _members(path: Path) -> Iterator[tuple[str, Table]]:
    """The tables in a folder or a zip whose names are a sensor's, or else all of its tables."""
    if path.is_dir():
        files = [*path.glob("*"), *path.glob("*/*")]
        for name in _sensor_names([file.relative_to(path).as_posix() for file in files]):
            yield name, read_table(path / name)
        return
    with open_archive(path) as archive:
        contents = {name: archive.read(name) for name in _sensor_names(archive.namelist())}
    for name in list(contents):
        yield name, parse_table(PurePosixPath(name).name, contents.pop(name))


def _sensor_names(names: list[str]) -> list[str]:
    tables = [
        file
        for file in map(PurePosixPath, sorted(names))
        if file.suffix.lower() in _TABLE_SUFFIXES
        and not file.name.startswith(".")
        and "meta" not in file.parts
    ]
    named = [file for file in tables if _SENSOR.search(file.stem) or file.name == _METADATA]
    return [str(file) for file in named or tables]


def _sets(files: dict[Path, list[Sensor]]) -> dict[tuple[Path, ...], list[Sensor]]:
    """Files with a sensor each belong together when only the sensor's name tells them apart."""
    single = [path for path, sensors in files.items() if len(sensors) == 1]
    pair = sorted(files[path][0].quantity for path in single) == ["acc", "gyro"]
    groups: dict[object, list[Path]] = {}
    for path in files:
        shared_name = (path.parent, _SENSOR.sub("", path.stem).casefold())
        groups.setdefault((pair or shared_name) if path in single else path, []).append(path)
    return {tuple(g): [sensor for path in g for sensor in files[path]] for g in groups.values()}
