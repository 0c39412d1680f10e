"""What one viewing comes to: judging error, fixations, and time on each area."""

from dataclasses import dataclass

import numpy as np

from quietmark.gaze.areas import ELSEWHERE, MISSING, areas_from_boxes, areas_from_hits, on_body
from quietmark.gaze.fixations import detect_fixations, tracker_fixations
from quietmark.gaze.material import ShownJump, Watched
from quietmark.readers.gaze.reader import GazeRecording

FRAMES_BEFORE, FRAMES_AFTER = 150, 89
PAPER_FRAME_HZ = 30_000 / 1001
SAMPLE_HZ = 60  # every viewer counts alike, whatever their tracker's rate
HEAVY_LOSS = 0.2
LEAST_SEEN = 0.5  # of the window; with less gaze, a viewing's fixations are not counted
# The paper's 23.8 inch screen from 65 cm. Detection hardly changes from half to 1.5 times this.
PICTURE_WIDTH_DEG = 44.0


@dataclass(frozen=True)
class Measured:
    watched: Watched
    error: float  # NaN without both marks
    fixations: float  # NaN, like the next, with too little gaze
    fixation_ms: float
    window_s: float
    lost_share: float  # of the window, in which the tracker has no gaze at all
    own_fixations: bool
    # At `SAMPLE_HZ` through the window:
    time_s: np.ndarray
    xy_px: np.ndarray
    areas: np.ndarray | None  # None with neither the export's areas nor boxes
    on_body: np.ndarray | None


def window_s(jump: ShownJump) -> tuple[float, float]:
    """The paper's 240 frames, or the same eight seconds at another frame rate, within the clip."""
    clip = jump.clip
    frame_hz = clip.rate_hz if round(clip.rate_hz) == 30 else PAPER_FRAME_HZ
    takeoff_s = float(clip.time_s[clip.frame_at(np.array(jump.takeoff_s))])
    return (
        max(takeoff_s - FRAMES_BEFORE / frame_hz, 0.0),
        min(takeoff_s + (FRAMES_AFTER + 1) / frame_hz, clip.duration_s),
    )


def measure(watched: Watched, jump: ShownJump) -> Measured:
    start_s, end_s = window_s(jump)
    # A little more than the window, so that a fixation across its edge is seen whole.
    gaze = watched.viewing.gaze.between(start_s - 1, end_s + 1)
    size_px = np.array([jump.clip.width_px, jump.clip.height_px])
    on_picture = ((gaze.xy_px >= 0) & (gaze.xy_px < size_px)).all(axis=1)
    xy_px = np.where(np.reshape(on_picture, (-1, 1)), gaze.xy_px, np.nan)

    time_s = start_s + np.arange(round((end_s - start_s) * SAMPLE_HZ)) / SAMPLE_HZ
    nearest = gaze.sample_near(time_s, within_s=0.75 / min(gaze.rate_hz, SAMPLE_HZ))
    sampled_px = np.vstack([xy_px, [np.nan, np.nan]])[nearest]
    seen = np.isfinite(sampled_px[:, 0])

    sides_px = jump.boxes.at(time_s) if jump.boxes else None
    areas: np.ndarray | None
    hits = areas_from_hits(gaze.areas)
    # An export has its areas' columns throughout, even for a clip on which none was drawn.
    if hits is not None and (hits != ELSEWHERE).any():
        areas = np.where(seen, np.append(hits, ELSEWHERE)[nearest], MISSING)
    else:
        areas = None if sides_px is None else areas_from_boxes(sampled_px, sides_px)

    spans_s = _fixations(gaze, xy_px, size_px).clip(start_s, end_s)
    durations_s = np.diff(spans_s)[:, 0]
    durations_s = durations_s[durations_s > 0.75 / gaze.rate_hz]  # with a sample inside
    enough = seen.mean() >= LEAST_SEEN
    return Measured(
        watched,
        error=abs(watched.viewing.mark - jump.goe),
        fixations=len(durations_s) if enough else np.nan,
        fixation_ms=1000 * durations_s.sum() if enough else np.nan,
        window_s=end_s - start_s,
        lost_share=float(np.append(np.isnan(gaze.xy_px[:, 0]), True)[nearest].mean()),
        own_fixations=gaze.fixation is not None,
        time_s=time_s,
        xy_px=sampled_px,
        areas=areas,
        on_body=None if sides_px is None else on_body(sampled_px, sides_px),
    )


def _fixations(gaze: GazeRecording, xy_px: np.ndarray, size_px: np.ndarray) -> np.ndarray:
    """The tracker's own that touch the picture, or else those detected on it."""
    if gaze.fixation is None or not len(xy_px):
        return detect_fixations(
            gaze.time_s, xy_px * PICTURE_WIDTH_DEG / size_px.max(), gaze.rate_hz
        )
    touching = np.isin(gaze.fixation, gaze.fixation[np.isfinite(xy_px[:, 0])])
    return tracker_fixations(gaze.time_s, np.where(touching, gaze.fixation, np.nan), gaze.rate_hz)
