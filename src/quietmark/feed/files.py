"""A recording, played at the pace at which it was made."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from quietmark.errors import Refusal
from quietmark.feed.source import PACKET_S, Packet, Source, describe
from quietmark.readers.eog.brainvision_eeglab import only_recording
from quietmark.readers.eog.reader import read_eog, require_signals
from quietmark.readers.inspect import inspect_file
from quietmark.readers.motion.reader import read_motion
from quietmark.readers.signals import ImuRecording
from quietmark.readers.tables.table import read_table


@dataclass(frozen=True)
class Replay:
    start: dict[str, Any]
    rows: np.ndarray
    releases_s: list[float]

    def packets(self) -> Iterator[Packet]:
        time_s = self.rows[:, 0]
        slots = (time_s - time_s[0] + 1e-6) // PACKET_S
        waiting_s = list(self.releases_s)
        for rows in np.split(self.rows, np.flatnonzero(np.diff(slots)) + 1):
            due = np.searchsorted(waiting_s, rows[-1, 0], side="right")
            yield Packet(rows.tolist(), waiting_s[:due])
            del waiting_s[:due]

    def play(self, speed: float) -> Source:
        def paced() -> Iterator[Packet]:
            began_s = time.monotonic()
            for packet in self.packets():
                due_s = began_s + (packet.rows[-1][0] - self.rows[0, 0]) / speed
                time.sleep(max(0, due_s - time.monotonic()))
                yield packet

        return Source(self.start, paced(), can_wait=True)


def read_replay(
    files: Sequence[Path],
    rate_hz: float | None = None,
    channels: Sequence[str] | None = None,
    releases: Path | None = None,
    columns: str | None = None,
) -> Replay:
    kind = inspect_file(files[0], rate_hz, columns)["kind"]
    if kind in ("eog", "signals"):
        eog = read_eog(only_recording(files), rate_hz, channels, columns)
        require_signals(files[0].name, eog)
        rows = np.column_stack([eog.time_s, eog.samples])
        start = describe(len(eog.channels), eog.rate_hz, eog.simulated)
    else:
        imu, *others = read_motion(files, rate_hz, columns) if kind == "imu" else [None]
        if others or not isinstance(imu, ImuRecording):
            raise Refusal(
                "A stream is one IMU or EOG recording. See what a file is: quietmark inspect"
            )
        rows = np.column_stack([imu.time_s, imu.gyro_dps, imu.acc_g])
        start = describe(6, imu.rate_hz, imu.simulated)
    times_s = read_table(releases, ["release_s"]).numbers("release_s") if releases else np.empty(0)
    return Replay(start, rows, np.unique(times_s[np.isfinite(times_s)]).tolist())
