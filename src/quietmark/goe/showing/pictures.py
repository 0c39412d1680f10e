"""The report's pictures of jumps: slow motion, key frames and flight curves."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from quietmark.goe.answer import GradedJump
from quietmark.goe.showing.film import Film, as_jpeg
from quietmark.goe.showing.traces import LIMBS, Curve
from quietmark.reports.figures import BLUE, GREY, INK, ORANGE, new_figure
from quietmark.reports.page import Picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SLOWED = 4
_STEP_S = 1 / 30  # of life, from one frame of an animation to the next
_SKELETON = "#ffe14d"


@dataclass(frozen=True)
class Shown:
    name: str
    jump: GradedJump
    film: Film
    curve: Curve | None
    slow_motion: float

    def since_takeoff_s(self, clip_s: Sequence[float] | np.ndarray) -> np.ndarray:
        return (np.asarray(clip_s) - self.jump.takeoff_s) / self.slow_motion


def slow_motion(jumps: Sequence[Shown]) -> Picture:
    """One jump, or several side by side, which take off together."""
    clocks_s = [each.since_takeoff_s(each.film.time_s) for each in jumps]
    start_s, end_s = min(each[0] for each in clocks_s), max(each[-1] for each in clocks_s)
    step_s = max(_STEP_S, (end_s - start_s) / max(map(len, clocks_s)))
    side_px, frames = jumps[0].film.pictures[0].width, []
    for now_s in np.arange(start_s, end_s + step_s / 2, step_s):
        frames.append(Image.new("RGB", (side_px * len(jumps), side_px)))
        for place, (shown, clock_s) in enumerate(zip(jumps, clocks_s, strict=True)):
            picture = _with_skeleton(shown.film, int(np.abs(clock_s - now_s).argmin()))
            _caption(picture, f"{shown.name}   {now_s:+.2f} s")
            frames[-1].paste(picture, (place * side_px, 0))
    frames[0].save(
        buffer := io.BytesIO(),
        "WEBP",
        save_all=True,
        append_images=frames[1:],
        duration=round(1000 * SLOWED * step_s),
        quality=55,
        method=1,
    )
    names = " and ".join(each.name for each in jumps)
    return Picture(buffer.getvalue(), "image/webp", f"{names} in slow motion", is_large=True)


def key_frames(film: Film) -> list[Picture]:
    """Bare, as a skeleton would hide the blade."""
    return [
        Picture(as_jpeg(film.pictures[place]), "image/jpeg", f"{name}, {film.time_s[place]:.2f} s")
        for name, place in film.keys.items()
    ]


def flight_curves(jumps: Sequence[Shown]) -> list["Figure"]:
    """One plot, or none where no flight was seen."""
    if not any(each.curve for each in jumps):
        return []
    figure, axes = new_figure(height_in=2.3, width_in=6)
    for shown, colour in zip(jumps, (BLUE, ORANGE), strict=False):
        if curve := shown.curve:
            rise_cm, share = 100 * np.array(curve.rise_m), np.linspace(0, 1, 40)
            axes.plot(shown.since_takeoff_s(curve.time_s), rise_cm, ".", color=colour, alpha=0.6)
            air_s = shown.since_takeoff_s([shown.jump.landing_s])
            parabola_cm = 100 * curve.top_m * 4 * share * (1 - share)
            axes.plot(share * air_s, parabola_cm, color=colour, label=shown.name)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.axvline(0, color=INK, linewidth=0.8, linestyle="--")
    axes.set(title="Flight curve", xlabel="Seconds from take-off", ylabel="Body's rise (cm)")
    if len(jumps) > 1:
        axes.legend()
    return [figure]


def _with_skeleton(film: Film, place: int) -> Image.Image:
    picture = film.pictures[place].copy()
    joints_px = film.joints[place] * picture.width
    if np.isfinite(joints_px).all():
        pen = ImageDraw.Draw(picture)
        for colour, width_px in ((INK, 4), (_SKELETON, 2)):
            for limb in LIMBS:
                pen.line(joints_px[limb].ravel().tolist(), colour, width_px, joint="curve")
    return picture


def _caption(picture: Image.Image, text: str) -> None:
    font = ImageFont.load_default(14)
    ImageDraw.Draw(picture).text((8, 6), text, "white", font, stroke_width=2, stroke_fill=INK)
