"""Numbers by which a recording is known again after it was saved in another form."""

import hashlib

import numpy as np

_PLACES = 66


def signal_signature(samples: np.ndarray) -> float:
    """Of one channel's length and of which way it bends here and there, whatever its unit."""
    some = samples[np.linspace(0, len(samples) - 1, _PLACES).astype(int)]
    bends = np.nan_to_num(np.diff(some, 2))
    return exact_signature(np.r_[len(samples), bends > 1e-9 * np.abs(bends).max()])


def exact_signature(values: np.ndarray) -> float:
    """Six bytes of their hash, which a float holds exactly."""
    return float(int.from_bytes(hashlib.sha256(values.tobytes()).digest()[:6]))
