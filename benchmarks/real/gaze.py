"""Fixation detection against people's labels: Cohen's kappa, sample by sample.

python benchmarks/real/gaze.py DATA          score on Lund 2013's image trials
python benchmarks/real/gaze.py DATA --tune   choose the thresholds again, on IRF alone
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

from quietmark.core.training.bootstrap import resampled_rows
from quietmark.gaze.fixations import MIN_DURATION_S, Thresholds, detect_fixations, within

FIXATION, PURSUIT = 1, 4
# Rates, and added noise in degrees, that stand in for other trackers while tuning.
TRACKERS = ((500, 0.0), (500, 0.04), (250, 0.02), (60, 0.1))


@dataclass(frozen=True)
class Trial:
    subject: str
    xy_deg: np.ndarray
    rate_hz: float
    fixating: dict[str, np.ndarray]  # by coder

    @property
    def time_s(self) -> np.ndarray:
        return np.arange(len(self.xy_deg)) / self.rate_hz


def irf_trials(data: Path) -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    for subject in ("S1", "S2", "S4", "S5", "S6"):  # the authors call S3's labels approximate
        samples = np.load(data / "gaze" / "irf" / f"lookAtPoint_EL_{subject}.npy")
        for rate_hz, noise_deg in TRACKERS:
            kept = samples[np.arange(0, len(samples) - 1, 1000 / rate_hz).round().astype(int)]
            xy_deg = np.column_stack([kept["x"], kept["y"]]) + rng.normal(
                0, noise_deg, (len(kept), 2)
            )
            yield Trial(subject, xy_deg, rate_hz, {"irf": kept["evt"] == FIXATION})


def lund_trials(
    data: Path, stimuli: str = "img", steady: tuple[int, ...] = (FIXATION,)
) -> Iterator[Trial]:
    folder = data / "gaze" / "lund2013"
    for path in sorted((folder / stimuli).glob("*_MN.mat")):
        corrected = folder / "fix_by_Zemblys2018" / path.name.replace("_MN", "_FIX_MN")
        files = {
            "MN": corrected if corrected.exists() else path,
            "RA": path.with_name(path.name.replace("_MN", "_RA")),
        }
        coded = {c: loadmat(file, simplify_cells=True)["ETdata"] for c, file in files.items()}
        trial = coded["RA"]
        length = min(len(one["pos"]) for one in coded.values())
        microseconds, xy_px = trial["pos"][:length, 0], trial["pos"][:length, 3:5].copy()
        xy_px[(xy_px == 0).all(axis=1)] = np.nan
        step_us = np.median(np.diff(microseconds))  # two trials are at 200 Hz, whatever they say
        width_deg = 2 * np.degrees(np.arctan(trial["screenDim"][0] / 2 / trial["viewDist"]))
        yield Trial(
            path.name.split("_")[0],
            xy_px * width_deg / trial["screenRes"][0],
            round(1e6 / step_us, -1) if step_us > 0 else trial["sampFreq"],
            {coder: np.isin(one["pos"][:length, 5], steady) for coder, one in coded.items()},
        )


def slowed(trial: Trial) -> Trial:
    """Every so-manyth sample, for about the 60 Hz of the paper's tracker."""
    step = round(trial.rate_hz / 60)
    fixating = {coder: labels[::step] for coder, labels in trial.fixating.items()}
    return Trial(trial.subject, trial.xy_deg[::step], trial.rate_hz / step, fixating)


def detected(trial: Trial, thresholds: Thresholds | None = None, scale: float = 1) -> np.ndarray:
    spans_s = detect_fixations(
        trial.time_s, trial.xy_deg * scale, trial.rate_hz, thresholds=thresholds or Thresholds()
    )
    return within(trial.time_s, spans_s)


def velocity_threshold(trial: Trial, limit_dps: float = 30) -> np.ndarray:
    """The baseline: speed over 20 ms below 30 degrees a second, Tobii's default, for 60 ms."""
    reach = max(1, round(0.01 * trial.rate_hz))
    padded = np.pad(trial.xy_deg, ((reach, reach), (0, 0)), mode="edge")
    speed = np.hypot(*(padded[2 * reach :] - padded[: -2 * reach]).T) * trial.rate_hz / (2 * reach)
    edges = np.flatnonzero(np.diff(speed < limit_dps, prepend=False, append=False))
    spans_s = (edges.reshape(-1, 2) - 0.5) / trial.rate_hz
    return within(trial.time_s, spans_s[np.diff(spans_s)[:, 0] >= MIN_DURATION_S])


def agreement(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.bincount(2 * one + other, minlength=4).reshape(2, 2)


def kappa(counts: np.ndarray) -> float:
    shares = counts / counts.sum()
    chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - chance) / (1 - chance))


def against(trials: list[Trial], label: Callable[[Trial], np.ndarray], coder: str) -> dict:
    """Kappa over all samples, with a 95% interval from a bootstrap over subjects."""
    by_subject: dict[str, np.ndarray] = {}
    for trial in trials:
        counts = agreement(label(trial), trial.fixating[coder])
        by_subject[trial.subject] = by_subject.get(trial.subject, 0) + counts
    tables = np.array(list(by_subject.values()))
    draws = resampled_rows(pd.Series(range(len(tables))), 2000, seed=0)
    low, high = np.percentile([kappa(tables[draw].sum(axis=0)) for draw in draws], [2.5, 97.5])
    return {
        "value": round(kappa(tables.sum(axis=0)), 3),
        "low": round(low, 3),
        "high": round(high, 3),
    }


def prepare(data: Path, inbox: Path) -> list[list[str]]:
    """Nothing is trained, so nothing is added to the workspace."""
    return []


def score(data: Path, inbox: Path | None = None, workspace: Path | None = None) -> dict:
    trials = list(lund_trials(data))
    videos = [slowed(trial) for trial in lund_trials(data, "video", (FIXATION, PURSUIT))]
    methods: dict[str, Callable[[Trial], np.ndarray]] = {
        "quietmark": detected,
        "quietmark, angles taken as 1.5 times their size": lambda t: detected(t, scale=1.5),
        "quietmark, angles taken as half their size": lambda t: detected(t, scale=0.5),
        "velocity threshold": velocity_threshold,
    }
    return {
        "data": "real: Lund 2013, image trials",
        "trials": len(trials),
        "fixation_kappa": {
            name: {coder: against(trials, label, coder) for coder in ("MN", "RA")}
            for name, label in methods.items()
        },
        "video trials at about 60 Hz, pursuit counted as fixation": {
            name: {coder: against(videos, methods[name], coder) for coder in ("MN", "RA")}
            for name in ("quietmark", "velocity threshold")
        },
        "coders_with_each_other": against(trials, lambda trial: trial.fixating["MN"], "RA"),
    }


def tune(data: Path) -> dict:
    """Coordinate ascent on the mean kappa of IRF's recordings."""
    trials = list(irf_trials(data))

    def merit(thresholds: Thresholds) -> float:
        tables = [agreement(detected(t, thresholds), t.fixating["irf"]) for t in trials]
        return float(np.mean([kappa(table) for table in tables]))

    best = Thresholds()
    best_merit = merit(best)
    for factor in (1.5, 1.5, 1.2, 1.2):
        for name in asdict(best):
            for change in (factor, 1 / factor):
                other = replace(best, **{name: float(f"{getattr(best, name) * change:.2g}")})
                if (other_merit := merit(other)) > best_merit + 5e-4:
                    best, best_merit = other, other_merit
                    break
    return {"kappa": round(best_merit, 3), "thresholds": asdict(best)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    print(json.dumps((tune if arguments.tune else score)(arguments.data), indent=2))
