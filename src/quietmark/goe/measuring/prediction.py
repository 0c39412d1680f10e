"""A model's answers for prepared clips. Training and analysis both come through here."""

from dataclasses import dataclass

import numpy as np

from quietmark.core.model import Predictor
from quietmark.errors import Remark
from quietmark.goe.measuring.picture_sampling import Sampling, moments_s
from quietmark.goe.measuring.pose_grading import above_mean_and_novelty
from quietmark.goe.measuring.scanning import SCAN_HZ, TAKEOFF_SCAN
from quietmark.goe.measuring.tracking import OUTLINE_PX
from quietmark.readers.signals import HIGHEST_MARK, LOWEST_MARK

# The take-off finder reads the outlines from this many scans before a moment to this many after.
FINDER_BEFORE, FINDER_AFTER = 6, 14
# A mark may be this many scans from the moment where the finder sees the take-off.
_MARK_SLACK = 3
_FARTHEST_SD = 5
OUTLINE_FEATURES = OUTLINE_PX**2 // 2
_BANDS = 8


@dataclass(frozen=True)
class Graded:
    """One jump."""

    grade: float  # with the kinematics, where `uses_kinematics`
    from_video: float
    uses_kinematics: bool
    # For each picture: its share of the attention, or what it adds to the grade. See `timeline`.
    moments: np.ndarray | None = None
    gaze: np.ndarray | None = None  # (pictures, rows, columns)


def grade(
    model: Predictor, pictures: np.ndarray | None, outlines: np.ndarray, kinematics: np.ndarray
) -> Graded:
    """`kinematics` count only where all three are there, and are like those seen in training."""
    settings = model.settings
    standard, known = _standard_kinematics(model, kinematics)
    moments = gaze = None
    if pictures is None:
        from_video = combined = settings["mean_grade"]
    elif settings["family"] == "vgg":
        rows = np.array([np.zeros(3), standard][: 1 + known])
        shown = np.broadcast_to(pictures, (len(rows), *pictures.shape))
        grades, attention, *maps = model.run("vgg", shown, rows)
        from_video, combined = grades[0, 0], grades[-1, 0]
        moments, gaze = attention[0, :, 0], maps[0][0] if maps else None
    else:
        maps = model.run("backbone", pictures)
        features = describe(maps[0], outlines, Sampling.model_validate(settings["sampling"]))
        moments = model.run("moments", features[None])[0][0]
        from_video = combined = settings["mean_grade"] + moments.sum()
        if "gaze_prior" in settings:
            looks = model.run("gaze", maps[0].reshape(-1, maps[0].shape[-1]))[0]
            gaze = (looks.reshape(maps[0].shape[:3]) + settings["gaze_prior"]).clip(0)
    if known and settings["family"] != "vgg":
        combined = _with_kinematics(model, from_video, kinematics)
    return Graded(_on_scale(combined), _on_scale(from_video), known, moments, gaze)


def grade_pose(
    model: Predictor, features: np.ndarray, kinematics: np.ndarray
) -> tuple[Graded, float]:
    """From `describe_jump`'s features. Also how unlike the training jumps this one is."""
    above_mean, novel = above_mean_and_novelty(model, features)
    from_video = model.settings["mean_grade"] + above_mean
    known = _standard_kinematics(model, kinematics)[1]
    combined = _with_kinematics(model, from_video, kinematics) if known else from_video
    return Graded(_on_scale(combined), _on_scale(from_video), known), novel


def _standard_kinematics(model: Predictor, kinematics: np.ndarray) -> tuple[np.ndarray, bool]:
    centre, spread = model.settings.get("kinematics", (np.nan, np.nan))
    standard = (kinematics - centre) / spread
    return standard, bool((np.abs(standard) < _FARTHEST_SD).all())


def _with_kinematics(model: Predictor, from_video: float, kinematics: np.ndarray) -> float:
    return model.run("kinematics", np.array([[from_video, *kinematics]]))[0][0, 0]


def _on_scale(grade: float) -> float:
    return float(np.clip(grade, LOWEST_MARK, HIGHEST_MARK))


def describe(maps: np.ndarray, outlines: np.ndarray, sampling: Sampling) -> np.ndarray:
    """For each picture, the skater's outline and then a backbone's maps on a coarse grid.

    Both are changes from the clip's own average, so costume and rink drop out. The left and right
    sides are added, so that the direction of travel matters less.
    """
    scans = np.round(TAKEOFF_SCAN + SCAN_HZ * moments_s(sampling)).astype(int)
    shapes = outlines[scans.clip(0, len(outlines) - 1)].astype(np.float32) / 255
    shapes = (shapes + shapes[:, :, ::-1])[:, :, : OUTLINE_PX // 2]
    bands = [part.mean(axis=1) for part in np.array_split(maps, min(_BANDS, maps.shape[1]), axis=1)]
    left, middle, right = (part.mean(axis=2) for part in np.array_split(np.stack(bands, 1), 3, 2))
    features = np.hstack([part.reshape(len(maps), -1) for part in (shapes, left + right, middle)])
    return features - features.mean(axis=0)


def interval(model: Predictor, graded: Graded) -> tuple[float, float]:
    reach = model.settings["reach" if graded.uses_kinematics else "reach_from_video"]
    return max(LOWEST_MARK, graded.grade - reach), min(HIGHEST_MARK, graded.grade + reach)


def finder_windows(outlines: np.ndarray) -> np.ndarray:
    """For each scan, how much of the skater is at each level around that moment."""
    levels = outlines.mean(axis=2, dtype=np.float32) / 255
    usual = np.median(levels, axis=0)
    levels = (levels - usual) / (usual.mean() + 0.02)
    padded = np.pad(levels, [(FINDER_BEFORE, FINDER_AFTER), (0, 0)])
    span = FINDER_BEFORE + FINDER_AFTER + 1
    windows = np.lib.stride_tricks.sliding_window_view(padded, span, axis=0)
    return windows.reshape(len(levels), -1)


def takeoff_evidence(model: Predictor, outlines: np.ndarray) -> np.ndarray:
    """For each scan, about 1 where a jump takes off and 0 elsewhere."""
    return model.run("takeoff", finder_windows(outlines))[0][:, 0]


def evidence_near(evidence: np.ndarray, at: int) -> float:
    return float(evidence[at - _MARK_SLACK : at + _MARK_SLACK + 1].max())


def novelty(model: Predictor, scene: np.ndarray) -> float:
    """How far a clip's scene is from the training clips', in their standard deviations."""
    scores = (scene - model.settings["scene_mean"]) / model.settings["scene_sd"]
    return float(np.sqrt(np.mean(scores**2)))


def objection(model: Predictor, novel: float, evidence: float) -> str | None:
    """Why this model should not grade the clip, if there is a reason."""
    if novel > model.settings["novelty_limit"]:
        return (
            f"The clip is unlike those the model learnt from: its scene differs by {novel:.1f}, "
            f"and the limit is {model.settings['novelty_limit']:.1f}. Film as for those clips, or "
            "add graded clips like this one and train again."
        )
    if evidence < model.settings["least_evidence"]:
        return Remark(
            "The model sees no jump like those that it learnt from. Check --takeoff-s, and give "
            "--slow-motion if the clip is slowed down.",
            ["takeoff_s", "slow_motion"],
        )
    return None
