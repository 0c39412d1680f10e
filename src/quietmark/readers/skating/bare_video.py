"""A clip's pictures in a new file, as they were encoded, without sound, place or any other tag."""

from pathlib import Path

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


def write_bare_copy(clip: Clip, stem: Path) -> Path:
    with open_video(clip.path) as (source, stream):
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
            for packet in (packet for packet in source.demux(stream) if packet.size):
                for clean in cleaner.filter(packet):
                    if clean.dts is not None:  # phones repeat a stamp, which no container takes
                        clean.dts = latest = max(clean.dts, latest + 1)
                        clean.pts = None if clean.pts is None else max(clean.pts, latest)
                    clean.stream = copy
                    target.mux(clean)
    if not _shows_the_same(clip, read_clip(path)):
        raise Refusal(f"{clip.path.name} cannot be copied faithfully. Export it again as MP4.")
    return path


def _shows_the_same(clip: Clip, copy: Clip) -> bool:
    def looks(each: Clip) -> tuple[int, ...]:
        return each.width_px, each.height_px, each.quarter_turns, each.is_mirrored, len(each.time_s)

    return looks(clip) == looks(copy) and np.allclose(clip.time_s, copy.time_s, rtol=0, atol=2e-3)
