"""Some of a clip's pictures in a new file, as they were encoded, without sound or any tag."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.bitstream import BitStreamFilterContext

from quietmark.errors import Refusal
from quietmark.readers.signals import SIMULATED_TAG
from quietmark.readers.skating.video import Clip, open_video, read_clip

# By FFmpeg's name for the container that is read: the one to write, and its ending.
_CONTAINERS = {"mov": ("mp4", ".mp4"), "matroska": ("matroska", ".mkv"), "avi": ("avi", ".avi")}
# Camcorders write their position among the pictures, in the units that these filters take out.
_FILTERS = {
    "h264": "filter_units=remove_types=6",
    "hevc": "filter_units=remove_types=39|40",
    "av1": "filter_units=remove_types=5",
    "mpeg2video": "filter_units=remove_types=178",
} | dict.fromkeys(("vp8", "vp9", "prores", "mpeg4"), "null")
_MOST_REORDERED = 8


def write_bare_cut(
    clip: Clip, span_s: tuple[float, float], stem: Path, shorter_by: int = 0
) -> tuple[Path, float]:
    """A stretch of the clip, and the time in the clip of its first frame.

    As nothing is encoded anew, it starts at the key frame before the stretch. `shorter_by` leaves
    that many frames off its end.
    """
    first, last = clip.frame_at(np.array(span_s))
    earlier = clip.key_stamps[clip.key_stamps <= clip.stamps[first]]
    key = int(earlier[-1] if len(earlier) else clip.stamps[0])
    first = int(clip.stamps.searchsorted(key))
    if not clip.stamped:  # then only the order of storage is known, in which a frame may come late
        last = min(last + _MOST_REORDERED, len(clip.stamps) - 1)
    with open_video(clip.path) as (source, stream):
        if clip.stamped and len(earlier) > 2:
            source.seek(int(earlier[-2]), stream=stream)  # early, as MPEG-TS lands late
        packets = list(_packets_between(clip, source.demux(stream), key, int(clip.stamps[last])))
        for packet in packets:
            packet.pts, packet.dts = (
                None if stamp is None else stamp - int(clip.stamps[first])
                for stamp in (packet.pts, packet.dts)
            )
        path = _write(clip, source, stream, packets[: len(packets) - shorter_by], stem)
    copy = read_clip(path)
    # Frames are stored out of order, so a few of the last may be missing.
    count = max(last + 1 - first - shorter_by - _MOST_REORDERED, 1)
    wanted_s = clip.time_s[first:][:count] - clip.time_s[first]
    _require_faithful(clip, copy, wanted_s, copy.time_s[:count])
    return path, float(clip.time_s[first])


def _packets_between(
    clip: Clip, packets: Iterable[av.Packet], key: int, last: int
) -> Iterator[av.Packet]:
    for packet in packets:
        stamp = packet.pts if clip.stamped else packet.dts
        if packet.dts is not None and packet.dts > last:
            return
        # One that is shown before the key frame would need the frames before that.
        if packet.size and stamp is not None and stamp >= key:
            yield packet


def _write(clip: Clip, source: Any, stream: Any, packets: Iterable[av.Packet], stem: Path) -> Path:
    codec = stream.codec_context.codec.canonical_name
    if codec not in _FILTERS:
        raise Refusal(f"Tags cannot be taken out of {codec} video. Export the clip as MP4.")
    kind, suffix = _CONTAINERS.get(source.format.name.split(",")[0], ("mpegts", ".ts"))
    kind, suffix = ("mov", ".mov") if codec == "prores" else (kind, suffix)
    path = stem.with_suffix(suffix)
    with av.open(path, "w", kind, container_options={"fflags": "+bitexact"}) as target:
        if clip.simulated:
            target.metadata["comment"] = SIMULATED_TAG
        copy = target.add_stream_from_template(stream, opaque=True)
        copy.metadata.clear()
        cleaner = BitStreamFilterContext(_FILTERS[codec], stream, copy)
        latest = -(2**62)
        for packet in packets:
            for clean in cleaner.filter(packet):
                if clean.dts is not None:  # phones repeat a stamp, which no container takes
                    clean.dts = latest = max(clean.dts, latest + 1)
                    clean.pts = None if clean.pts is None else max(clean.pts, latest)
                clean.stream = copy
                target.mux(clean)
    return path


def _require_faithful(clip: Clip, copy: Clip, wanted_s: np.ndarray, copied_s: np.ndarray) -> None:
    def looks(each: Clip, time_s: np.ndarray) -> tuple[int, ...]:
        return each.width_px, each.height_px, each.quarter_turns, each.is_mirrored, len(time_s)

    if looks(clip, wanted_s) != looks(copy, copied_s) or np.abs(wanted_s - copied_s).max() > 2e-3:
        raise Refusal(f"{clip.path.name} cannot be copied faithfully. Export it again as MP4.")
