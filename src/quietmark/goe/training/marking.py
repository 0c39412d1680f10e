"""The marks of a graded clip that was added without any, from the champion's jump finder."""

from collections.abc import Mapping

from quietmark.core.model import Model
from quietmark.core.recording import Detail
from quietmark.errors import Refusal
from quietmark.goe.measuring.clip_jumps import choose_finder, jumps_in, search
from quietmark.goe.measuring.flight import stated_slow_motion
from quietmark.goe.measuring.pose.tracking import pointing_at, pointing_of
from quietmark.goe.options import AddOptions
from quietmark.readers.skating.video import Clip


def found_marks(
    clip: Clip, options: AddOptions, champions: Mapping[str, Model]
) -> dict[str, Detail]:
    """Of the clip's only jump, or of the first in its only combination."""
    by_hand = "Give it in seconds with --takeoff-s."
    if (finder := choose_finder(champions)) is None:
        raise Refusal(
            f"{clip.path.name} has no take-off. {by_hand} Or run dvc repro first, whose champion "
            "can find it."
        )
    stated = stated_slow_motion(clip, options.slow_motion)
    slow_motion = stated or 1
    found = search(finder, clip, stated, pointing_of(options.skater_at, clip))
    jumps = [each for each in jumps_in(found, [])[0] if not each.jump.in_combination]
    if not jumps:
        raise Refusal(f"{clip.path.name} has no take-off, and no jump was found in it. {by_hand}")
    if len(jumps) > 1:
        times = ", ".join(f"{each.jump.takeoff_s:.2f}" for each in jumps[:10])
        raise Refusal(
            f"{clip.path.name} has jumps at {times} s. Choose the graded one with --takeoff-s."
        )
    jump, skeletons = jumps[0].jump, jumps[0].skeletons
    if why := jump.reasons.get("air_time_s"):
        raise Refusal(f"{clip.path.name}: {why}")
    marks: dict[str, Detail] = {"takeoff_s": jump.takeoff_s, "marked_by": "finder"}
    if options.landing_s is None:
        marks["landing_s"] = jump.landing_s
    # Training looks at a part of the clip, and must follow the same person there.
    if skeletons and (pointing := pointing_at(skeletons, jump.takeoff_s - 0.3 * slow_motion)):
        marks["skater_at"] = ",".join(f"{value:.4f}" for value in pointing)
    return marks
