"""XDF, as Lab Streaming Layer's recorder writes it."""

import logging
from pathlib import Path
from typing import Any

from quietmark.errors import Refusal
from quietmark.readers.arrivals import steady_times
from quietmark.readers.clock import sample
from quietmark.readers.eog.channels import Channel, Channels, Choose, Label, label
from quietmark.readers.files import damaged
from quietmark.readers.signals import Marker


def read_xdf(path: Path, choose: Choose) -> Channels:
    """Times are those of the recording computer, to which every stream is synchronised."""
    import pyxdf

    logging.getLogger("pyxdf").setLevel(logging.CRITICAL)
    with damaged(path.name, "an XDF file"):
        _check_chunks(path)
        # Its own way with jitter would close a gap of up to 500 samples, and shift all around it.
        streams = [
            s for s in pyxdf.load_xdf(path, dejitter_timestamps=False)[0] if len(s["time_stamps"])
        ]
        signals = [stream for stream in streams if _is_signal(stream)]
        places = [
            (stream, column, found)
            for stream in signals
            for column, found in enumerate(_labels(stream, len(signals) > 1))
        ]
        markers = [
            Marker(float(time_s), " ".join(map(str, values)))
            for stream in streams
            if not _is_signal(stream)
            for time_s, values in zip(stream["time_stamps"], stream["time_series"], strict=True)
        ]
    if not places:
        raise Refusal(f"{path.name} has no stream of samples. Record the amplifier's stream too.")
    channels = []
    for stream, column, found in (places[at] for at in choose([place[2] for place in places])):
        values = stream["time_series"][:, [column]].astype(float)
        steady_s = steady_times(stream["time_stamps"])
        timed = sample(path.name, stream["time_stamps"] if steady_s is None else steady_s, values)
        grid = timed.on_grid(path.name)[:, 0]
        channels.append(Channel(found, grid, timed.rate_hz, float(timed.time_s[0])))
    return Channels("XDF", channels, markers)


def _check_chunks(path: Path) -> None:
    """The library reads what it can of a file that was cut short, and only logs it."""
    size = path.stat().st_size
    with path.open("rb") as file:
        at = file.seek(4)
        while at < size:
            width = file.read(1)[0]
            length = int.from_bytes(file.read(width), "little")
            if width not in (1, 4, 8) or length < 2 or file.tell() + length > size:
                raise EOFError
            at = file.seek(length, 1)


def _text(element: Any, name: str) -> Any:
    return ((element or {}).get(name) or [""])[0] or ""


def _is_signal(stream: dict[str, Any]) -> bool:
    info = stream["info"]
    return (
        _text(info, "channel_format") != "string"
        and "marker" not in _text(info, "type").casefold()
        and float(_text(info, "nominal_srate")) > 0
        and len(stream["time_stamps"]) > 1
    )


def _labels(stream: dict[str, Any], name_stream: bool) -> list[Label]:
    info = stream["info"]
    described = (_text(_text(info, "desc"), "channels") or {}).get("channel", [])
    labels = []
    for at in range(stream["time_series"].shape[1]):
        channel = described[at] if at < len(described) else None
        kind = _text(channel, "type") or _text(info, "type")
        name = _text(channel, "label") or f"{kind} {at + 1}"
        if kind.casefold() == "eog" and "eog" not in name.casefold():
            name = f"EOG {name}"
        prefix = f"{_text(info, 'name')}: " if name_stream else ""
        labels.append(label(prefix + name, _text(channel, "unit")))
    return labels
