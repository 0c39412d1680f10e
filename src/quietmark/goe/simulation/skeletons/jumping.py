"""Jumps: a push from a bent knee, a free flight, and a landing that goes well or badly."""

from collections.abc import Sequence

from quietmark.goe.measuring.flight import GRAVITY_MS2
from quietmark.goe.simulation.skeletons import poses
from quietmark.goe.simulation.skeletons.poses import Pose
from quietmark.goe.simulation.skeletons.timeline import BACKWARDS, FORWARDS, Timeline, TrueJump

ENDINGS = {"clean": 0.62, "combination": 0.18, "step_out": 0.08, "hand_down": 0.04, "fall": 0.08}
# For 0 to 4 nominal turns: how common it is, and its shortest and longest air time in seconds.
_TURNS = (0.06, 0.27, 0.4, 0.23, 0.04)
_AIR_S = ((0.28, 0.6), (0.27, 0.58), (0.34, 0.62), (0.5, 0.74), (0.64, 0.8))
_LEAVING_HIPS = 1.11  # in leg lengths, on the toe pick


def jump(line: Timeline, ending: str | None = None, turns: int | None = None) -> None:
    """One jump or a combination. `ending` and `turns`, of the first, are drawn unless given."""
    rng = line.rng
    takeoff = poses.TAKEOFFS[rng.integers(len(poses.TAKEOFFS))]
    is_off_ice = ending is None and rng.random() < 0.1
    line.speed_ms = rng.uniform(0, 1) if is_off_ice else rng.uniform(1.5, 6.5)
    facing = FORWARDS if takeoff is poses.AXEL else BACKWARDS
    entry_hips = rng.uniform(0.86, 1.0)
    if rng.random() < 0.5:  # a turn or a step straight into it
        line.key(
            rng.uniform(0.3, 0.8), poses.GLIDE, rng.uniform(0.72, 0.9), line.turn_to(facing + 0.5)
        )
        line.key(rng.uniform(0.2, 0.5), poses.GLIDE, rng.uniform(0.9, 1.02), 0.2)
        line.key(rng.uniform(0.25, 0.5), takeoff[0], entry_hips, 0.3)
    else:
        line.key(rng.uniform(0.4, 0.8), takeoff[0], 0.93, line.turn_to(facing))
        line.key(rng.uniform(0.2, 0.8), takeoff[0], entry_hips)
    bend = rng.uniform(0.22, 0.48)
    sinking_s = rng.uniform(0.25, 0.75)
    # The free leg swings back on the way down, unless it stays in front for a loop.
    if takeoff is not poses.LOOP:
        reaching = poses.blended(takeoff[1], poses.reaching_back(takeoff[1]), rng.uniform(0, 1.2))
        drop = line.hips - (_LEAVING_HIPS - bend)
        line.key(0.6 * sinking_s, reaching, line.hips - 0.65 * drop, 0, -1.4 * drop / sinking_s)
        sinking_s *= 0.4
    line.key(sinking_s, takeoff[1], _LEAVING_HIPS - bend, rng.uniform(-0.05, 0.15))
    while True:
        ending = ending or str(rng.choice(list(ENDINGS), p=list(ENDINGS.values())))
        turns = int(rng.choice(len(_TURNS), p=_TURNS)) if turns is None else turns
        falling = _fly(line, takeoff, bend, turns, ending)
        sinking = rng.uniform(0.1, 0.3)
        bend = _LEAVING_HIPS - line.hips + sinking
        absorbing_s = rng.uniform(2, 3) * sinking / falling
        line.speed_ms *= rng.uniform(0.6, 0.95)
        if ending != "combination":
            _finish(line, ending, absorbing_s, bend)
            return
        takeoff = poses.LOOP if rng.random() < 0.4 else poses.TOE_LOOP
        if takeoff is poses.LOOP:
            line.key(absorbing_s, takeoff[1], _LEAVING_HIPS - bend, line.turn_to(BACKWARDS + 0.1))
        else:
            line.key(absorbing_s, poses.ABSORBING, _LEAVING_HIPS - bend, line.turn_to(BACKWARDS))
            line.key(rng.uniform(0.1, 0.5), takeoff[1], _LEAVING_HIPS - bend, rng.uniform(0, 0.1))
        ending, turns = None, int(rng.choice([1, 2, 2, 3]))


def _push(line: Timeline, takeoff: Sequence[Pose], bend: float, rising: float, turn: float) -> None:
    """From the deepest bend until the blade leaves. `turn` is made while still on the ice."""
    rng = line.rng
    _, bent, leaving = takeoff
    # The hips are at their fastest a little earlier: the ankle's last stretch cannot keep up.
    stretch_s = rng.uniform(0.015, 0.045)
    fastest = rising + GRAVITY_MS2 / line.leg_m * stretch_s
    top = _LEAVING_HIPS - stretch_s * (rising + fastest) / 2
    depth = max(top - (_LEAVING_HIPS - bend), 0.05)
    push_s = rng.uniform(1.7, 2.9) * depth / fastest
    halfway = poses.blended(bent, leaving, rng.uniform(0.25, 0.6))
    if rng.random() < 0.7:
        halfway = poses.with_arms(halfway, poses.ARM_SWING)
    # Halfway along the cubic that starts at rest and ends at the fastest.
    hips = top - depth / 2 - push_s * fastest / 8
    line.key(push_s / 2, halfway, hips, 0.3 * turn, 1.5 * depth / push_s - fastest / 4)
    line.key(push_s / 2, None, top, 0.55 * turn, fastest)
    line.key(stretch_s, leaving, _LEAVING_HIPS, 0.15 * turn, rising)


def _fly(line: Timeline, takeoff: Sequence[Pose], bend: float, turns: int, ending: str) -> float:
    """From the deepest bend to touchdown. Returns the speed of descent, in leg lengths."""
    rng = line.rng
    air_s = rng.uniform(*_AIR_S[turns])
    gravity = GRAVITY_MS2 / line.leg_m
    rising = rng.uniform(-0.06, 0.01) / air_s + gravity * air_s / 2
    on_ice = rng.uniform(0.1, 0.4 if takeoff is poses.AXEL else 0.7)  # of a turn
    _push(line, takeoff, bend, rising, on_ice if turns else 0.0)
    takeoff_s = line.now_s
    revolutions = rng.uniform(0, 0.15)
    if turns:
        short = rng.uniform(0, 0.35)  # of landing backwards
        planned = turns - 0.3
        if takeoff is poses.AXEL:  # half a turn more, or half a turn less as in a waltz jump
            planned += 0.5 if turns < 3 and rng.random() < 0.6 else -0.4
        revolutions = planned + (BACKWARDS - short - line.facing - planned + 0.5) % 1 - 0.5
        revolutions = max(revolutions, 0.1)
    in_air = poses.TIGHT
    if revolutions < 1.2:
        loose = poses.LOOSE[rng.integers(len(poses.LOOSE))]
        in_air = poses.blended(in_air, loose, rng.uniform(0, 1.15))
    if rng.random() < 0.15:
        in_air = poses.with_arms(in_air, poses.ARMS[rng.integers(len(poses.ARMS))])
    last_share = last_turned = 0.0
    # The turn quickens as the arms close, and slows as they open.
    for share, turned, pose in (
        (0.35, rng.uniform(0.29, 0.37), in_air),
        (0.75, rng.uniform(0.74, 0.81), in_air),
        (1.0, 1.0, poses.blended(poses.TOUCHDOWN, poses.OPEN, rng.uniform(0, 0.7) ** 2)),
    ):
        flown_s = share * air_s
        line.key(
            (share - last_share) * air_s,
            pose,
            _LEAVING_HIPS + rising * flown_s - gravity * flown_s**2 / 2,
            (turned - last_turned) * revolutions,
            rising - gravity * flown_s,
        )
        last_share, last_turned = share, turned
    line.jumps.append(TrueJump(takeoff_s, line.now_s, revolutions, ending))
    # The toe pick gives way before the knee starts to brake.
    giving_s, falling = rng.uniform(0.005, 0.025), gravity * air_s - rising
    turn = 0.6 * revolutions * giving_s / air_s
    line.key(giving_s, None, line.hips - falling * giving_s, turn, -falling)
    return falling


def _finish(line: Timeline, ending: str, absorbing_s: float, bend: float) -> None:
    rng = line.rng
    checking = max(line.turn_to(BACKWARDS), 0) + rng.uniform(0, 0.2)
    hips = _LEAVING_HIPS - bend
    if ending == "fall":
        line.key(absorbing_s, poses.ABSORBING, 0.6, checking, -1.5)
        line.speed_ms *= 0.5
        line.key(rng.uniform(0.2, 0.4), poses.FALLEN, 0.13, rng.uniform(0, 0.4))
        line.speed_ms = 0.2
        line.key(rng.uniform(0.5, 1.2), poses.FALLEN, 0.13, rng.uniform(0, 0.3))
        line.key(rng.uniform(0.5, 0.9), poses.LUNGE, 0.5)
        line.key(rng.uniform(0.4, 0.8), poses.UPRIGHT, 0.95)
    elif ending == "hand_down":
        line.key(absorbing_s, poses.ABSORBING, hips, checking)
        line.key(rng.uniform(0.15, 0.3), poses.HAND_DOWN, 0.6, 0.1)
        line.key(rng.uniform(0.2, 0.3), poses.HAND_DOWN, 0.6)
        line.key(rng.uniform(0.4, 0.7), poses.GLIDE, 0.9)
    elif ending == "step_out":
        line.key(absorbing_s, poses.ABSORBING._replace(left_foot=(0, 0.2, 1.1)), hips, checking)
        line.key(rng.uniform(0.25, 0.5), poses.PUSH.mirrored(), 0.88, rng.uniform(0, 0.6))
        line.key(rng.uniform(0.3, 0.6), poses.GLIDE, 0.92, rng.uniform(0, 0.5))
    else:
        line.key(absorbing_s, poses.ABSORBING, hips, checking)
        slackness = rng.random() ** 3
        opening, checked = (
            poses.blended(pose, poses.GLIDE, slackness) for pose in (poses.OPENING, poses.CHECKED)
        )
        line.key(rng.uniform(0.12, 0.25), opening, hips - rng.uniform(0, 0.08), 0.03)
        line.key(rng.uniform(0.15, 0.35), checked, hips + rng.uniform(-0.08, 0.05), 0.03)
        line.key(rng.uniform(0.2, 1.2), checked, rng.uniform(min(hips, 0.9), 0.92))
