"""Heat maps of where the specialists looked, as CenterNet draws its key points."""

import numpy as np

# The paper's "size of the object", taken as CenterNet's radius, in cells of the map.
RADIUS = 2.0
NOT_WATCHED = -1.0


def heat_maps(places: np.ndarray, cells: int) -> np.ndarray:
    """From (..., viewers, 2) fractions of a picture to (..., cells, cells).

    Each viewer's cell holds exactly 1. A picture that nobody was seen to look at is NOT_WATCHED.
    """
    sigma = (2 * RADIUS + 1) / 6
    offsets = np.arange(cells) - np.floor(places * cells)[..., None]
    bells = np.nan_to_num(np.exp(-(offsets**2) / (2 * sigma**2))).astype(np.float32)
    heat = np.zeros((*places.shape[:-2], cells, cells), np.float32)
    for bell in np.moveaxis(bells, -3, 0):
        heat = np.maximum(heat, bell[..., 1, :, None] * bell[..., 0, None, :])
    heat[np.isnan(places).all(axis=(-1, -2))] = NOT_WATCHED
    return heat
