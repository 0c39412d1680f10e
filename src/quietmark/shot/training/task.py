"""The shot task, as the pipeline sees it."""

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
    Task,
    Trial,
)
from quietmark.core.training.signature import signal_signature
from quietmark.shot.measuring.prediction import Forecaster
from quietmark.shot.measuring.preparation import prepare
from quietmark.shot.options import AddOptions
from quietmark.shot.simulation.shooters import simulate
from quietmark.shot.training import metrics, model_card
from quietmark.shot.training.examples import (
    build_examples,
    labelled_shots,
    mended_labels,
    open_recording,
    to_draft,
)
from quietmark.shot.training.settings import FeatureSettings, SimulateSettings, TrainSettings

_CHECKS = (
    Check(
        "imu",
        "shots",
        "No shot is found in the recording",
        "Add it again with its firing times (--fired).",
        low=1,
    ),
    Check(
        "imu",
        "usable_share",
        "Only {value:.0%} of the shots have an impact and half a second of motion before them",
        "Check that the impacts are this recording's, and that the sensor did not drop out.",
        low=0.5,
    ),
    Check(
        "imu",
        "still_axes",
        "Pitch or yaw never changes",
        "Check the sensor and its export, and record again.",
        high=0,
    ),
    Check(
        "imu",
        "median_miss",
        "Half of the shots land over {value:.0f} times as far out as a good one may",
        "Check the discipline, the distance, and that impacts are millimetres from the centre.",
        high=20,
    ),
)


class ShotTask:
    name = "shot"
    blocks: Mapping[str, type[Strict]] = {
        "simulate": SimulateSettings,
        "features": FeatureSettings,
        "train": TrainSettings,
    }
    add_options: type[Strict] = AddOptions
    checks: Sequence[Check] = _CHECKS
    # The mean of the Brier scores before the shot and at firing.
    objective = "brier"
    higher_is_better = False
    mended_labels = staticmethod(mended_labels)

    def simulate(
        self, scratch: Path, settings: SimulateSettings, seed: int
    ) -> Iterator[tuple[str, Draft]]:
        return simulate(scratch, settings, seed)

    def drafts(self, files: Sequence[Path], options: AddOptions) -> list[Draft]:
        return [to_draft(each, options) for each in prepare(files, options, options.labels)]

    def summarise(self, recording: Recording) -> dict[str, float]:
        prepared = open_recording(recording)
        shots = labelled_shots(prepared, with_ticks=False)
        usable = len(shots["time_s"])
        return {
            "examples": usable,
            "signature": signal_signature(np.linalg.norm(prepared.motion.rate_dps, axis=1)),
            "shots": len(prepared.fired_s),
            "usable_share": usable / len(prepared.fired_s) if len(prepared.fired_s) else 1.0,
            "still_axes": (np.ptp(prepared.motion.rate_dps[:, [0, 2]], axis=0) == 0).sum(),
            "median_miss": float(np.median(shots["miss"])) if usable else 0.0,
        }

    def preprocess(self, recording: Recording) -> dict[str, np.ndarray]:
        return labelled_shots(open_recording(recording))

    def features(
        self, recordings: Mapping[str, Recording], load: Callable[[str], Columns], settings: Any
    ) -> Iterator[tuple[str, Examples]]:
        return build_examples(recordings, load)

    def candidates(self, settings: TrainSettings, context: Context) -> list[Candidate]:
        from quietmark.shot.training.candidates import candidates

        return candidates(settings, context.seed)

    def predict(self, model: Predictor, examples: Examples) -> pd.DataFrame:
        forecaster, arrays = Forecaster(model), examples.arrays
        if model.settings.get("reads_scores"):
            earlier = arrays["earlier"]
            arrays = {"before": earlier, "after": earlier, "ticks": earlier[:, None]}
        columns = {
            f"p_good_{moment}": forecaster.p_good(moment, arrays[moment])
            for moment in forecaster.settings.calibration
        }
        if forecaster.settings.miss:
            names = ("expected_miss", "miss_low", "miss_high")
            columns |= dict(zip(names, forecaster.miss(arrays["after"]), strict=True))
        if "ticks" in arrays:
            aimed = np.isfinite(arrays["ticks"][:, :, 0])
            chances = np.ones(aimed.shape)
            if aimed.any():
                chances[aimed] = forecaster.p_good("before", arrays["ticks"][aimed])
            columns["lowest_p_good"] = chances.min(axis=1)
        return pd.DataFrame(columns)

    def score(self, columns: Columns) -> dict[str, float]:
        return metrics.score(columns)

    def finish(
        self, fit: Fit, held_out: pd.DataFrame, settings: TrainSettings, context: Context
    ) -> tuple[Mapping[str, Any], list[str]]:
        return model_card.finish(fit, held_out, settings, context)

    def plots(self, held_out: pd.DataFrame, examples: Examples) -> list[Exhibit]:
        from quietmark.shot.training.plots import winner_plots

        return winner_plots(held_out)

    def study(
        self,
        bench: CrossValidator,
        examples: Examples,
        trials: Mapping[str, Trial],
        settings: TrainSettings,
        context: Context,
    ) -> list[Exhibit]:
        from quietmark.shot.paper.tables import study

        return study(bench, examples, settings, context)


TASK: Task = ShotTask()
