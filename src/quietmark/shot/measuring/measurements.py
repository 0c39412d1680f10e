"""One shot's measurements that need no model: the paper's two, and those that coaches know."""

import math
from typing import Any

import numpy as np

from quietmark.shot.disciplines import Discipline
from quietmark.shot.measuring import features
from quietmark.shot.measuring.cutting import last_clean_s
from quietmark.shot.measuring.landing import RELEASE_S
from quietmark.shot.measuring.windows import Window

# The paper's samples 720 to 745, as times before firing.
TRIGGER_FROM_S, TRIGGER_TO_S = 0.12, 0.02
FOLLOW_THROUGH_S = 0.3
RECOIL_G = 3.0
# Measurements whose usual range a model records, so that drift from it can be noticed.
WATCHED = {
    "hold_radius_deg": "Hold radius (deg)",
    "trace_length_deg": "Trace in the last second (deg)",
    "trigger_deg": "Trigger movement (deg)",
}
# Each angle's twin on the target.
IN_MM = {
    f"{name}_deg": f"{name}_mm"
    for name in (
        "trigger", "movement", "hold_radius", "trace_length", "release_shift", "follow_through",
    )
} | {"release_speed_dps": "release_speed_mm_s"}  # fmt: skip


def movement_deg(before: np.ndarray) -> float:
    """The paper's measure of hand movement."""
    return float(before[features.PAPER_NAMES.index("StdAx")])


def measure(window: Window, fired_s: float, discipline: Discipline) -> dict[str, Any]:
    """Those that the shot's window is long enough for."""
    values: dict[str, Any] = {}
    is_imu = window.motion.sensor == "IMU"
    end_s = last_clean_s(fired_s, window.motion.sensor)
    if (pull := _path(window, fired_s - TRIGGER_FROM_S, fired_s - TRIGGER_TO_S, 250)) is not None:
        # The paper's R, of pitch or of yaw.
        values["trigger_deg"] = float(max(np.ptp(pull.real), np.ptp(pull.imag)))
    if (hold := _path(window, end_s - 1, end_s)) is not None:
        away_deg = np.abs(hold - hold.mean())
        values["steadiness_percent"], values["inner_steadiness_percent"] = percent_in_tens(
            away_deg, discipline
        )
        values["hold_radius_deg"] = float(away_deg.mean())
        values["trace_length_deg"] = _length(hold)
        if is_imu:
            values["cant_deg"] = _cant_deg(window.motion.between(end_s - 1, end_s).acc_g)
    if (release := _path(window, end_s - RELEASE_S, end_s)) is not None:
        values["release_speed_dps"] = _length(release) / RELEASE_S
        values["release_shift_deg"] = _length(release[[0, -1]])
    if (follow := _path(window, end_s, end_s + FOLLOW_THROUGH_S)) is not None:
        values["follow_through_deg"] = float(np.abs(follow - follow[0]).mean())
        if is_imu:
            acc_g = window.motion.between(fired_s - 0.05, fired_s + 0.1).acc_g
            values["recoil"] = bool(np.ptp(acc_g, axis=0).max() > RECOIL_G)
    return values


def percent_in_tens(
    away_deg: np.ndarray, discipline: Discipline
) -> tuple[float | None, float | None]:
    """How many of these distances are within a good shot's, and within an inner ten's."""
    if not discipline.has_rings:
        return None, None
    good = float(100 * np.mean(away_deg <= discipline.good_deg))
    if discipline.inner_ten_mm is None or discipline.distance_m is None:
        return good, None
    return good, float(100 * np.mean(away_deg <= discipline.to_deg(discipline.inner_ten_mm)))


def _cant_deg(acc_g: np.ndarray) -> float | None:
    """From gravity, where the sensor shows it and measures across the barrel."""
    right_g, _, up_g = acc_g.mean(axis=0)
    if math.hypot(right_g, up_g) < 0.5 or not np.ptp(acc_g[:, 0]):
        return None
    return round(math.degrees(math.atan2(-right_g, up_g)), 1)


def _path(
    window: Window, start_s: float, end_s: float, rate_hz: int = features.GRID_HZ
) -> np.ndarray | None:
    """On an even grid, so that a path's length does not depend on the sensor's rate."""
    time_s = window.motion.time_s
    if time_s[0] > start_s + 0.02 or time_s[-1] < end_s - 0.02:
        return None
    return window.points_deg(np.linspace(start_s, end_s, round((end_s - start_s) * rate_hz) + 1))


def _length(path: np.ndarray) -> float:
    return float(np.abs(np.diff(path)).sum())
