"""A clip for the lab, with nothing of its file but the pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from quietmark.goe.measuring.flight import slow_motion_of
from quietmark.goe.measuring.grades import DEFAULT_ELEMENT, UNNAMED, code_of, domain_of
from quietmark.goe.options import Options
from quietmark.readers.skating.bare_video import write_bare_copy
from quietmark.readers.skating.video import read_clip


def plain_copy(files: Sequence[Path], options: Options, folder: Path) -> list[dict[str, Any]]:
    clip = read_clip(files[0])
    row = {"file": write_bare_copy(clip, folder / "clip").name}
    row |= options.model_dump(exclude_none=True)
    element = options.element or (DEFAULT_ELEMENT if clip.simulated else UNNAMED)
    # The copy has lost the tag that gives the camera's own rate.
    slow_motion = slow_motion_of(clip, options.slow_motion)
    return [row | {"element": code_of(domain_of(element)), "slow_motion": slow_motion}]
