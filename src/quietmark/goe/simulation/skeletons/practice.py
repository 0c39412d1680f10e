"""A stretch of practice, performed and filmed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from quietmark.goe.measuring.skeletons import Skeletons
from quietmark.goe.simulation.skeletons.camera import film
from quietmark.goe.simulation.skeletons.figure import joints_m
from quietmark.goe.simulation.skeletons.jumping import jump
from quietmark.goe.simulation.skeletons.pose_noise import as_seen
from quietmark.goe.simulation.skeletons.skating import MOVES
from quietmark.goe.simulation.skeletons.timeline import Timeline, TrueJump

Move = Callable[[Timeline], None]


@dataclass(frozen=True)
class Practice:
    skeletons: Skeletons
    jumps: list[TrueJump]


def improvise(rng: np.random.Generator, duration_s: float, jump_share: float) -> Timeline:
    """At least that long, with that share of its moves being jumps."""
    line = Timeline(rng, leg_m=rng.uniform(0.72, 1.03))
    moves, shares = list(MOVES), list(MOVES.values())
    while line.now_s < duration_s:
        if rng.random() < jump_share:
            jump(line)
        else:
            moves[rng.choice(len(moves), p=shares)](line)
    return line


def perform(rng: np.random.Generator, moves: Sequence[Move]) -> Timeline:
    """By a skater of middling size."""
    line = Timeline(rng, leg_m=0.86)
    for move in moves:
        move(line)
    return line


def record(
    line: Timeline, rate_hz: float, noise: float = 1.0, jolts: float = 0.0, is_close: bool = False
) -> Practice:
    time_s = np.arange(0, line.now_s, 1 / rate_hz)
    joints = joints_m(line.motion(time_s), time_s, line.leg_m, line.rng)
    footage = film(joints, time_s, line.rng, jolts, is_close)
    return Practice(as_seen(footage, time_s, line.rng, noise), line.jumps)
