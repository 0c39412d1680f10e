"""A grade from a jump's skeletons: its positions, and what was measured of its flight."""

import numpy as np

from quietmark.core.model import Predictor
from quietmark.goe.measuring.jumps.features import pose_features
from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.measuring.skeletons import Skeletons

NETWORK = "pose_grade"
MEASURES = (
    "height_m", "distance_m", "landing_speed_ms", "revolutions", "tilt_deg", "arm_spread",
    "leg_spread", "landing_held_s", "fall", "hand_down",
)  # fmt: skip
_FARTHEST_SD = 4


def describe_jump(skeletons: Skeletons, jump: Jump) -> np.ndarray:
    """The `MEASURES`, which are NaN where they could not be taken, and then the positions."""
    measured = np.array([getattr(jump, name) for name in MEASURES], dtype=np.float32)
    return np.concatenate([measured, pose_features(skeletons, jump)])


def standardised(features: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """What is missing counts as usual, and one wild value cannot carry the grade."""
    return np.nan_to_num((features - centre) / spread).clip(-_FARTHEST_SD, _FARTHEST_SD)


def above_mean_and_novelty(model: Predictor, features: np.ndarray) -> tuple[float, float]:
    """The grade less the training jumps' mean, and how far the jump is from those, in their SDs."""
    scores = standardised(features, *np.array(model.settings["pose_scale"]))
    return float(model.run(NETWORK, scores[None])[0][0, 0]), float(np.sqrt(np.mean(scores**2)))
