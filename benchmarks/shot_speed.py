"""Speed and detection of the shot task, on simulated series.

python benchmarks/shot_speed.py MODEL_FOLDER     such as models/shot/shot-pistol
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from quietmark import api
from quietmark.readers.tables.table import write_table
from quietmark.shot.disciplines import load_discipline
from quietmark.shot.live import Lane, judge_one
from quietmark.shot.measuring import features
from quietmark.shot.measuring.cutting import cut_shots
from quietmark.shot.measuring.motion import Motion, imu_motion
from quietmark.shot.measuring.shocks import find_shocks
from quietmark.shot.simulation.shooters import RATE_HZ, SKILLS, draw_shooter, simulate_series
from quietmark.workspace import open_models

PISTOL = load_discipline("pistol", 10)
PACKET_SAMPLES = 10
LANES = 32
# The size of the forest in the paper's data: 80% of its 720 shots.
FOREST_TREES, FOREST_SHOTS = 200, 576


def series(seed: int, **options: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng([seed, 1, 1])
    return simulate_series(rng, draw_shooter(rng, list(SKILLS)[seed % len(SKILLS)]), **options)


def motion_of(table: pd.DataFrame) -> Motion:
    values = table.to_numpy()
    return imu_motion(values[:, 0], values[:, 1:4], values[:, 4:], np.eye(3))


def timed_ms(job: Callable[..., object], *arguments: object) -> tuple[float, object]:
    started_s = time.perf_counter()
    result = job(*arguments)
    return 1000 * (time.perf_counter() - started_s), result


def detection() -> tuple[dict, RandomForestClassifier, np.ndarray]:
    """Also fits the paper's forest on the shots that it cuts."""
    errors_s, extra, vectors, good = [], 0, [], []
    for seed in range(200):
        table, impacts = series(seed, dry=seed % 2)
        motion, true_s = motion_of(table), impacts["fired_s"].to_numpy()
        found_s = np.array([each.fired_s for each in find_shocks(motion, PISTOL) if each.level])
        apart_s = np.abs(found_s[:, None] - true_s)
        errors_s.extend(apart_s.min(axis=0, initial=np.inf))
        extra += int((apart_s.min(axis=1) > 0.1).sum())
        vectors += [cut.before[features.PAPER] for cut in cut_shots(motion, true_s, PISTOL, False)]
        good.extend(PISTOL.to_deg(np.hypot(impacts["x_mm"], impacts["y_mm"])) <= PISTOL.good_deg)
    forest = RandomForestClassifier(FOREST_TREES, random_state=0)
    forest.fit(vectors[:FOREST_SHOTS], good[:FOREST_SHOTS])
    within = float(np.mean(np.array(errors_s) <= 0.008))
    return {"shots": len(errors_s), "within_8_ms": within, "extra": extra}, forest, vectors[-1]


def live(folder: Path, forest: RandomForestClassifier, row: np.ndarray) -> dict:
    """A decision is a whole `push` that returns one: checks, detection, features and network."""
    values = series(1, shots=20)[0].to_numpy()
    lane = Lane(RATE_HZ, open_models(folder), distance_m=10, simulated=True, warn=True)
    pushes_ms, decisions_ms, forest_ms = [], [], []
    for number, part in enumerate(np.array_split(values, len(values) // PACKET_SAMPLES)):
        took_ms, events = timed_ms(lane.push, part[:, 0], part[:, 1:4], part[:, 4:])
        pushes_ms.append(took_ms)
        if [event.kind for event in events] == ["aiming"]:
            decisions_ms.append(took_ms)
        if number % 50 == 0:  # in turns, so that both meet the same load
            forest_ms.append(timed_ms(forest.predict_proba, row[None])[0])
    return {
        "decision_ms": round(np.median(decisions_ms), 3),
        "forest_predict_proba_ms": round(np.median(forest_ms), 2),
        "times_faster": round(np.median(forest_ms) / np.median(decisions_ms), 1),
        f"share_of_a_core_for_{LANES}_lanes": round(
            LANES * sum(pushes_ms) / 1000 / values[-1, 0], 3
        ),
    }


def one_shot(folder: Path) -> dict:
    table, impacts = series(1)
    own = table[(table["time_s"] - impacts["fired_s"][0]).between(-3, 1)].to_numpy()
    job = partial(judge_one, RATE_HZ, open_models(folder), simulated=True)
    times_ms = [timed_ms(job, own[:, 0], own[:, 1:4], own[:, 4:])[0] for _ in range(50)]
    return {"judge_one_ms": round(np.median(times_ms), 2)}


def files(folder: Path) -> dict:
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for shots in (5, 75):
            table, path = series(2, shots=shots)[0], Path(scratch) / "series.csv"
            write_table(path, table, simulated=True, decimals=3)
            took_ms, answer = timed_ms(
                lambda path=path: api.shots(path, model=folder, distance_m=10, warn=True)
            )
            results[f"{shots} shots in {len(table) / RATE_HZ / 60:.1f} min"] = {
                "analysis_ms": round(took_ms),
                "report_ms": round(timed_ms(answer.report)[0]),
            }
    return results


if __name__ == "__main__":
    model = Path(sys.argv[1] if len(sys.argv) > 1 else "models/shot/shot-pistol")
    found, paper_forest, one_row = detection()
    figures = {"detection": found, "live": live(model, paper_forest, one_row) | one_shot(model)}
    print(json.dumps({"data": "simulated", **figures, "files": files(model)}, indent=1))
