"""A fourth sport that trains in no time, for tests of the pipeline itself."""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.recording import Draft
from quietmark.core.settings import Strict
from quietmark.core.task import Candidate, Check, Exhibit, Fit, TrainSettings
from quietmark.readers.tables.table import read_table, write_table
from quietmark_darts.analysis import predict_miss_mm
from quietmark_darts.options import AddOptions


class Simulate(Strict):
    athletes: int


class Train(TrainSettings):
    trials: int
    penalty: float


def note(event):
    """Lets a test count the work done, and hold a process still at a chosen point."""
    if journal := os.environ.get("DARTS_JOURNAL"):
        with Path(journal).open("a") as file:
            file.write(f"{event} {os.getpid()}\n")
        hold = Path(journal).with_suffix(".hold")
        count = sum(line.startswith(event) for line in Path(journal).read_text().splitlines())
        while hold.exists() and hold.read_text() == f"{event} {count}":
            hold.with_suffix(".held").write_text(str(os.getpid()))
            time.sleep(0.05)


def fit_ridge(examples, penalty):
    from sklearn.linear_model import Ridge

    note("fit")
    model = Ridge(penalty).fit(examples.arrays["wobble"][:, None], examples.index["miss_mm"])
    return Fit({"miss": model}, {})


class Darts:
    name = "darts"
    blocks = {"simulate": Simulate, "features": Strict, "train": Train}
    add_options = AddOptions
    checks = (
        Check("throws", "spread", "The wobble varies by {value:g}", "Check the sensor.", 0.01),
    )
    objective = "rmse_mm"
    higher_is_better = False

    def simulate(self, scratch, settings, seed):
        note("simulate")
        rng = np.random.default_rng(seed)
        for athlete in range(settings.athletes):
            wobble, path = rng.uniform(0, 5, 20), scratch / f"{athlete}.csv"
            write_table(path, pd.DataFrame({"wobble": wobble}), simulated=True, decimals=3)
            labels = {"misses": pd.DataFrame({"miss_mm": 3 * wobble + rng.normal(size=20)})}
            yield f"thrower-{athlete}", Draft("throws", "", [path], True, labels)

    def drafts(self, files, options):
        misses = pd.DataFrame(
            {"miss_mm": read_table(options.labels, ["miss_mm"]).numbers("miss_mm")}
        )
        details = options.model_dump(include={"reach_m"}, exclude_none=True)
        return [
            Draft("throws", "", [path], read_table(path).simulated, {"misses": misses}, details)
            for path in files
        ]

    def summarise(self, recording):
        note("summarise")
        wobble = read_table(recording.files[0], ["wobble"]).numbers("wobble")
        return {"examples": len(wobble), "spread": wobble.std()}

    def preprocess(self, recording):
        note("preprocess")
        return {
            "wobble": read_table(recording.files[0]).numbers("wobble"),
            "miss_mm": read_table(recording.labels("misses")).numbers("miss_mm"),
        }

    def features(self, recordings, load, settings):
        note("features")
        for name in recordings:
            arrays = load(name)
            times_s = 30.0 * np.arange(len(arrays["wobble"]))
            index = pd.DataFrame({"time_s": times_s, "miss_mm": arrays["miss_mm"]})
            yield name, Examples(index, {"wobble": arrays["wobble"]})

    def candidates(self, settings, context):
        from hyperopt import hp

        return [
            Candidate("constant", lambda rows, _: fit_ridge(rows, 1e12), baseline=True),
            Candidate(
                "ridge",
                lambda rows, drawn: fit_ridge(rows, settings.penalty * drawn["scale"]),
                space={"scale": hp.uniform("scale", 0.9, 1.1)},
                trials=settings.trials,
            ),
        ]

    def predict(self, model, examples):
        return pd.DataFrame({"predicted_mm": predict_miss_mm(model, examples.arrays["wobble"])})

    def score(self, columns):
        return {"rmse_mm": np.sqrt(np.mean((columns["predicted_mm"] - columns["miss_mm"]) ** 2))}

    def finish(self, fit, held_out, settings, context):
        return fit.settings, []

    def plots(self, held_out, examples):
        return []

    def study(self, bench, examples, trials, settings, context):
        note("study")
        unshrunk = Candidate("unshrunk", lambda rows, _: fit_ridge(rows, 0))
        trial = bench.cross_validate(unshrunk, examples, bench.folds(examples, 2))
        return [Exhibit("study", "With no penalty.", trial.table[["predicted_mm"]].head())]


TASK = Darts()
