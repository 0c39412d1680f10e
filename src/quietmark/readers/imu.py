"""Gyroscopes and accelerometers in tables: plain, phyphox, Sensor Logger, DOT, MetaWear, x-io."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.clock import row_times, sample
from quietmark.readers.layout import key
from quietmark.readers.signals import ImuRecording
from quietmark.readers.table import Table

GRAVITY_MS2 = 9.80665
# "linear" is an acceleration with gravity taken out.
Quantity = Literal["gyro", "acc", "linear", "gravity"]

# By a unit's `key`, which for °/s is s.
TO_DPS = dict.fromkeys(("dps", "deg_s", "deg_sec", "degrees_s", "s"), 1.0) | {"rad_s": 180 / np.pi}
TO_G = {"g": 1.0, "mg": 1e-3} | dict.fromkeys(("m_s_2", "m_s2", "m_s²", "ms2"), 1 / GRAVITY_MS2)
_HEADING = re.compile(r"(?:([a-z_]+_|gyro?|accel|acc))?([xyz])(?:_axis)?(?:_(.+))?")
_QUANTITIES: dict[Quantity, re.Pattern[str]] = {
    "linear": re.compile("linear|free_?acc"),
    "gravity": re.compile("gravity"),
    "gyro": re.compile("gyr"),
    "acc": re.compile("acc(el|_|$)"),
}


@dataclass(frozen=True)
class Sensor:
    """Three axes, in degrees per second or in g."""

    file: str
    quantity: Quantity
    stamps_s: np.ndarray
    values: np.ndarray
    simulated: bool
    from_epoch: bool


def sensors_in(table: Table, rate_hz: float | None) -> list[Sensor]:
    triads: dict[tuple[str, str], dict[str, str]] = {}
    for column in table.columns:
        if match := _HEADING.fullmatch(key(column)):
            triads.setdefault((match[1] or "", match[3] or ""), {})[match[2]] = column
    sensors = []
    stamps_s = None
    for (stem, unit), axes in triads.items():
        quantity, unit = _understand(table, stem, unit)
        if quantity is None:
            continue
        if len(axes) < 3:
            raise Refusal(
                f"{table.name} has {', '.join(axes.values())} but not all three axes in that "
                "unit. Export x, y and z."
            )
        values = table.number_columns(*(axes[axis] for axis in "xyz"))
        values *= _scale(table, quantity, unit, values)
        stamps_s = _stamps(table, rate_hz) if stamps_s is None else stamps_s
        from_epoch = "epoch_ms" in table
        sensors.append(Sensor(table.name, quantity, stamps_s, values, table.simulated, from_epoch))
    return sensors


def _understand(table: Table, stem: str, unit: str) -> tuple[Quantity | None, str]:
    """What three columns measure and in which unit: by their headings, or by their device."""
    named = _quantity(stem or key(table.name.rpartition("/")[2].rpartition(".")[0])[-40:])
    if "sampletimefine" in table:  # Movella DOT
        return named, unit or ("dps" if named == "gyro" else "ms2")
    if "seconds_elapsed" in table and not stem + unit:  # Sensor Logger
        if named == "acc" and not re.search("uncalibrated|total", key(table.name)):
            named = "linear"
        return named, {"gyro": "rad_s", "acc": ""}.get(named or "", "ms2")
    if not stem and unit in TO_DPS:
        return "gyro", unit
    if not stem and unit in TO_G:
        return named if named in ("linear", "gravity") else "acc", unit
    return (named if stem or not unit else None), unit


def _quantity(words: str) -> Quantity | None:
    return next((name for name, pattern in _QUANTITIES.items() if pattern.search(words)), None)


def _scale(table: Table, quantity: Quantity, unit: str, values: np.ndarray) -> float:
    if quantity == "gyro":
        if unit not in TO_DPS:
            raise Refusal(
                f"{table.name} does not say whether its gyroscope is in degrees or radians a "
                "second. Name the columns gyro_x_dps or gyro_x_rad_s, and so on."
            )
        return TO_DPS[unit]
    if quantity != "acc":
        return TO_G.get(unit, np.nan)
    # Gravity is most of what a hand-held sensor feels, so it shows the unit.
    lengths = np.linalg.norm(values[:: max(1, len(values) // 5000)], axis=1)
    typical = np.median(lengths[np.isfinite(lengths)]) if np.isfinite(lengths).any() else 0
    fitting = [scale for scale in TO_G.values() if 0.6 < typical * scale < 1.8]
    if unit in TO_G and (not fitting or TO_G[unit] in fitting or typical * TO_G[unit] < 1):
        return TO_G[unit]
    if unit or not fitting:
        raise Refusal(
            f"The acceleration in {table.name} is typically {typical:.3g}, which is not gravity "
            "in the unit given. Name the columns acc_x_g or acc_x_ms2, and so on."
        )
    # Only an iPhone gives Sensor Logger g, and it measures the pull where others measure the push.
    return -1.0 if "seconds_elapsed" in table and fitting[0] == 1 else fitting[0]


def _stamps(table: Table, rate_hz: float | None) -> np.ndarray:
    if "sampletimefine" not in table:
        return row_times(table, rate_hz)
    microseconds = np.unwrap(table.numbers("sampletimefine"), period=2**32)
    return (microseconds - microseconds[:1]) / 1e6


def combine(
    name: str, sensors: list[Sensor], rate_hz: float | None, metadata: Table | None = None
) -> ImuRecording:
    """One recording from the sensors of one file, or of one device's several files."""
    gyro = min(
        (sensor for sensor in sensors if sensor.quantity == "gyro"),
        key=lambda sensor: "uncalibrated" in key(sensor.file),
        default=None,
    )
    if gyro is None:
        raise Refusal(
            f"{name} has no gyroscope data. If the device writes a file for each sensor, give "
            "both; otherwise record in a mode that keeps the angular velocity."
        )
    acc = _total_acceleration(name, sensors, metadata)
    origin_s = np.nanmin(gyro.stamps_s, initial=np.inf) if gyro.from_epoch else 0.0
    gyro, acc = _complete(gyro), _complete(acc)
    if np.array_equal(gyro.stamps_s, acc.stamps_s):
        both = sample(name, gyro.stamps_s - origin_s, np.hstack([gyro.values, acc.values]), rate_hz)
        gyro_dps, acc_g = both.values[:, :3], both.values[:, 3:]
        return ImuRecording(both.time_s, gyro_dps, acc_g, both.rate_hz, gyro.simulated)
    turning = sample(gyro.file, gyro.stamps_s - origin_s, gyro.values, rate_hz)
    pushed = sample(acc.file, acc.stamps_s - origin_s, acc.values)
    # Sensors start and stop a moment apart, and either may lose a few samples.
    slack_s = max(0.1, 2 / pushed.rate_hz)
    acc_g = replace(pushed, longest_step_s=2 * slack_s).at(
        turning.time_s.clip(pushed.time_s[0], pushed.time_s[-1])
    )
    kept = np.isfinite(acc_g[:, 0])
    kept &= turning.time_s >= pushed.time_s[0] - slack_s
    kept &= turning.time_s <= pushed.time_s[-1] + slack_s
    if kept.mean() < 0.8:
        raise Refusal(
            f"{gyro.file} and {acc.file} do not cover the same time. "
            "Give the two whole files of one recording."
        )
    return ImuRecording(
        turning.time_s[kept], turning.values[kept], acc_g[kept], turning.rate_hz, gyro.simulated
    )


def _total_acceleration(name: str, sensors: list[Sensor], metadata: Table | None) -> Sensor:
    found = {sensor.quantity: sensor for sensor in sensors}
    if "acc" in found:
        return found["acc"]
    if "linear" in found and "gravity" in found:
        if metadata is None or "platform" not in metadata or not len(metadata):
            raise Refusal(
                f"The sign of the acceleration in {name} depends on the phone. "
                "Give the whole export, as a zip or a folder, with its Metadata.csv."
            )
        standard = "standardisation" in metadata and metadata.texts("standardisation")[0]
        inverted = (
            metadata.texts("platform")[0].lower() == "ios" and str(standard).lower() != "true"
        )
        linear, gravity = found["linear"], _complete(found["gravity"])
        timed = sample(gravity.file, gravity.stamps_s, gravity.values)
        total = linear.values + timed.at(linear.stamps_s)
        return replace(linear, values=-total if inverted else total)
    if "linear" in found:
        raise Refusal(
            f"The acceleration in {name} has gravity taken out, and gravity shows how the "
            "sensor is held. Record the total acceleration, or gravity as well."
        )
    raise Refusal(
        f"{name} has no accelerometer data. If the device writes a file for each sensor, give both."
    )


def _complete(sensor: Sensor) -> Sensor:
    """Without the rows in which this sensor has no reading."""
    if np.isfinite(sensor.values).all():
        return sensor
    whole = np.isfinite(sensor.values).all(axis=1)
    return replace(sensor, stamps_s=sensor.stamps_s[whole], values=sensor.values[whole])
