"""Each labelled jump of a clip as a recording for the lab, with nothing but its pictures."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quietmark.core.club import Row
from quietmark.core.hashing import hash_file
from quietmark.core.long_work import tell_progress
from quietmark.goe.measuring.flight import missing_footage
from quietmark.goe.measuring.grades import DEFAULT_ELEMENT, UNNAMED, code_of
from quietmark.goe.measuring.kept_clip import open_clip
from quietmark.goe.measuring.scanning import AFTER_S, BEFORE_S
from quietmark.goe.showing.traces import HIPS, Traces
from quietmark.readers.skating.bare_video import write_bare_cut
from quietmark.readers.skating.video import Clip

_MARKS = ("takeoff_s", "landing_s")


def cut_jumps(file: Path, parts: Sequence[Row], folder: Path) -> list[Row]:
    clip, traces, rows = open_clip(file), Traces.kept(), []
    unnamed = DEFAULT_ELEMENT if clip.simulated else code_of(UNNAMED)
    written: set[str] = set()
    for number, part in enumerate(parts, 1):
        if "goe" in part and missing_footage(clip, part["takeoff_s"], part["slow_motion"]):
            # The lab would refuse the whole table for this grade. Marks still teach the finder.
            part = {name: value for name, value in part.items() if name != "goe"}
            if "landing_s" not in part:
                continue
        span_s = tuple(part["takeoff_s"] + part["slow_motion"] * s for s in (-BEFORE_S, AFTER_S))
        path, start_s = _cut(clip, span_s, folder / f"jump-{number}", written)
        marks = {name: round(part[name] - start_s, 4) for name in _MARKS if name in part}
        skater = _skater_at(clip, traces, part["takeoff_s"], start_s)
        rows.append({"file": path.name, "element": unnamed} | part | marks | skater)
        tell_progress(number / len(parts))
    return rows


def _cut(
    clip: Clip, span_s: tuple[float, float], stem: Path, written: set[str]
) -> tuple[Path, float]:
    """Two jumps near a clip's end could get the same file, which the lab takes only once."""
    for shorter_by in itertools.count():
        path, start_s = write_bare_cut(clip, span_s, stem, shorter_by)
        if (content := hash_file(path)) not in written:
            break
    written.add(content)
    return path, start_s


def _skater_at(clip: Clip, traces: Traces, takeoff_s: float, start_s: float) -> Row:
    """So that the lab follows the person whom the coach judged."""
    if not (trace := traces.during(takeoff_s, takeoff_s + 0.01)):
        return {}
    row = int(np.abs(np.array(trace.time_s) - takeoff_s).argmin())
    hips_px = np.array(trace.joints_px[row])[HIPS].mean(axis=0)
    x, y = (hips_px / [clip.width_px, clip.height_px]).clip(0, 1)
    return {"skater_at": f"{trace.time_s[row] - start_s:.3f},{x:.3f},{y:.3f}"}
