"""The GOE task, as the pipeline sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.model import Predictor
from quietmark.core.recording import Draft, Recording
from quietmark.core.settings import Strict
from quietmark.core.task import (
    Candidate,
    Check,
    Columns,
    Context,
    CrossValidator,
    Exhibit,
    Fit,
    Trial,
)
from quietmark.core.training.signature import exact_signature, signal_signature
from quietmark.gaze.viewings import read_viewings
from quietmark.goe.measuring import prediction, scanning
from quietmark.goe.measuring.grades import KINEMATICS
from quietmark.goe.options import AddOptions
from quietmark.goe.simulation import jumps
from quietmark.goe.training import examples as clip_examples
from quietmark.goe.training import labels, metrics
from quietmark.goe.training.settings import FeatureSettings, SimulateSettings, TrainSettings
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


class GoeTask:
    name = "goe"
    blocks: Mapping[str, type[Strict]] = {
        "simulate": SimulateSettings,
        "features": FeatureSettings,
        "train": TrainSettings,
    }
    add_options: type[Strict] = AddOptions
    checks: Sequence[Check] = CHECKS
    objective = "rmse"
    higher_is_better = False

    def simulate(
        self, scratch: Path, settings: SimulateSettings, seed: int
    ) -> Iterator[tuple[str, Draft]]:
        return jumps.simulate(scratch, settings, seed)

    def drafts(self, files: Sequence[Path], options: AddOptions) -> list[Draft]:
        return labels.drafts(files, options)

    def summarise(self, recording: Recording) -> dict[str, float]:
        if recording.kind == "gaze":
            viewings = read_viewings(recording.files[0], recording.labels("viewings"))
            x_px = np.concatenate([each.gaze.xy_px[:, 0] for each in viewings])
            seen_share = float(np.isfinite(x_px).mean())
            return {"examples": 0, "signature": signal_signature(x_px), "seen_share": seen_share}

        clip, details = read_clip(recording.files[0]), recording.about.details
        slow_motion = float(details.get("slow_motion", 1))
        time_s = float(details["takeoff_s"]) + slow_motion * np.array([-0.5, 0.5])
        before, after = read_frames(clip, time_s, scanning.SCAN_PX).astype(float)
        return {
            "examples": 1,
            "signature": exact_signature(after - before),
            "goe": float(details["goe"]),
            "rate_hz": clip.rate_hz * slow_motion,
            "shorter_side_px": min(clip.width_px, clip.height_px),
            "movement": float(np.abs(after - before).mean()),
        }

    def preprocess(self, recording: Recording) -> dict[str, np.ndarray]:
        if recording.kind == "gaze":
            return {}  # it is placed on its clips' pixels, and so read with them
        clip, details = read_clip(recording.files[0]), recording.about.details
        timing = float(details["takeoff_s"]), float(details.get("slow_motion", 1))
        return scanning.scan_window(clip, *timing).arrays()

    def features(
        self,
        recordings: Mapping[str, Recording],
        load: Callable[[str], Columns],
        settings: FeatureSettings,
    ) -> Iterator[tuple[str, Examples]]:
        return clip_examples.build(recordings, load, settings)

    def candidates(self, settings: TrainSettings, context: Context) -> list[Candidate]:
        from quietmark.goe.training.candidates import candidates

        return candidates(settings, context.seed)

    def predict(self, model: Predictor, examples: Examples) -> pd.DataFrame:
        kinematics = examples.index[list(KINEMATICS)].to_numpy()
        return pd.DataFrame(
            _predict(model, {name: array[row] for name, array in examples.arrays.items()}, given)
            for row, given in enumerate(kinematics)
        )

    def score(self, columns: Columns) -> dict[str, float]:
        return metrics.score(columns)

    def finish(
        self, fit: Fit, held_out: pd.DataFrame, settings: TrainSettings, context: Context
    ) -> tuple[Mapping[str, Any], list[str]]:
        from quietmark.goe.training.candidates import left_out
        from quietmark.goe.training.guards import calibrated

        notes = [
            f"It learnt from grades of {held_out['goe'].min():+.1f} to "
            f"{held_out['goe'].max():+.1f}, and does not hear the music.",
            *left_out(settings),
        ]
        if context.source == "simulated":
            notes.insert(0, "A demo: it has seen only simulated jumps, and grades only those.")
        return calibrated(fit.settings, held_out), notes

    def plots(self, held_out: pd.DataFrame, examples: Examples) -> list[Exhibit]:
        from quietmark.goe.training.plots import plots

        return plots(held_out, examples)

    def study(
        self,
        bench: CrossValidator,
        examples: Examples,
        trials: Mapping[str, Trial],
        settings: TrainSettings,
        context: Context,
    ) -> list[Exhibit]:
        from quietmark.goe.paper.tables import study

        return study(bench, examples, trials, settings, context.seed)


def _predict(model: Predictor, arrays: Columns, kinematics: np.ndarray) -> dict[str, Any]:
    settings = model.settings
    pictures = arrays[f"{settings['view']}_pictures"] if "view" in settings else None
    graded = prediction.grade(model, pictures, arrays["outlines"], kinematics)
    row: dict[str, Any] = {
        "predicted": graded.grade,
        "predicted_from_video": graded.from_video,
        "uses_kinematics": graded.uses_kinematics,
    }
    if "scene_mean" in settings:  # the paper's protocol has no guards
        evidence = prediction.takeoff_evidence(model, arrays["outlines"])
        row["novelty"] = prediction.novelty(model, arrays["scene"])
        row["jump_evidence"] = prediction.evidence_near(evidence, scanning.TAKEOFF_SCAN)
        row["takeoff_error_s"] = scanning.WINDOW_S[evidence.argmax()]
    if "reach" in settings:
        row["low"], row["high"] = prediction.interval(model, graded)
        row["accepted"] = not prediction.objection(model, row["novelty"], row["jump_evidence"])
    return row


TASK = GoeTask()
