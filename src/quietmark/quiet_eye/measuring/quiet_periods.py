"""Each shot's Quiet Eye, or the reason why it has none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from quietmark.core.model import Predictor
from quietmark.quiet_eye.measuring import detect, fixed_windows
from quietmark.quiet_eye.measuring.detect import GUARD, SHORTEST_QUIET_EYE_S
from quietmark.quiet_eye.measuring.trace import CLIPPED, FLAT, GAP, TRACE_HZ, Trace, inside
from quietmark.quiet_eye.measuring.velocities import SEEN, input_measures, scale_of
from quietmark.readers.signals import EogRecording

TASK = "quiet-eye"
Quality = Literal["good", "noisy", "one channel lost", "unusable"]
# Below this, saccades of a few degrees are lost in the noise.
GOOD_CONTRAST = 25.0
MOST_CLIPPED = 0.2
CHUNK = 256
# A switch may bounce, and no archer looses twice this fast.
BOUNCE_S = 0.2
FAULT_WORDING = {GAP: "has a gap", FLAT: "is flat", CLIPPED: "is clipped"}


class QuietEyeShot(BaseModel):
    release_s: float
    onset_s: float | None = None
    offset_s: float | None = None
    duration_ms: int | None = None
    # The model's own estimate that the onset is right to 100 ms.
    confidence: float | None = None
    quality: Quality = "unusable"
    reason: str | None = None
    score: float | None = None
    corrected: bool = False

    def begin_at(self, onset_s: float) -> None:
        self.onset_s, self.offset_s, self.reason = round(onset_s, 3), self.release_s, None
        self.duration_ms = round(1000 * (self.release_s - self.onset_s))


@dataclass(frozen=True)
class Threshold:
    """The velocity threshold, which needs no training and so can stand in for a model."""

    settings: Mapping[str, Any] = field(
        default_factory=lambda: {"method": "velocity", "width": 8, "threshold": 4, "lag_s": 0.0}
    )

    def run(self, network: str, *inputs: np.ndarray) -> list[np.ndarray]:
        raise KeyError(network)


def follower(model: Predictor | None) -> Predictor:
    """What follows the eye's movements: the model, unless it only knows windows around shots."""
    return model if model and model.settings["method"] in ("dilated", "velocity") else Threshold()


def finds_releases(model: Predictor | None, simulated: bool) -> bool:
    """What was learnt from simulated releases is offered on simulated signals only."""
    learnt_from = model.settings.get("releases") if model else None
    return learnt_from == "real" or (learnt_from == "simulated" and simulated)


def measure_shots(
    model: Predictor | None, recording: EogRecording, trace: Trace, release_s: np.ndarray
) -> tuple[list[QuietEyeShot], dict[str, list[float]]]:
    """The shots, and measures of the signal before each."""
    shots = [QuietEyeShot(release_s=round(float(time_s), 6)) for time_s in release_s]
    since_s = release_s - trace.start_s
    present = np.flatnonzero(inside(recording, release_s))
    for shot in shots:
        shot.reason = "the release lies outside the recording"
    releases = np.minimum(np.rint(since_s[present] * TRACE_HZ).astype(int), trace.values.shape[1])
    own_s = _window_model_durations(model, recording, since_s[present])
    measures: dict[str, list[float]] = {}
    for first in range(0, len(present), CHUNK):
        part = slice(first, first + CHUNK)
        windows = detect.windows_before(trace.values, releases[part])
        for name, values in input_measures(windows).items():
            measures.setdefault(name, []).extend(values.round(2).tolist())
        at = releases[part, None] - GUARD + np.arange(1 - SEEN, 1)
        faults = trace.faults.take(at, axis=1, mode="clip").transpose(1, 0, 2)
        # A movement beyond the rail leaves no mark, so stillness there proves nothing.
        overdriven = (faults == CLIPPED).mean(axis=-1) > MOST_CLIPPED
        windows[overdriven], faults[overdriven] = np.nan, CLIPPED
        onsets = detect.last_movement(follower(model), windows)
        contrast = np.where(onsets.usable, scale_of(windows).contrast, 0).max(axis=1)
        before_s = onsets.before_s if own_s is None else own_s[part]
        for row, number in enumerate(present[part]):
            shot, usable = shots[number], onsets.usable[row]
            if not usable.any():
                shot.reason = _why_unusable(faults[row])
                continue
            shot.quality = (
                "one channel lost"
                if not usable.all()
                else "good"
                if contrast[row] >= GOOD_CONTRAST
                else "noisy"
            )
            if np.isnan(before_s[row]):
                shot.reason = _why_no_onset(faults[row][usable], releases[part][row])
            elif before_s[row] < SHORTEST_QUIET_EYE_S:
                shot.reason = "the eye moved within 100 ms of the release"
            else:
                # The windows end on the trace's grid, and the release lies between its samples.
                shot.begin_at(
                    min(
                        trace.start_s + releases[part][row] / TRACE_HZ - before_s[row],
                        shot.release_s - SHORTEST_QUIET_EYE_S,
                    )
                )
                if model and model.settings["method"] == "dilated":
                    shot.confidence = round(float(onsets.confidence[row]), 2)
    return shots, measures


def _window_model_durations(
    model: Predictor | None, recording: EogRecording, since_s: np.ndarray
) -> np.ndarray | None:
    """From the constant or one of the paper's models, should it have won the contest."""
    if model is None or follower(model) is model:
        return None
    if model.settings["method"] == "constant":
        return np.full(len(since_s), model.settings["duration_s"])
    signals = fixed_windows.scenario_signals(recording.samples[:, 0], recording.rate_hz)
    start_s = fixed_windows.clean_start_s(since_s)
    windows = fixed_windows.cut(signals[model.settings["scenario"]], start_s)
    return fixed_windows.onsets_before(
        fixed_windows.find_periods(model, windows), since_s - start_s
    )


def _why_unusable(faults: np.ndarray) -> str:
    if fault := faults[:, -1].max():
        return f"the signal {FAULT_WORDING[fault]} before the release"
    return "no eye movement stands out from the noise before the release"


def _why_no_onset(faults: np.ndarray, release: int) -> str:
    if len(found := np.flatnonzero(faults.any(axis=0))):
        fault = faults[:, found[-1]].max()
        return f"the signal {FAULT_WORDING[fault]} where the fixation may have begun"
    if release < SEEN:
        return "the fixation began before the recording did"
    return f"no eye movement shows in the {SEEN // TRACE_HZ} s before the release"
