"""SCATT `.scatt` files in the OLE2 layout, which was worked out from sample files."""

import datetime
import struct
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.files import (
    MB,
    Binary,
    binary_kind,
    check_size,
    damaged,
    first_bytes,
    listed,
)
from quietmark.readers.signals import AimTrace

MAX_FILE_BYTES = 20 * MB
MAX_SAMPLES = 5_000_000
_RECORD = bytes.fromhex("37a35f43e9d311bdf40080489e461b")  # follows each record's tag byte
_ATTRIBUTES, _TRACE, _SHOT = 0x92, 0x94, 0x96
_DISCIPLINES = {"AR10": "air-rifle-10m", "AP10": "air-pistol-10m"}
_DAY_S = 86_400
_LEAST_PAUSE_S = 1.0
_DAY_ZERO = datetime.date(1899, 12, 30)
# A date outside these days comes from a clock that was never set.
_LIKELY_DAYS = range(33_000, 73_000)


@dataclass
class _Aim:
    """One stay on the target."""

    event: str
    start_s: float
    rate_hz: int
    lead_ms: int  # SCATT's coefficient F: how long the barrel's velocity carries the shot on
    is_match: bool
    dropped: int = 0  # samples before the first that the file keeps
    xy_mm: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    shots: list[int] = field(default_factory=list)


def is_scatt(path: Path) -> bool:
    return path.suffix.lower() in (".scatt", ".scatt-expert")


def read_scatt(path: Path) -> AimTrace:
    """The session on one clock, which starts at its first kept sample."""
    import olefile

    kind = binary_kind(first_bytes(path))
    if kind is Binary.SQLITE or path.suffix.lower() == ".scatt-expert":
        raise Refusal(
            f"{path.name} is a SCATT Expert file, whose traces its maker encrypts. Give a .scatt "
            "file from SCATT Professional, or the trace as a table with time_s, x_mm and y_mm."
        )
    if kind is not Binary.OLE:
        raise Refusal(
            f"{path.name} is not in SCATT's older OLE format, and the newer format is not "
            "supported. Export the trace as a table with time_s, x_mm and y_mm."
        )
    check_size(path.name, path.stat().st_size, MAX_FILE_BYTES)
    with damaged(path.name, "a SCATT file"):
        with olefile.OleFileIO(path, raise_defects=olefile.DEFECT_INCORRECT) as container:
            if container.get_size("Contents") > path.stat().st_size:
                raise EOFError
            aims = _aims(container.openstream("Contents").read())
        if not aims:
            raise Refusal(f"{path.name} holds no trace. Save the session again.")
        if len(setups := {f"{aim.event} at {aim.rate_hz} Hz" for aim in aims}) > 1:
            raise Refusal(f"{path.name} mixes {listed(sorted(setups))}. Save each on its own.")
        return _join(aims)


def _aims(contents: bytes) -> list[_Aim]:
    aims: list[_Aim] = []
    budget = MAX_SAMPLES
    parts = contents.split(_RECORD)
    for before, record in pairwise(parts):
        tag, body = before[-1], record[4:]
        if tag == _ATTRIBUTES:
            (length,) = struct.unpack_from("<I", body)
            day, _, rate_hz, lead_ms, is_match = struct.unpack_from("<ddIIB", body, 4 + length)
            event = body[4 : 4 + length].decode("utf-16-le").rstrip("\0")
            aims.append(_Aim(event, day * _DAY_S, rate_hz, lead_ms, bool(is_match)))
        elif tag == _TRACE:
            aims[-1].dropped, count = struct.unpack_from("<II", body)
            if (budget := budget - count) < 0:
                raise OverflowError
            x_mm, at = _channel(body, 9, count)
            down_mm = _channel(body, at, count)[0]
            aims[-1].xy_mm = np.column_stack([x_mm, 0 - down_mm])
        elif tag == _SHOT:
            aim = aims[-1]
            number, day = struct.unpack_from("<Id", body, 2)
            aim.shots.append(number - aim.dropped)
            aim.start_s = day * _DAY_S - number / aim.rate_hz
    return [aim for aim in aims if len(aim.xy_mm) > 2]


def _channel(body: bytes, at: int, count: int) -> tuple[np.ndarray, int]:
    """Runs of steps in 0.01 mm. A run's first byte gives the widths of its length and its steps."""
    runs = [np.empty(0, dtype=int)]
    while count > 0:
        length_width, step_width = divmod(body[at], 16)
        length = int.from_bytes(body[at + 1 : at + 1 + length_width], "little")
        at += 1 + length_width
        if not 0 < length <= count:
            raise ValueError("a run is longer than its trace")
        runs.append(
            np.frombuffer(body, f"<i{step_width}", length, at) if step_width else np.zeros(length)
        )
        at += length * step_width
        count -= length
    return np.concatenate(runs).cumsum() / 100, at


def _join(aims: list[_Aim]) -> AimTrace:
    rate_hz = aims[0].rate_hz
    origin_s = aims[0].start_s + aims[0].dropped / rate_hz
    times, fired_s, impacts_mm, is_match, aiming_s = [], [], [], [], []
    earliest = 0
    for aim in aims:
        # The dates come from the computer's clock, which may be set back during a session.
        first = max(round((aim.start_s - origin_s) * rate_hz) + aim.dropped, earliest)
        earliest = first + len(aim.xy_mm) + round(_LEAST_PAUSE_S * rate_hz)
        times.append((first + np.arange(len(aim.xy_mm), dtype=float)) / rate_hz)
        for since, at in pairwise([-aim.dropped, *aim.shots]):
            if not 0 <= at < len(aim.xy_mm):
                raise IndexError("a shot lies outside its trace")
            velocity_mm_s = (aim.xy_mm[at] - aim.xy_mm[max(at - 2, 0)]) * rate_hz / 2
            impacts_mm.append(aim.xy_mm[at] + velocity_mm_s * aim.lead_ms / 1000)
            fired_s.append(times[-1][at])
            is_match.append(aim.is_match)
            aiming_s.append((at - since) / rate_hz)
    day = int(origin_s // _DAY_S)
    return AimTrace(
        time_s=np.concatenate(times),
        xy_mm=np.concatenate([aim.xy_mm for aim in aims]),
        rate_hz=float(rate_hz),
        discipline=_DISCIPLINES.get(aims[0].event, aims[0].event),
        fired_s=np.array(fired_s),
        impacts_mm=np.reshape(impacts_mm, (-1, 2)),
        is_match=np.array(is_match, dtype=bool),
        aiming_s=np.array(aiming_s),
        lead_s=aims[0].lead_ms / 1000,
        date=_DAY_ZERO + datetime.timedelta(day) if day in _LIKELY_DAYS else None,
    )
