"""Each instrument or person that labels has its own point at which a saccade ends."""

import numpy as np

from quietmark.core.examples import Examples
from quietmark.core.model import Predictor
from quietmark.quiet_eye.measuring import detect
from quietmark.quiet_eye.training.examples import shot_windows
from quietmark.quiet_eye.training.metrics import OBJECTIVE, TOLERANCE_S, onset_scores

# The most shots that a threshold or a constant lag is fitted on.
TUNING_SHOTS = 400


def tuning_set(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Some shots' windows, and their durations in seconds."""
    some = examples.take(np.arange(0, len(examples), -(-len(examples) // TUNING_SHOTS)))
    return shot_windows(some), (some.index.time_s - some.index.qe_onset_s).to_numpy()


def constant_lag(
    model: Predictor, windows: np.ndarray, duration_s: np.ndarray
) -> tuple[float, float]:
    """The lag that centres the model's near misses, and its score with that lag removed."""
    found_s = detect.last_movement(model, windows).before_s
    near_s = (duration_s - found_s)[np.abs(duration_s - found_s) < 2 * TOLERANCE_S]
    lag_s = round(float(np.median(near_s)), 4) if len(near_s) else 0.0
    return lag_s, onset_scores(found_s + lag_s, duration_s)[OBJECTIVE]
