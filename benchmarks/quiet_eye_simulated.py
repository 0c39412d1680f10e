"""Unseen simulated archers, without release times: python benchmarks/quiet_eye_simulated.py [MODEL]

These scores show that the code works, not that the model works on archers.
"""

import sys

import numpy as np
import pandas as pd

from quietmark import api
from quietmark.core.intervals import matched_errors
from quietmark.core.model import Model
from quietmark.core.task import Columns
from quietmark.lab.training.scoring import bootstrap
from quietmark.quiet_eye.analysis import analyse
from quietmark.quiet_eye.live import FixationStart, Tracker
from quietmark.quiet_eye.simulation.archers import MONTAGES, simulate_session
from quietmark.quiet_eye.training.metrics import TOLERANCE_S, detection_scores

SEED = 404
ARCHERS, ARROWS, STREAMED = 60, 12, 6


def whole_recordings(model: Model) -> None:
    rows = []
    for number in range(ARCHERS):
        rng = np.random.default_rng([SEED, number])
        recording, truth = simulate_session(rng, ARROWS, MONTAGES[number % 3], rest_s=(6, 45))
        shots = analyse(recording, model).shots
        onset_s = [shot.onset_s for shot in shots if shot.onset_s is not None]
        hits = matched_errors(onset_s, truth.qe_onset_s, TOLERANCE_S)
        hits += matched_errors([shot.release_s for shot in shots], truth.release_s, TOLERANCE_S)
        rows.append((number, len(hits), len(onset_s) + len(shots), 2 * len(truth)))

    def scores(columns: Columns) -> dict[str, float]:
        return detection_scores(
            "event", *(columns[name].sum() for name in ("hits", "found", "true"))
        )

    table = pd.DataFrame(rows, columns=["group", "hits", "found", "true"])
    for name, score in bootstrap(scores, table, SEED).items():
        print(f"{ARCHERS} archers, {ARROWS} arrows each, {name}: {score.text()}")


def streams(model: Model) -> None:
    delays_s = []
    for number in range(STREAMED):
        rng = np.random.default_rng([SEED, number])
        recording, truth = simulate_session(rng, 6, MONTAGES[number % 3], rest_s=(2, 6))
        events = Tracker(recording.rate_hz, model, len(recording.channels)).push(recording.samples)
        starts = [event for event in events if isinstance(event, FixationStart)]
        for onset_s in truth.qe_onset_s:
            near = (
                each.time_s - onset_s
                for each in starts
                if abs(each.onset_s - onset_s) <= TOLERANCE_S
            )
            delays_s.append(min(near, default=np.inf))
    print(
        f"Live, {len(delays_s)} Quiet Eye starts: {np.mean(np.less_equal(delays_s, 0.25)):.1%} "
        f"reported within 250 ms, median {1000 * np.median(delays_s):.0f} ms"
    )


if __name__ == "__main__":
    champion = api.find_models("quiet-eye", sys.argv[1] if sys.argv[1:] else None).get("quiet-eye")
    if champion is None:
        sys.exit("No Quiet Eye model is at hand. Run `make repro`, or name a model folder.")
    whole_recordings(champion)
    streams(champion)
