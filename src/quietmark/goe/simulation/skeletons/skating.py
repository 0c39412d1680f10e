"""Everything else that a skater does, above all what could pass for a jump."""

from collections.abc import Callable

from quietmark.goe.measuring.flight import GRAVITY_MS2
from quietmark.goe.simulation.skeletons import poses
from quietmark.goe.simulation.skeletons.poses import Pose
from quietmark.goe.simulation.skeletons.timeline import BACKWARDS, FORWARDS, Timeline

# With the height of the hips in each, in leg lengths.
_HELD = (
    (poses.SPIRAL, 0.97),
    (poses.LUNGE, 0.55),
    (poses.EAGLE, 0.92),
    (poses.BENT_OVER, 0.85),
    (poses.SIT, 0.4),
    (poses.CHECKED, 0.8),
    (poses.FALLEN, 0.13),
)
_STEPS = (poses.GLIDE, poses.PUSH, poses.CROSSED, poses.KNEE_UP, poses.KICK, poses.UPRIGHT)
_SPINS = ((poses.SCRATCH, 1.0), (poses.SIT, 0.45), (poses.SPIRAL, 0.97), (poses.LAYBACK, 0.98))


def stroke(line: Timeline) -> None:
    """Strokes or crossovers, either way round."""
    rng = line.rng
    line.speed_ms = rng.uniform(2, 7)
    beat_s, low, high = rng.uniform(0.25, 0.7), rng.uniform(0.7, 0.88), rng.uniform(0.88, 1.0)
    second = poses.CROSSED if rng.random() < 0.5 else poses.PUSH.mirrored()
    line.key(0.5, poses.GLIDE, high, line.turn_to(FORWARDS if rng.random() < 0.5 else BACKWARDS))
    for _ in range(rng.integers(1, 3)):
        for pose in (poses.PUSH, second):
            line.key(beat_s, pose, low)
            line.key(beat_s, poses.GLIDE, high)


def steps(line: Timeline) -> None:
    """Turns, twizzles and kicks, with the knee going down and up."""
    rng = line.rng
    line.speed_ms = rng.uniform(1, 5)
    for _ in range(rng.integers(3, 8)):
        turn = rng.choice([0, 0, 0.5, 0.5, -0.5, 1, 2])
        after_s = rng.uniform(0.22, 0.6) * max(1, 0.8 * turn)
        line.key(after_s, _varied(line, _STEPS[rng.integers(len(_STEPS))]), _hips(line), turn)


def rise_and_sink(line: Timeline) -> None:
    """Up from a bent knee, through a turn or none, and down again: a flight's arc, on the ice."""
    rng = line.rng
    line.speed_ms = rng.uniform(2, 6)
    pace_s = rng.uniform(0.2, 0.8)
    low = (poses.PUSH, poses.CHECKED, poses.AXEL[1], poses.TOE_JUMP[1], poses.LOOP[1])
    for pose, hips in (
        (low[rng.integers(len(low))], rng.uniform(0.68, 0.88)),
        (poses.UPRIGHT if rng.random() < 0.6 else poses.GLIDE, rng.uniform(0.96, 1.04)),
        (low[rng.integers(len(low))], rng.uniform(0.68, 0.88)),
    ):
        line.key(pace_s * rng.uniform(0.8, 1.6), _varied(line, pose), hips, rng.uniform(-0.1, 0.4))


def walk_through(line: Timeline) -> None:
    """A jump's every pose, rehearsed without leaving the ice."""
    rng = line.rng
    entry, bent, leaving = poses.TAKEOFFS[rng.integers(len(poses.TAKEOFFS))]
    line.key(rng.uniform(0.4, 0.8), entry, 0.93)
    line.key(rng.uniform(0.3, 0.6), bent, rng.uniform(0.68, 0.88))
    line.key(rng.uniform(0.25, 0.5), leaving, rng.uniform(0.97, 1.06), rng.uniform(0, 0.5))
    turning_s = rng.uniform(0.15, 0.9)
    line.key(turning_s, poses.SCRATCH, rng.uniform(0.97, 1.06), turning_s * rng.uniform(0, 3))
    line.key(rng.uniform(0.25, 0.5), poses.ABSORBING, rng.uniform(0.72, 0.9), rng.uniform(0, 0.4))
    line.key(rng.uniform(0.3, 0.8), poses.CHECKED, 0.85)


def spin(line: Timeline) -> None:
    rng = line.rng
    line.key(rng.uniform(0.4, 0.8), poses.AXEL[1], rng.uniform(0.68, 0.85), 0.3)
    line.speed_ms = 0.05
    for _ in range(rng.integers(1, 5)):
        pose, hips = _SPINS[rng.integers(len(_SPINS))]
        rate_rps = rng.uniform(2, 5.5) if pose is poses.SCRATCH else rng.uniform(1.2, 3)
        pose = _varied(line, pose)
        for after_s in (rng.uniform(0.3, 0.8), rng.uniform(0.2, 1.5)):
            line.key(after_s, pose, hips + rng.uniform(-0.04, 0.04), rate_rps * after_s)
    line.speed_ms = 1.0
    line.key(rng.uniform(0.3, 0.5), poses.ABSORBING, rng.uniform(0.75, 0.9), 0.5)
    line.key(rng.uniform(0.3, 0.8), poses.CHECKED, 0.85, 0.1)


def hold(line: Timeline) -> None:
    """A spiral, a lunge, a fall from nothing, and the like."""
    rng = line.rng
    pose, hips = _HELD[rng.integers(len(_HELD))]
    line.key(rng.uniform(0.4, 1), _varied(line, pose), hips, rng.uniform(-0.3, 0.3))
    line.key(rng.uniform(0.2, 1.5), pose, hips)
    line.key(rng.uniform(0.4, 1), _varied(line, poses.UPRIGHT), 0.98)


def stand(line: Timeline) -> None:
    """A stop, then gestures and bends of the knees."""
    rng = line.rng
    line.speed_ms = 0.0
    for _ in range(rng.integers(2, 5)):
        hips = 0.99 if rng.random() < 0.7 else rng.uniform(0.55, 0.95)
        line.key(rng.uniform(0.35, 1), _varied(line, poses.UPRIGHT), hips, rng.normal(0, 0.15))


def walk(line: Timeline) -> None:
    rng = line.rng
    line.speed_ms, beat_s = rng.uniform(0.7, 2.5), rng.uniform(0.16, 0.32)
    line.key(0.5, poses.UPRIGHT, 0.98, line.turn_to(FORWARDS))
    for number in range(rng.integers(3, 7)):
        stride, passing = poses.STRIDE, poses.UPRIGHT._replace(left_foot=(0, 0, 0.85))
        line.key(beat_s, stride.mirrored() if number % 2 else stride, 0.93)
        line.key(beat_s, passing.mirrored() if number % 2 else passing, 1.0)


def skip(line: Timeline) -> None:
    """Running steps on the toe picks, each off the ice too briefly to be a jump."""
    rng = line.rng
    line.key(rng.uniform(0.3, 0.6), poses.GLIDE, 0.88)
    for _ in range(rng.integers(1, 4)):
        air_s = rng.uniform(0.06, 0.17)
        rising = GRAVITY_MS2 / line.leg_m * air_s / 2
        pose = _varied(line, _STEPS[rng.integers(len(_STEPS))])
        line.key(rng.uniform(0.15, 0.3), pose, 1.04, rng.uniform(0, 0.2), rising)
        line.key(air_s, pose.mirrored(), 1.04, rng.uniform(0, 0.3), -rising)
        line.key(rng.uniform(0.15, 0.3), poses.GLIDE, rng.uniform(0.82, 0.95))


# With how often each is chosen.
MOVES: dict[Callable[[Timeline], None], float] = {
    stroke: 0.14,
    steps: 0.18,
    rise_and_sink: 0.16,
    walk_through: 0.12,
    spin: 0.14,
    hold: 0.08,
    stand: 0.08,
    walk: 0.05,
    skip: 0.05,
}


def _hips(line: Timeline) -> float:
    return line.rng.uniform(0.74, 1.03)


def _varied(line: Timeline, pose: Pose) -> Pose:
    rng = line.rng
    if rng.random() < 0.5:
        pose = poses.with_arms(pose, poses.ARMS[rng.integers(len(poses.ARMS))])
    return pose.mirrored() if rng.random() < 0.5 else pose
