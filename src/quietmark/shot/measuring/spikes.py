"""Takes out a gyroscope's lone false samples, which would pass for a snatch or hide a shot."""

import numpy as np

from quietmark.shot.measuring.motion import Motion

# No hand turns a gun this much faster for one sample and then stops it again.
SMALLEST_SPIKE_DPS = 50.0
# A real blow rings in the accelerometer by at least this much.
_CALM_G = 0.12


def without_spikes(motion: Motion) -> Motion:
    """Each becomes the mean of its neighbours. Only a working accelerometer shows it false."""
    rate_dps, acc_g = motion.rate_dps, motion.acc_g
    if motion.sensor != "IMU" or len(motion) < 3:
        return motion
    steps_dps = np.abs(rate_dps[1:] - rate_dps[:-1])
    if steps_dps.max() <= SMALLEST_SPIKE_DPS:  # nearly always, and ten times a second
        return motion
    # Several times faster than `max` on rows of three.
    steps_dps = np.maximum(np.maximum(steps_dps[:, 0], steps_dps[:, 1]), steps_dps[:, 2])
    at = np.flatnonzero(np.minimum(steps_dps[1:], steps_dps[:-1]) > SMALLEST_SPIKE_DPS) + 1
    if not len(at) or not np.ptp(acc_g, axis=0).any():
        return motion
    across_dps = np.abs(rate_dps[at + 1] - rate_dps[at - 1]).max(axis=1)
    shaken_g = np.ptp(acc_g[[at - 1, at, at + 1]], axis=0).max(axis=1)
    at = at[(across_dps < steps_dps[at] / 4) & (shaken_g < _CALM_G)]
    mended_dps = rate_dps.copy()
    mended_dps[at] = (rate_dps[at - 1] + rate_dps[at + 1]) / 2
    return Motion(motion.time_s, mended_dps, acc_g, motion.sensor)
