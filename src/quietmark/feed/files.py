"""A recording, played at the pace at which it was made."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from quietmark.core.recognition import facts_of, sports_for
from quietmark.core.streams import FileReading
from quietmark.errors import Refusal
from quietmark.feed.source import PACKET_S, Packet, Source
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
    file_kind = facts_of(files[0], rate_hz, columns)["kind"]
    kinds = [kind for sport in sports_for(file_kind) if (kind := sport.stream)]
    if not kinds:
        raise Refusal(
            f"{files[0].name} is of the kind {file_kind}, which no sport takes as a stream. "
            "Give a sensor's recording, such as an IMU's or an EOG's."
        )
    recorded = kinds[0].read_file(files, FileReading(rate_hz, channels, columns))
    times_s = read_table(releases, ["release_s"]).numbers("release_s") if releases else np.empty(0)
    releases_s = np.unique(times_s[np.isfinite(times_s)]).tolist()
    return Replay(kinds[0].start_for(recorded), recorded.rows, releases_s)
