"""How clips and viewers' gaze are added, checked and made into examples."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.recording import Draft, Recording
from quietmark.core.task import (
    Check,
    Columns,
    DataPreparation,
)
from quietmark.core.training.signature import exact_signature, signal_signature
from quietmark.gaze.viewings import read_viewings
from quietmark.goe.measuring import scanning
from quietmark.goe.measuring.grades import FINDER_DOMAIN
from quietmark.goe.options import AddOptions
from quietmark.goe.training import examples as clip_examples
from quietmark.goe.training import labels
from quietmark.goe.training.examples import FeatureSettings
from quietmark.readers.signals import HIGHEST_MARK, LOWEST_MARK
from quietmark.readers.skating.video import read_clip, read_frames

CHECKS = (
    Check(
        "video",
        "goe",
        "Its grade is {value:g}",
        "Give a grade from -5 to +5.",
        LOWEST_MARK,
        HIGHEST_MARK,
    ),
    Check(
        "video",
        "rate_hz",
        "It has {value:.1f} frames a second",
        "Film at 24 or more.",
        low=scanning.LEAST_RATE_HZ,
    ),
    Check(
        "video",
        "shorter_side_px",
        "Its picture is only {value:.0f} pixels across",
        "Export it at 360p or more.",
        low=120,
    ),
    Check(
        "video",
        "movement",
        "Its picture is blank or still around the take-off",
        "Check the clip and its --takeoff-s.",
        low=0.05,
    ),
    Check(
        "gaze",
        "seen_share",
        "Only {value:.0%} of its samples have a gaze position",
        "Record this viewer again.",
        low=0.3,
    ),
)


class GoeData(DataPreparation):
    settings = FeatureSettings
    checks = CHECKS

    def drafts(self, files: Sequence[Path], options: AddOptions) -> list[Draft]:
        return labels.drafts(files, options, dict)

    def drafts_with(
        self, champions: labels.Champions, files: Sequence[Path], options: AddOptions
    ) -> list[Draft]:
        return labels.drafts(files, options, champions)

    def summarise(self, recording: Recording) -> dict[str, float]:
        if recording.kind == "gaze":
            viewings = read_viewings(recording.files[0], recording.labels("viewings"))
            x_px = np.concatenate([each.gaze.xy_px[:, 0] for each in viewings])
            seen_share = float(np.isfinite(x_px).mean())
            return {"examples": 0, "signature": signal_signature(x_px), "seen_share": seen_share}

        clip, details = read_clip(recording.files[0]), recording.about.details
        takeoff_s, slow_motion = labels.takeoff_and_slow_motion(recording)
        time_s = takeoff_s + slow_motion * np.array([-0.5, 0.5])
        before, after = read_frames(clip, time_s, scanning.SCAN_PX).astype(float)
        return {
            "examples": 1,
            "signature": exact_signature(after - before),
            # A clip for the jump finder has no grade to be out of range.
            "goe": 0.0 if recording.about.domain == FINDER_DOMAIN else float(details["goe"]),
            "rate_hz": clip.rate_hz * slow_motion,
            "shorter_side_px": min(clip.width_px, clip.height_px),
            "movement": float(np.abs(after - before).mean()),
        }

    def preprocess(self, recording: Recording) -> dict[str, np.ndarray]:
        if recording.kind == "gaze":
            return {}  # it is placed on its clips' pixels, and so read with them
        return clip_examples.prepare(recording)

    def features(
        self,
        recordings: Mapping[str, Recording],
        load: Callable[[str], Columns],
        settings: FeatureSettings,
    ) -> Iterator[tuple[str, Examples]]:
        return clip_examples.build(recordings, load, settings)


DATA = GoeData()
