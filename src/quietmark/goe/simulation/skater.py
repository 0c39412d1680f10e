"""The simulator's skater: what a double axel is like, how it moves, and what it deserves."""

from dataclasses import dataclass

import numpy as np

from quietmark.goe.measuring.flight import GRAVITY_MS2

ENTRIES = ("plain", "steps", "spiral", "eagle")
MISHAPS = ("none", "hand down", "step out", "fall")


@dataclass(frozen=True)
class SimulatedJump:
    """Every quality here shows in the clip. `tightness` and `finish` are standard scores."""

    takeoff_s: float
    height_m: float
    speed_ms: float
    landing_speed_ms: float
    entry: str
    tightness: float  # an upright axis with the limbs drawn in
    finish: float  # a landing with a tall back, open arms and a stretched free leg
    mishap: str

    @property
    def air_time_s(self) -> float:
        return float(np.sqrt(8 * self.height_m / GRAVITY_MS2))

    @property
    def distance_m(self) -> float:
        return self.speed_ms * self.air_time_s

    @property
    def merit(self) -> float:
        """The mark of a judge who makes no error, after the ISU's positive and negative aspects."""
        if self.mishap == "fall":
            return -5.3
        size = (self.height_m - 0.41) / 0.06 + (self.distance_m - 2.3) / 0.45
        flow = (self.landing_speed_ms - 2.9) / 0.7
        good = 0.22 * size + 0.15 * flow + 0.35 * self.tightness + 0.5 * self.finish
        reduction = {"none": 0.0, "hand down": 2.4, "step out": 3.4}[self.mishap]
        return 1.4 + good + 0.7 * (self.entry != "plain") - reduction


def draw_jump(skill: float, takeoff_s: float, rng: np.random.Generator) -> SimulatedJump:
    """Rates and spreads are set to give real solo double axels' grades: mean 1.1, SD 1.9."""
    height, speed, tightness, finish = np.clip(0.5 * skill + 0.87 * rng.normal(size=4), -2.3, 2.3)
    unlucky = rng.random() < 0.16 - 0.06 * skill
    mishap = str(rng.choice(MISHAPS[1:], p=[0.35, 0.4, 0.25])) if unlucky else "none"
    speed_ms = 4.0 + 0.6 * speed
    kept = 0.73 + 0.04 * finish + 0.1 * rng.normal() - 0.12 * unlucky
    return SimulatedJump(
        takeoff_s=takeoff_s,
        height_m=0.41 + 0.06 * height,
        speed_ms=speed_ms,
        landing_speed_ms=speed_ms * float(np.clip(kept, 0.25, 0.98)),
        entry=str(rng.choice(ENTRIES, p=[0.55, 0.15, 0.15, 0.15])),
        tightness=tightness,
        finish=finish,
        mishap=mishap,
    )


# A pose, in degrees: the skating knee's bend, the back's forward pitch, the arms' lift from the
# sides, the free leg's swing backwards and out to the side, and the whole body's lean.
def _pose(
    knee: float = 15, back: float = 8, arms: float = 60, leg: float = 10, side: float = 4,
    lean: float = 0,
) -> list[float]:  # fmt: skip
    return [knee, back, arms, leg, side, lean]


def _key_poses(jump: SimulatedJump, rng: np.random.Generator) -> list[tuple[float, list[float]]]:
    """Poses by their time from take-off."""
    air, loose, finish = jump.air_time_s, 2.3 - jump.tightness, jump.finish
    start = rng.uniform(-3.9, -3.0)
    stroking = [
        (time, _pose(knee=20 + 12 * (step % 2), leg=30 * (step % 2), arms=rng.uniform(45, 85)))
        for step, time in enumerate(np.arange(-12, start - 0.4, rng.uniform(0.45, 0.6)))
    ]
    entry = {
        "plain": [_pose(arms=rng.uniform(40, 75), leg=rng.uniform(5, 25))] * 6,
        "steps": [_pose(40, 20, 130, -55), _pose(10, 0, 50, 50)] * 3,
        "spiral": [_pose(3, 75, 85, rng.uniform(95, 120))] * 6,
        "eagle": [_pose(2, -8, 115, 0, 42, 8)] * 6,
    }[jump.entry]
    in_air = _pose(4 + 5 * loose, 2 * loose, 6 + 9 * loose, -3 * loose, 3 * loose, 3.5 * loose)
    held = _pose(38 - 6 * finish, 32 - 11 * finish, 72 + 15 * finish, 55 + 14 * finish)
    down, fallen = _pose(78, 88, 12, 35), _pose(45, 35, 50, -30, 15, -78)
    after = {
        "none": [held] * 4,
        "hand down": [down, down, _pose(55, 55, 40, 25), _pose(30, 25, 50, 15)],
        "step out": [
            _pose(55, 50, 120, -45, 35, -22),
            _pose(50, 55, 35, 10, 45, 18),
            _pose(40, 40, 110, -30, 30, -12),
            _pose(25, 25, 35, 0, 15),
        ],
        "fall": [_pose(70, 45, 100, -30, 20, -45), fallen, fallen, fallen],
    }[jump.mishap]
    return [
        *stroking,
        *zip(np.linspace(start, start + 1.7, 6), entry, strict=True),
        (-0.7, _pose(25, 12, 50, 15)),
        (-0.22, _pose(52, 32, 25, 45)),
        (0.0, _pose(6, 4, 70, -60)),
        (0.14, in_air),
        (air - 0.08, in_air),
        (air + 0.1, _pose(48, 30 - 6 * finish, 60, 10)),
        *zip(air + np.array([0.35, 0.7, 1.05, 1.5]), after, strict=True),
        (air + 2.3, _pose(70, 60, 30, 20) if jump.mishap == "fall" else _pose()),
        (air + 3.2, _pose(25, 10, 70, 25)),
    ]


def move(
    jump: SimulatedJump, time_s: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Each joint's (n, 2) place in metres, along the rink and above the ice, for a 1.65 m body."""
    since_s, air = time_s - jump.takeoff_s, jump.air_time_s
    times, poses = zip(*_key_poses(jump, rng), strict=True)
    angles = np.array(poses) + rng.normal(0, 2.5, (len(poses), 6))
    knee, back, arms, leg, side, lean = (
        np.radians(np.interp(since_s, times, column)) for column in angles.T
    )
    # Backwards on the way in, forwards at take-off, two and a half turns, and backwards out.
    yaw = np.radians(np.interp(since_s, [-0.8, -0.35, 0, air], [-180, 0, 20, 900]))
    yaw += np.radians(rng.uniform(-25, 25) + 15 * np.sin(since_s + rng.uniform(0, 6)))

    def limb(length_m: float, forward: np.ndarray, out: np.ndarray | float = 0.0) -> np.ndarray:
        """A segment that hangs down, swung forward and then out: (ahead, up, sideways)."""
        level = np.cos(out)
        parts = np.sin(forward) * level, -np.cos(forward) * level, np.sin(out) + 0 * forward
        return length_m * np.stack(parts, axis=1)

    joints = {"hip": np.zeros((len(time_s), 3))}
    joints["neck"], joints["head"] = limb(0.52, np.pi - back), limb(0.68, np.pi - 0.9 * back)
    for name, sign, thigh, shin, out in (
        ("skating", -1, knee, -0.6 * knee, 0.5 * side),
        ("free", 1, -leg, -leg - 0.2, side),
    ):
        across = np.array([0, 0, sign])
        joints[f"{name} knee"] = 0.08 * across + limb(0.43, thigh, sign * out)
        joints[f"{name} foot"] = joints[f"{name} knee"] + limb(0.45, shin, sign * out)
        joints[f"{name} toe"] = joints[f"{name} foot"] + limb(0.17, shin + 1.4)
        joints[f"{name} shoulder"] = joints["neck"] + 0.16 * across
        upper = limb(0.29, sign * 0.55 * arms, sign * 0.8 * arms)
        joints[f"{name} elbow"] = joints[f"{name} shoulder"] + upper
        joints[f"{name} hand"] = joints[f"{name} elbow"] + 1.05 * upper

    body = np.stack(list(joints.values()))
    along = body[..., 0] * np.cos(yaw) + body[..., 2] * np.sin(yaw)
    x = along * np.cos(lean) + body[..., 1] * np.sin(lean)
    y = body[..., 1] * np.cos(lean) - along * np.sin(lean)
    y += np.maximum(0, GRAVITY_MS2 / 2 * since_s * (air - since_s)) - y.min(axis=0)
    coast = 0.2 if jump.mishap == "fall" else 0.8
    speeds = jump.speed_ms, jump.landing_speed_ms, coast * jump.landing_speed_ms
    speed_ms = np.interp(since_s, [air, air + 0.1, air + 2], speeds)
    x += np.cumsum(speed_ms * np.gradient(time_s))
    return dict(zip(joints, np.stack([x, y], axis=-1), strict=True))
