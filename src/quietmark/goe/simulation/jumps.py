"""Simulated double axels: clips, kinematics, a panel's marks, and six viewers' gaze."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from quietmark.core.recording import Draft
from quietmark.core.settings import Strict
from quietmark.goe.measuring.grades import DEFAULT_ELEMENT, domain_of, panel_grade
from quietmark.goe.simulation import rink, skater, viewers
from quietmark.readers.signals import HIGHEST_MARK, LOWEST_MARK
from quietmark.readers.tables.table import write_table

FRAME_S = np.arange(270) / float(rink.RATE_HZ)
JUDGES = 9
# With rounding, these give a real judge's error, and that of the paper's viewers.
JUDGE_SD, VIEWER_SD = 0.6, 1.0
# A tracking system's error in height, distance and landing speed.
_TRACKING_SD = (0.02, 0.1, 0.25)
_VIEWING_S = 10.0
_DOMAIN = domain_of(DEFAULT_ELEMENT)


class SimulateSettings(Strict):
    skaters: int = Field(ge=1)
    jumps_each: int = Field(ge=1)
    watched: int = Field(ge=0)


@dataclass(frozen=True)
class Filmed:
    athlete: str
    draft: Draft
    jump: skater.SimulatedJump
    take: rink.Take


def simulate(scratch: Path, settings: SimulateSettings, seed: int) -> Iterator[tuple[str, Draft]]:
    filmed = []
    for number in range(settings.skaters):
        for each in film_skater(scratch, seed, number, settings.jumps_each):
            filmed.append(each)
            yield each.athlete, each.draft
    watched = _choose_watched(filmed, settings.watched)
    rng = np.random.default_rng(seed)
    half = (len(watched) + 1) // 2
    for viewer in viewers.draw_viewers(rng):
        for block, clips in enumerate((watched[:half], watched[half:]), start=1):
            if clips:
                yield viewer.name, _viewing_block(scratch, viewer, block, clips, rng)


def film_skater(scratch: Path, seed: int, number: int, jumps: int) -> Iterator[Filmed]:
    rng = np.random.default_rng([seed, number + 1])
    athlete, skill, look = f"sim-{number + 1:02d}", rng.normal(), rink.draw_look(rng)
    for attempt in range(jumps):
        jump = skater.draw_jump(skill, rng.uniform(5.05, 5.95), rng)
        take = rink.film(skater.move(jump, FRAME_S, rng), FRAME_S, rng)
        path = scratch / f"{athlete}-jump-{attempt + 1}.mp4"
        rink.write_clip(path, rink.paint(take, look, rng))
        yield Filmed(athlete, _clip_draft(path, jump, take, rng), jump, take)


def _marks(opinions: np.ndarray) -> np.ndarray:
    return np.clip(np.round(opinions), LOWEST_MARK, HIGHEST_MARK).astype(int)


def _clip_draft(
    path: Path, jump: skater.SimulatedJump, take: rink.Take, rng: np.random.Generator
) -> Draft:
    marks = _marks(rng.normal(jump.merit, JUDGE_SD, JUDGES))
    true = jump.height_m, jump.distance_m, jump.landing_speed_ms
    height_m, distance_m, speed_ms = np.abs(rng.normal(true, _TRACKING_SD)).round(2).tolist()
    takeoff_s, landing_s = (
        round(float(FRAME_S[np.abs(FRAME_S - moment_s).argmin()]), 4)
        for moment_s in (jump.takeoff_s, jump.takeoff_s + jump.air_time_s)
    )
    body = np.stack(list(take.joints_px.values()))
    margin_px = np.array([0.15, 0.12]) * take.px_per_m
    corners = np.hstack([body.min(axis=0) - margin_px, body.max(axis=0) + margin_px * (1, 0.4)])
    boxes = pd.DataFrame(corners.round(1), columns=["left_px", "top_px", "right_px", "bottom_px"])
    boxes.insert(0, "time_s", FRAME_S.round(4))
    return Draft(
        kind="video",
        domain=_DOMAIN,
        files=[path],
        simulated=True,
        labels={"marks": pd.DataFrame({"mark": marks}), "boxes": boxes},
        details={
            "goe": round(panel_grade(marks), 4),
            "takeoff_s": takeoff_s,
            "landing_s": landing_s,
            "height_m": height_m,
            "distance_m": distance_m,
            "landing_speed_ms": speed_ms,
        },
    )


def _choose_watched(filmed: Sequence[Filmed], count: int) -> list[Filmed]:
    """As in the paper: jumps with no mark below 0, of as many different skaters as there are."""
    clean = [each for each in filmed if each.draft.labels["marks"]["mark"].min() >= 0]
    repeats = pd.Series([each.athlete for each in clean], dtype=object)
    order = np.argsort(repeats.groupby(repeats).cumcount().to_numpy(), kind="stable")
    return [clean[at] for at in order[:count]]


def _viewing_block(
    scratch: Path,
    viewer: viewers.Viewer,
    block: int,
    clips: Sequence[Filmed],
    rng: np.random.Generator,
) -> Draft:
    starts_s = _VIEWING_S * np.arange(len(clips))
    time_s = np.arange(round(_VIEWING_S * viewers.RATE_HZ) * len(clips)) / viewers.RATE_HZ
    frame_px = rink.WIDTH_PX, rink.HEIGHT_PX
    # Between clips the viewer rests on the middle of the screen.
    xy_px = rng.normal(np.array(frame_px) / 2, 0.2, (len(time_s), 2))
    for start_s, each in zip(starts_s, clips, strict=True):
        seen = viewers.watch(viewer, each.take.joints_px, FRAME_S, frame_px, rng)
        xy_px[round(start_s * viewers.RATE_HZ) :][: len(seen)] = seen
    path = scratch / f"{viewer.name}-block-{block}.csv"
    table = pd.DataFrame({"time_s": time_s, "x_px": xy_px[:, 0], "y_px": xy_px[:, 1]})
    write_table(path, table.round({"x_px": 1, "y_px": 1}), simulated=True, decimals=4)
    errors = rng.normal(viewer.bias, VIEWER_SD, len(clips))
    viewings = pd.DataFrame(
        {
            "clip": [each.draft.id for each in clips],
            "block": block,
            "mark": _marks(np.array([each.jump.merit for each in clips]) + errors),
            "start_s": starts_s,
        }
    )
    return Draft("gaze", _DOMAIN, [path], True, {"viewings": viewings}, {"role": viewer.role})
