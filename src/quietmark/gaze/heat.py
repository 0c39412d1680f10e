"""Heat maps of gaze: over a clip's frames, and on the skater's body."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.ndimage import gaussian_filter

from quietmark.gaze.areas import AREAS, BORDERS
from quietmark.gaze.material import ShownJump
from quietmark.gaze.measures import PICTURE_WIDTH_DEG, Measured, window_s
from quietmark.readers.skating.video import read_frames
from quietmark.reports.figures import INK, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOMENTS_S = (-1.0, 0.0, 0.3, 0.8)  # from take-off
AROUND_S = 0.1
_FRAME_PX = 400
_BODY = (-0.6, 0.6, 1.2, -0.2)  # left, right, bottom and top, in the skater's heights


def heat_map(
    xy: np.ndarray, extent: Sequence[float], shape: Sequence[int], sigma: float
) -> np.ndarray:
    """Smoothed counts that peak at 1, on a picture of this shape. `sigma` is in its pixels."""
    left, right, bottom, top = extent
    xy = xy[np.isfinite(xy).all(axis=1)]
    counts = np.histogram2d(xy[:, 1], xy[:, 0], shape, [[top, bottom], [left, right]])[0]
    heat = gaussian_filter(counts, sigma, mode="constant")
    return heat / heat.max() if heat.any() else heat


def over_frames(jump: ShownJump, measured: Sequence[Measured]) -> "Figure":
    """A row for each role, and a column for each moment of one jump."""
    clip = jump.clip
    start_s, end_s = window_s(jump)
    moments_s = [m for m in MOMENTS_S if start_s <= jump.takeoff_s + m < end_s] or [0.0]
    frames = read_frames(clip, jump.takeoff_s + np.array(moments_s), _FRAME_PX)
    frames = 90 + 0.6 * frames.mean(axis=-1, keepdims=True)  # pale grey, so only gaze has colour
    roles = sorted({one.watched.role for one in measured})
    row_in = min(9 / len(moments_s) * clip.height_px / clip.width_px, 2.6)
    figure, axes = new_figure(len(roles), len(moments_s), 0.3 + row_in * len(roles), squeeze=False)
    extent = (0, clip.width_px, clip.height_px, 0)
    one_degree_px = max(frames.shape[1:3]) / PICTURE_WIDTH_DEG
    for row, role in zip(axes, roles, strict=True):
        own = [one for one in measured if one.watched.role == role]
        for axis, moment_s, frame in zip(row, moments_s, frames, strict=True):
            at_s = jump.takeoff_s + moment_s
            xy_px = np.vstack([one.xy_px[abs(one.time_s - at_s) <= AROUND_S] for one in own])
            _show(axis, frame, heat_map(xy_px, extent, frame.shape[:2], one_degree_px), extent)
        row[0].set_ylabel(role)
    for axis, moment_s in zip(axes[0], moments_s, strict=True):
        axis.set_title(f"{moment_s:+.1f} s" if moment_s else "take-off")
    return figure


def on_the_body(measured: Sequence[Measured]) -> "Figure | None":
    """All of each role's gaze, moved and scaled with the skater's box."""
    by_role: dict[str, list[np.ndarray]] = {}
    for one in measured:
        if one.on_body is not None:
            by_role.setdefault(one.watched.role, []).append(one.on_body)
    if not by_role:
        return None
    figure, axes = new_figure(1, len(by_role), squeeze=False)
    edges = np.array([0, *BORDERS, 1])
    for axis, role in zip(axes[0], sorted(by_role), strict=True):
        heat = heat_map(np.vstack(by_role[role]), _BODY, (140, 120), 3)
        _show(axis, np.full((*heat.shape, 3), 245), heat, _BODY)
        axis.hlines(edges, *_BODY[:2], color=INK, linewidth=0.5)
        axis.set_yticks((edges[1:] + edges[:-1]) / 2, AREAS)
        axis.set_title(role)
    return figure


def _show(axis: Any, picture: np.ndarray, heat: np.ndarray, extent: Sequence[float]) -> None:
    from matplotlib import colormaps

    opacity = 0.75 * np.sqrt(heat)[..., None]
    colour = 255 * colormaps["YlOrRd"](heat)[..., :3]
    blended = (picture * (1 - opacity) + colour * opacity).astype(np.uint8)
    axis.imshow(blended, extent=extent, interpolation="none")
    axis.set(xticks=[], yticks=[])
    axis.spines[:].set_visible(False)
