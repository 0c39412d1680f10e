"""A jump's positions as one vector, for a model of the grade."""

import numpy as np

from quietmark.goe.measuring.jumps.body import Body, body_of, span
from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.measuring.skeletons import ANKLES, HIPS, SHOULDERS, TOES, WRISTS, Skeletons

# What is measured in each phase, as shares of the body's length, with its value for a skater
# who glides upright. Heights look the same from every side, and so do level distances on average
# while the body turns.
MEASURES = {
    "hips_above_ice": 0.6,
    "shoulders_above_hips": 0.35,
    "lower_hand_above_ice": 0.65,
    "free_foot_lift": 0.1,
    "feet_apart": 0.25,
    "hands_apart": 0.4,
    "lean": 0.1,
}
# Each starts and ends in real seconds from take-off or landing, or at shares of the flight.
_ENTRY_S = {"approach": (-0.9, -0.4), "takeoff": (-0.4, 0.0)}
_AIR_SHARES = {"rising": (0.0, 0.5), "falling": (0.5, 1.0)}
_EXIT_S = {"touchdown": (0.0, 0.3), "check": (0.3, 0.8), "glide": (0.8, 1.4)}
FEATURE_NAMES = tuple(
    f"{phase}_{measure}" for phase in (*_ENTRY_S, *_AIR_SHARES, *_EXIT_S) for measure in MEASURES
)


def pose_features(skeletons: Skeletons, jump: Jump) -> np.ndarray:
    """One float32 for each of `FEATURE_NAMES`. A phase that was not seen reads as a glide."""
    duration_s = jump.landing_s - jump.takeoff_s
    slow_motion = jump.apparent_slow_motion or 1.0
    if jump.air_time_s is not None:
        slow_motion = duration_s / jump.air_time_s
    phases_s = np.vstack(
        [
            jump.takeoff_s + slow_motion * np.array(list(_ENTRY_S.values())),
            jump.takeoff_s + duration_s * np.array(list(_AIR_SHARES.values())),
            jump.landing_s + slow_motion * np.array(list(_EXIT_S.values())),
        ]
    )
    body = body_of(skeletons.between(phases_s.min(), phases_s.max()))
    features = np.tile(list(MEASURES.values()), (len(phases_s), 1))
    for row, (start_s, end_s) in enumerate(phases_s):
        if len(phase := body.between(start_s, end_s)):
            near = body.between(start_s - 0.3 * slow_motion, end_s + 0.3 * slow_motion)
            features[row] = np.median(_measures_px(phase), axis=1) / np.quantile(
                near.length_px, 0.75
            )
    return features.clip(-2, 2).ravel().astype(np.float32)


def _measures_px(body: Body) -> np.ndarray:
    hips, shoulders = body.middle_px(HIPS), body.middle_px(SHOULDERS)
    ankles, wrists = body.pair_px(ANKLES), body.pair_px(WRISTS)
    ice = body.points_px[:, ANKLES + TOES, 1].max(axis=1)
    return np.array(
        [
            ice - hips[:, 1],
            hips[:, 1] - shoulders[:, 1],
            ice - wrists[..., 1].max(axis=1),
            np.abs(ankles[:, 0, 1] - ankles[:, 1, 1]),
            span(ankles[:, 0] - ankles[:, 1]),
            span(wrists[:, 0] - wrists[:, 1]),
            np.abs(shoulders[:, 0] - body.middle_px(ANKLES)[:, 0]),
        ]
    )
