"""A Lab Streaming Layer outlet."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from quietmark.core.streams import PACKET_ROWS
from quietmark.errors import Refusal
from quietmark.feed.source import PACKET_S, Packet, Source, describe
from quietmark.readers.files import listed
from quietmark.readers.tables.motion_headings import TO_DPS, TO_G, unit_key

_FIND_S = 5.0
_JITTER_S = 0.1
# How much of its distance from the stamps the even clock makes up with each chunk.
_FOLLOWING = 0.02


def open_outlet(name: str, channels: Sequence[str] | None, units: Sequence[str] | None) -> Source:
    """`channels` are labels, or places from 1. `units` stand in for those an IMU does not state."""
    try:
        import pylsl
    except (ImportError, RuntimeError) as error:
        raise Refusal('--lsl needs pylsl. In a checkout, run: pip install ".[lsl]"') from error

    # liblsl puts the name between quotes in a query, unescaped.
    if "'" in name or not (found := pylsl.resolve_byprop("name", name, timeout=_FIND_S)):
        raise Refusal(
            f"No Lab Streaming Layer outlet is named {name!r}. Start it, or check the name."
        )
    inlet = pylsl.StreamInlet(found[0], max_buflen=10)
    info = inlet.info(_FIND_S)
    if not info.nominal_srate() or info.channel_format() == pylsl.cf_string:
        raise Refusal(f"The outlet {name} has no samples at a steady rate. Name the sensor's own.")
    labels, stated = _channels(info)
    places = _choose(name, labels, channels)
    start = describe(len(places), info.nominal_srate())
    scales = np.ones(len(places))
    if start["kind"] == "imu":
        scales = _imu_scales(name, [stated[place] for place in places], units)

    def packets() -> Iterator[Packet]:
        latest_s = -math.inf
        while True:
            try:
                values, times_s = inlet.pull_chunk(PACKET_S, PACKET_ROWS)
            except pylsl.util.LostError:
                return
            if times_s:
                even_s = _dejittered(np.array(times_s), latest_s, start["rate_hz"])
                latest_s = even_s[-1]
                yield Packet(
                    np.column_stack([even_s, np.array(values)[:, places] * scales]).tolist()
                )

    return Source(start, packets())


def _dejittered(stamps_s: np.ndarray, latest_s: float, rate_hz: float) -> np.ndarray:
    """Stamps tell when a chunk was pushed. liblsl's own smoothing would also hide a real gap."""
    span_s = len(stamps_s) / rate_hz
    error_s = stamps_s[-1] - latest_s - span_s
    if error_s > _JITTER_S:
        return stamps_s[-1] - np.arange(len(stamps_s))[::-1] / rate_hz
    span_s += np.clip(_FOLLOWING * error_s, -span_s / 10, span_s / 10)
    return latest_s + np.linspace(0, span_s, len(stamps_s) + 1)[1:]


def _channels(info: Any) -> tuple[list[str], list[str]]:
    labels, units = [], []
    channel = info.desc().child("channels").child("channel")
    for place in range(1, info.channel_count() + 1):
        labels.append(channel.child_value("label") or str(place))
        units.append(channel.child_value("unit"))
        channel = channel.next_sibling("channel")
    return labels, units


def _choose(name: str, labels: Sequence[str], wanted: Sequence[str] | None) -> list[int]:
    places = {str(place + 1): place for place in range(len(labels))}
    places |= {label.casefold(): place for place, label in enumerate(labels)}
    if wanted is None and len(labels) in (1, 2, 6):
        return list(range(len(labels)))
    if wanted is None or not all(each.casefold() in places for each in wanted):
        raise Refusal(
            f"The outlet {name} has the channels {listed(labels)}. With --channel, name one or two "
            "of an EOG, or an IMU's six: the gyroscope's x, y, z, then the accelerometer's."
        )
    return [places[each.casefold()] for each in wanted]


def _imu_scales(name: str, stated: Sequence[str], given: Sequence[str] | None) -> np.ndarray:
    units = [unit for unit in given for _ in "xyz"] if given else stated
    tables = [TO_DPS] * 3 + [TO_G] * 3
    scales = [table.get(unit_key(unit)) for table, unit in zip(tables, units, strict=False)]
    if len(units) != 6 or None in scales:
        raise Refusal(
            f"The outlet {name} does not say that it is a gyroscope's x, y, z and then an "
            "accelerometer's, in known units. Put them in that order with --channel, and give "
            "--units, such as dps,g or rad/s,m/s2."
        )
    return np.array(scales)
