"""The simulator's camera: a skater against ice, adverts and a crowd, written as an MP4 clip."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageDraw

from quietmark.readers.signals import SIMULATED_TAG

WIDTH_PX, HEIGHT_PX = 320, 180
RATE_HZ = Fraction(30000, 1001)
_PANORAMA_PX = 1280

Colour = tuple[int, ...]


@dataclass(frozen=True)
class Look:
    top: Colour
    legs: Colour
    skin: Colour
    hair: Colour
    boots: Colour
    build: float


@dataclass(frozen=True)
class Take:
    """Where the camera shows everything in each frame."""

    joints_px: Mapping[str, np.ndarray]
    pan_px: np.ndarray
    px_per_m: float
    ice_edge_px: int


def draw_look(rng: np.random.Generator) -> Look:
    skin = tuple(int(part) for part in np.array([232, 185, 155]) * rng.uniform(0.45, 1))
    top = _colour(rng, 10, 200)
    return Look(
        top=top,
        legs=(skin, top, (25, 25, 32))[rng.integers(3)],
        skin=skin,
        hair=tuple(int(part) for part in np.array([150, 110, 60]) * rng.uniform(0.1, 1.1)),
        boots=((20, 20, 20), (200, 195, 190))[rng.integers(2)],
        build=rng.uniform(0.9, 1.15),
    )


def film(joints_m: Mapping[str, np.ndarray], time_s: np.ndarray, rng: np.random.Generator) -> Take:
    """A camera that pans after the skater, never quite centred, from either side of the rink."""
    px_per_m = HEIGHT_PX * rng.uniform(0.25, 0.33)
    direction = rng.choice([-1, 1])
    sway = np.sin(time_s[:, None] * rng.uniform(0.5, 1.6, 3) + rng.uniform(0, 6, 3))
    behind_px = WIDTH_PX * (0.5 + rng.uniform(-0.08, 0.08) + 0.07 * (sway[:, 0] + sway[:, 1]))
    pan_px = direction * px_per_m * joints_m["hip"][:, 0] - behind_px
    ground_px = HEIGHT_PX * (rng.uniform(0.84, 0.92) + 0.015 * sway[:, 2])
    joints_px = {
        name: np.stack([direction * px_per_m * x - pan_px, ground_px - px_per_m * y], axis=1)
        for name, (x, y) in ((name, place.T) for name, place in joints_m.items())
    }
    return Take(joints_px, pan_px, px_per_m, int(HEIGHT_PX * rng.uniform(0.36, 0.62)))


def paint(take: Take, look: Look, rng: np.random.Generator) -> Iterator[np.ndarray]:
    backdrop = _backdrop(take.ice_edge_px, rng)
    coat, caption = _colour(rng, 10, 160), _colour(rng, 0, 120)
    steward_px, steward_step_px = rng.uniform(0, WIDTH_PX), rng.uniform(-2, 2)
    places = {name: place.tolist() for name, place in take.joints_px.items()}
    for frame, pan_px in enumerate(take.pan_px):
        left = int(0.6 * pan_px) % _PANORAMA_PX  # the far side of the rink passes more slowly
        image = backdrop.crop((left, 0, left + WIDTH_PX, HEIGHT_PX))
        pen = ImageDraw.Draw(image)
        x, y = (steward_px + steward_step_px * frame) % WIDTH_PX, take.ice_edge_px - 26
        pen.rectangle((x - 5, y - 16, x + 5, y), coat)
        pen.circle((x, y - 20), 4, look.skin)
        pen.rectangle((8, 6, 70, 18), caption)
        if rng.random() < 0.05:
            pen.circle((rng.uniform(0, WIDTH_PX), rng.uniform(0, y - 6)), 5, "white")  # a flash
        _paint_skater(pen, {name: place[frame] for name, place in places.items()}, look, take)
        yield np.asarray(image)


def write_clip(path: Path, frames: Iterable[np.ndarray]) -> None:
    with av.open(str(path), "w") as container:
        container.metadata["comment"] = SIMULATED_TAG
        # One thread, so that the bytes, and with them the clip's id, repeat.
        options = {"preset": "ultrafast", "crf": "27", "threads": "1"}
        stream = container.add_stream("libx264", RATE_HZ, options)
        stream.width, stream.height, stream.pix_fmt = WIDTH_PX, HEIGHT_PX, "yuv420p"
        reformatter = VideoReformatter()
        for picture in frames:
            frame = av.VideoFrame.from_numpy_buffer(picture, format="rgb24")
            container.mux(stream.encode(reformatter.reformat(frame, format="yuv420p", threads=1)))
        container.mux(stream.encode(None))


def _paint_skater(
    pen: ImageDraw.ImageDraw, at: Mapping[str, list[float]], look: Look, take: Take
) -> None:
    scale = take.px_per_m * look.build

    def bone(start: str, end: str, width_m: float, colour: Colour) -> None:
        pen.line(at[start] + at[end], colour, round(width_m * scale))
        pen.circle(at[end], width_m * scale / 2 - 0.5, colour)

    for side in ("free", "skating"):
        bone("hip", f"{side} knee", 0.14, look.legs)
        bone(f"{side} knee", f"{side} foot", 0.1, look.legs)
        bone(f"{side} foot", f"{side} toe", 0.09, look.boots)
        bone(f"{side} shoulder", f"{side} elbow", 0.08, look.top)
        bone(f"{side} elbow", f"{side} hand", 0.07, look.skin)
    bone("neck", "hip", 0.24, look.top)
    bone("free shoulder", "skating shoulder", 0.1, look.top)
    x, y = at["head"]
    pen.circle((x, y - 0.02 * scale), 0.11 * scale, look.hair)
    pen.circle((x, y + 0.02 * scale), 0.08 * scale, look.skin)


def _backdrop(ice_edge_px: int, rng: np.random.Generator) -> Image.Image:
    """The rink's far side as one strip, whose start is repeated at its end."""
    boards_px = ice_edge_px - 26
    crowd = rng.uniform(0, 1, (boards_px // 4 + 1, _PANORAMA_PX // 4, 1)) ** 3
    crowd = 15 + crowd * rng.uniform(0.5, 1, (*crowd.shape[:2], 3)) * rng.uniform(70, 220)
    ice = rng.uniform(215, 240) + rng.uniform(-6, 10, 3)
    strip = ice + rng.normal(0, 2.5, (HEIGHT_PX, _PANORAMA_PX // 32, 1)).repeat(32, axis=1)
    strip[:boards_px] = crowd.repeat(4, axis=0).repeat(4, axis=1)[:boards_px]
    strip[boards_px:ice_edge_px] = 0.95 * ice
    strip[ice_edge_px - 3 : ice_edge_px] = _colour(rng, 20, 220)
    image = Image.fromarray(strip.clip(0, 255).astype(np.uint8))
    pen = ImageDraw.Draw(image)
    for left in range(0, _PANORAMA_PX, 160):
        colour, letters = _colour(rng, 0, 220), rng.integers(4, 10)
        for x in left + rng.integers(30) + 12 * np.arange(letters):
            box = (x, boards_px + rng.integers(4, 9), x + rng.integers(4, 10), ice_edge_px - 8)
            (pen.ellipse, pen.rectangle)[rng.integers(2)](
                list(map(int, box)), outline=colour, width=3
            )
    return Image.fromarray(np.hstack([np.asarray(image), np.asarray(image)[:, :WIDTH_PX]]))


def _colour(rng: np.random.Generator, low: int, high: int) -> Colour:
    return tuple(rng.integers(low, high, 3).tolist())
