"""From a real clip's pixels to its jumps: as filmed, with the skater far away, and backwards.

python -m benchmarks.real.jump_clips DATA MODEL [PART]

The tracker was tuned on the clips of the part `tune`, and never on those of `score`.
"""

import json
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.real.jumps_scoring import false_jumps, match
from quietmark import api
from quietmark.goe.answer import GoeAnswer
from quietmark.readers.skating.video import Clip, read_clip, read_frames

MARKS = Path(__file__).with_name("clip_marks.csv")
FAR_SHARE, FAR_SIZE_PX = 0.1, (1920, 1080)


def score(data: Path, model: Path, parts: Iterable[str] = ("tune", "score")) -> dict:
    marks = pd.read_csv(MARKS, comment="#")
    return {
        "data": "real clips, with model-labelled marks",
        **{part: _score_part(data, model, marks[marks["part"] == part]) for part in parts},
    }


def clip_path(data: Path, name: str) -> Path:
    folder = data / "skating"
    if name == "broadcast_jump":
        return next(folder.glob("broadcast_clip/*.mp4"))
    return next(folder.glob(f"clips/{name}.m*"))


def write_clip(path: Path, frames: Iterable[np.ndarray], rate_hz: float) -> Path:
    with av.open(str(path), "w") as target:
        stream = target.add_stream("libx264", round(rate_hz), {"preset": "superfast", "crf": "20"})
        for number, frame in enumerate(frames):
            if not number:
                stream.height, stream.width = frame.shape[:2]
            target.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))))
        target.mux(stream.encode(None))
    return path


def frames_of(clip: Clip, width_px: int) -> np.ndarray:
    frames = read_frames(
        clip, clip.time_s, max(width_px, width_px * clip.height_px // clip.width_px)
    )
    return frames[:, : frames.shape[1] // 2 * 2, : frames.shape[2] // 2 * 2]


def from_afar(clip: Clip, skater_px: float) -> Iterator[np.ndarray]:
    """Shrunk until the skater is a tenth of a 1080p picture high, with its edges drawn out."""
    width_px, height_px = FAR_SIZE_PX
    scale = min(
        FAR_SHARE * height_px / skater_px, height_px / clip.height_px, width_px / clip.width_px
    )
    for frame in frames_of(clip, round(scale * clip.width_px)):
        small = Image.fromarray(frame)
        left, top = (width_px - small.width) // 2, (height_px - small.height) // 2
        margins = (top, height_px - small.height - top), (left, width_px - small.width - left)
        yield np.pad(frame, [*margins, (0, 0)], mode="edge")


def _score_part(data: Path, model: Path, marks: pd.DataFrame) -> dict:
    rows: dict[str, list[dict]] = {"as_filmed": [], "far_away": [], "backwards": []}
    with tempfile.TemporaryDirectory() as folder:
        for name, own in marks.groupby("clip"):
            path, own = clip_path(data, str(name)), own.dropna(subset="takeoff_frame")
            clip, answer = read_clip(path), api.goe(path, model=model)
            rows["as_filmed"] += _rows(name, clip, answer, own)
            if own.empty:
                continue
            copy = Path(folder, "copy.mp4")
            if (skater_px := _skater_px(answer)) is not None:
                write_clip(copy, from_afar(clip, skater_px), clip.rate_hz)
                rows["far_away"] += _rows(name, read_clip(copy), api.goe(copy, model=model), own)
            write_clip(copy, frames_of(clip, min(clip.width_px, 720))[::-1], clip.rate_hz)
            jumps = api.goe(copy, model=model).jumps
            rows["backwards"] += [{"given_a_height": each.height_m is not None} for each in jumps]
    backwards = [row["given_a_height"] for row in rows.pop("backwards")]
    return {
        **{name: _summary(pd.DataFrame(each)) for name, each in rows.items()},
        "backwards": {"jumps_reported": len(backwards), "given_a_height": sum(backwards)},
    }


def _skater_px(answer: GoeAnswer) -> float | None:
    skeletons = answer.skeletons(0) if answer.jumps else None
    if skeletons is None:
        return None
    # The points end at the eyes.
    return 1.08 * float(np.nanquantile(np.ptp(skeletons.points_px[..., 1], axis=1), 0.8))


def _rows(name: object, clip: Clip, answer: GoeAnswer, marks: pd.DataFrame) -> list[dict]:
    frames = marks[["takeoff_frame", "landing_frame"]].to_numpy()
    flights = np.interp(frames, np.arange(len(clip.time_s)), clip.time_s).tolist()
    rows: list[dict] = [{"clip": name, "false_jumps": false_jumps(answer.jumps, flights)}]
    for flight, label in zip(flights, marks.itertuples(), strict=True):
        jump = match(answer.jumps, *flight)
        row = {"clip": name, "is_slowed": bool(label.is_slowed), "found": jump is not None}
        if jump:
            errors = np.abs(np.subtract([jump.takeoff_s, jump.landing_s], flight)) * clip.rate_hz
            row["marks_within_2_frames"] = (errors <= 2).mean()
            row["given_a_height"] = jump.height_m is not None
            row["turns_off"] = abs((jump.revolutions or np.nan) - label.revolutions)
        rows.append(row)
    return rows


def _summary(table: pd.DataFrame) -> dict:
    """Counts, as there are too few jumps for an interval to say more."""
    jumps = table.dropna(subset="found")
    found = jumps[jumps["found"].astype(bool)]
    is_slowed = found["is_slowed"].astype(bool)
    return {
        "clips": table["clip"].nunique(),
        "jumps": len(jumps),
        "found": len(found),
        "missed_in": jumps["clip"].drop(found.index).tolist(),
        "clips_with_a_false_jump": table["clip"][table["false_jumps"] > 0].tolist(),
        "marks_within_2_frames": found["marks_within_2_frames"][~is_slowed].mean(),
        "turns_compared": int(found["turns_off"].count()),
        "within_half_a_turn": int((found["turns_off"] <= 0.5).sum()),
        "at_life_speed": int((~is_slowed).sum()),
        "at_life_speed_given_a_height": int(found["given_a_height"][~is_slowed].sum()),
        "slowed": int(is_slowed.sum()),
        "slowed_given_a_height": int(found["given_a_height"][is_slowed].sum()),
    }


if __name__ == "__main__":
    data, model, *parts = sys.argv[1:]
    found = score(Path(data), Path(model), parts or ("tune", "score"))
    print(json.dumps(found, indent=1, default=float))
