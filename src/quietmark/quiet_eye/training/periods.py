"""How a table holds the Quiet Eye periods of a window."""

import json

import numpy as np


def encode_periods(periods_s: np.ndarray) -> str:
    """A window's (onset, offset) pairs, in seconds since its start, as one cell of a table."""
    return json.dumps(np.round(periods_s, 3).tolist())


def decode_periods(cell: str) -> np.ndarray:
    return np.array(json.loads(cell), dtype=float).reshape(-1, 2)
