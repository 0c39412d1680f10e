"""How shot recordings are added, checked and made into examples."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.recording import Draft, Recording
from quietmark.core.task import (
    Check,
    Columns,
    DataPreparation,
)
from quietmark.core.training.signature import signal_signature
from quietmark.shot.measuring.preparation import prepare
from quietmark.shot.options import AddOptions
from quietmark.shot.training.examples import (
    build_examples,
    labelled_shots,
    mended_labels,
    open_recording,
    teaching_shots,
    to_draft,
)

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


class ShotData(DataPreparation):
    """It has no settings: the windows are the paper's, and a live stream must cut them alike."""

    checks = _CHECKS

    def drafts(self, files: Sequence[Path], options: AddOptions) -> list[Draft]:
        return [to_draft(each, options) for each in prepare(files, options, options.labels)]

    def summarise(self, recording: Recording) -> dict[str, float]:
        prepared = open_recording(recording)
        teaches = teaching_shots(recording, prepared)
        shots = labelled_shots(prepared, teaches, with_ticks=False)
        usable = len(shots["time_s"])
        return {
            "examples": usable,
            "signature": signal_signature(np.linalg.norm(prepared.motion.rate_dps, axis=1)),
            "shots": len(prepared.fired_s),
            "usable_share": usable / teaches.sum() if teaches.any() else 1.0,
            "still_axes": (np.ptp(prepared.motion.rate_dps[:, [0, 2]], axis=0) == 0).sum(),
            "median_miss": float(np.median(shots["miss"])) if usable else 0.0,
        }

    def preprocess(self, recording: Recording) -> dict[str, np.ndarray]:
        prepared = open_recording(recording)
        return labelled_shots(prepared, teaching_shots(recording, prepared))

    def features(
        self, recordings: Mapping[str, Recording], load: Callable[[str], Columns], settings: Any
    ) -> Iterator[tuple[str, Examples]]:
        return build_examples(recordings, load)

    def mended_labels(self, recording: Recording) -> dict[str, pd.DataFrame]:
        return mended_labels(recording)


DATA = ShotData()
