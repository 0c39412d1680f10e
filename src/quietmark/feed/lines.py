"""Lines of numbers, as a serial sensor prints them."""

import io
import itertools
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator

from quietmark.core.streams import PACKET_ROWS
from quietmark.errors import Refusal
from quietmark.feed.source import PACKET_S, Packet, Source, describe, rate_of
from quietmark.readers.signals import SIMULATED_TAG

_LINES_TO_LEARN_FROM = 50
_LONGEST_LINE = 1000
_RELEASE: list[float] = []

logger = logging.getLogger("quietmark")


def open_lines(lines: io.TextIOBase, rate_hz: float | None) -> Source:
    """With `rate_hz` the lines have no times; without it each starts with its own."""
    texts = (line.strip() for line in iter(lambda: lines.readline(_LONGEST_LINE), ""))
    first = next(texts, "")
    rows = _numbers(itertools.chain([first], texts))
    head = list(itertools.islice(rows, _LINES_TO_LEARN_FROM))
    if len(samples := [row for row in head if row]) < _LINES_TO_LEARN_FROM // 2:
        raise Refusal("Too few lines of numbers came. Check the port and its baud rate.")
    # A port that opens in the middle of a line gives a shorter one first.
    ((width, _),) = Counter(map(len, samples)).most_common(1)
    if rate_hz is None and width in (1, 6):
        raise Refusal("The lines have no time. Start each with its seconds, or give --rate-hz.")
    start = describe(
        width - (rate_hz is None),
        rate_hz or rate_of([row[0] for row in samples if len(row) == width]),
        simulated=first == f"# {SIMULATED_TAG}",
    )
    packets = _packets(itertools.chain(head, rows), width, rate_hz, start["rate_hz"])
    return Source(start, packets, can_wait=True)


def _numbers(texts: Iterator[str]) -> Iterator[list[float]]:
    """A line that is not numbers is a heading or a greeting before any sample, or else damaged."""
    has_begun = False
    for text in texts:
        if text.lower() == "release":
            yield _RELEASE
        elif text and not text.startswith("#"):
            try:
                yield [float(cell) for cell in re.split(r"\s*[,;]\s*|\s+", text.strip(",;"))]
                has_begun = True
            except ValueError:
                if has_begun:
                    yield [math.nan]


def _packets(
    rows: Iterator[list[float]], width: int, counted_hz: float | None, rate_hz: float
) -> Iterator[Packet]:
    size = min(max(1, round(PACKET_S * rate_hz)), PACKET_ROWS)
    batch: list[list[float]] = []
    count, damaged, latest_s = 0, 0, None
    for row in rows:
        if row is _RELEASE:
            if latest_s is not None:
                yield Packet(batch, [latest_s])
                batch = []
            continue
        count += 1  # a damaged line took its sample's time, too
        # One lost EOG channel is no damage. The service judges which values a row can do without.
        values = row[1:] if counted_hz is None else row
        if len(row) != width or not any(map(math.isfinite, values)):
            damaged += 1
            continue
        batch.append([(count - 1) / counted_hz, *row] if counted_hz else row)
        latest_s = batch[-1][0]
        if len(batch) == size:
            yield Packet(batch)
            batch = []
    yield Packet(batch)
    if damaged:
        logger.warning("%d damaged line(s) were left out.", damaged)
