"""Each labelled jump of a clip as a recording for the lab, with nothing but its pictures."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quietmark.core.club import Row
from quietmark.core.long_work import tell_progress
from quietmark.goe.measuring.grades import DEFAULT_ELEMENT, UNNAMED, code_of
from quietmark.goe.measuring.kept_clip import open_clip
from quietmark.goe.measuring.scanning import AFTER_S, BEFORE_S
from quietmark.goe.showing.traces import HIPS, Traces
from quietmark.readers.skating.bare_video import write_bare_cut
from quietmark.readers.skating.video import Clip

_MARKS = ("takeoff_s", "landing_s")
_NEAR_END = 4  # frames: a cut that ends among these takes all of them


def cut_jumps(file: Path, parts: Sequence[Row], folder: Path) -> list[Row]:
    clip, traces, rows = open_clip(file), Traces.kept(), []
    unnamed = DEFAULT_ELEMENT if clip.simulated else code_of(UNNAMED)
    written: Counter[int] = Counter()
    for number, part in enumerate(parts, 1):
        span_s = tuple(part["takeoff_s"] + part["slow_motion"] * s for s in (-BEFORE_S, AFTER_S))
        # Two jumps near a clip's end could get the same file, which the lab takes only once.
        end = min(int(clip.frame_at(np.array(span_s))[1]), len(clip.time_s) - _NEAR_END)
        stem = folder / f"jump-{number}"
        path, start_s = write_bare_cut(clip, span_s, stem, shorter_by=written[end])
        written[end] += 1
        marks = {name: round(part[name] - start_s, 4) for name in _MARKS if name in part}
        skater = _skater_at(clip, traces, part["takeoff_s"], start_s)
        rows.append({"file": path.name, "element": unnamed} | part | marks | skater)
        tell_progress(number / len(parts))
    return rows


def _skater_at(clip: Clip, traces: Traces, takeoff_s: float, start_s: float) -> Row:
    """So that the lab follows the person whom the coach judged."""
    if not (trace := traces.during(takeoff_s, takeoff_s + 0.01)):
        return {}
    row = int(np.abs(np.array(trace.time_s) - takeoff_s).argmin())
    hips_px = np.array(trace.joints_px[row])[HIPS].mean(axis=0)
    x, y = (hips_px / [clip.width_px, clip.height_px]).clip(0, 1)
    return {"skater_at": f"{trace.time_s[row] - start_s:.3f},{x:.3f},{y:.3f}"}
