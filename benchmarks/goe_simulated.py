"""Unseen simulated skaters, pooled over seeds.

python benchmarks/goe_simulated.py [DIR [CONTENDER...]]

Each seed simulates as many skaters as a `standard` run trains on. Their winner, chosen by
cross-validation, is scored on the next seed's skaters. These scores show that the code works, not
that the model works on skaters. DIR keeps the clips and folds, so that a run can resume.
"""

import dataclasses
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark import api
from quietmark.core.examples import Examples
from quietmark.core.model import Card, Model
from quietmark.core.recording import Recording
from quietmark.core.task import Candidate, Context, columns_of
from quietmark.goe.simulation.jumps import simulate
from quietmark.goe.training.data import DATA
from quietmark.goe.training.task import TASK
from quietmark.lab.job import Job
from quietmark.lab.training.cross_validation import CachedCrossValidator, with_predictions
from quietmark.lab.training.onnx_export import SourceModel, export
from quietmark.lab.training.scoring import bootstrap
from quietmark.workspace import Workspace

SEEDS = (101, 102, 103)
SKATERS, FEW_SKATERS, UNMARKED = 32, 8, 16
# In a `standard` run, edges is level with resnet18 and takes a third of the time.
CONTENDERS = sys.argv[2:] or ["edges"]
JOB = Job(Workspace(Path(__file__).parents[1]), "goe")


def cohort(root: Path, seed: int) -> Examples:
    folder = root / str(seed)
    if not (folder / "examples").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        simulated(folder, seed).save(folder / "examples")
    return Examples.load(folder / "examples")


def simulated(root: Path, seed: int) -> Examples:
    settings = JOB.settings("simulate").model_copy(update={"skaters": SKATERS, "watched": 0})
    recordings: dict[str, Recording] = {
        draft.id: draft.store(root / draft.kind / draft.id, f"{seed} {athlete}", "train")
        for athlete, draft in simulate(root, settings, seed)
    }
    parts = DATA.features(
        recordings, lambda name: DATA.preprocess(recordings[name]), JOB.settings("features")
    )
    return Examples.concat(
        [
            part.assign(
                recording=name,
                group=recordings[name].about.athlete,
                file=str(recordings[name].files[0]),
            )
            for name, part in parts
        ]
    )


def contest(
    candidates: list[Candidate], known: Examples, unseen: Examples, context: Context
) -> tuple[pd.DataFrame, Model]:
    """The winner's table for the unseen skaters, with the baselines' predictions beside it."""
    settings = JOB.settings("train")
    validator = CachedCrossValidator(TASK, context.seed, context.cache)
    folds = validator.folds(known, settings.folds)
    tables = {each.name: validator.cross_validate(each, known, folds).table for each in candidates}
    winner = min(candidates, key=lambda each: TASK.score(columns_of(tables[each.name]))["rmse"])
    fit = winner.fit(known, {})
    final = TASK.finish(fit, tables[winner.name], settings, context)[0]
    card = Card(
        name="goe-2a", task="goe", domain="2a", candidate=winner.name, data="simulated",
        profile="standard", data_hash="", athletes=0, examples=len(known), split="by athlete",
    )  # fmt: skip
    folder = Path(tempfile.mkdtemp(dir=context.cache))
    export(TASK, dataclasses.replace(fit, settings=final), card, known.take(np.arange(2)), folder)
    table = with_predictions(unseen.index, TASK.predict(Model(folder), unseen))
    for each in filter(lambda each: each.baseline, candidates):
        table[each.name] = TASK.predict(SourceModel(each.fit(known, {})), unseen)["predicted"]
    table["reach_from_video"] = final["reach_from_video"]
    return table.assign(winner=winner.name), Model(folder)


def scores(columns: dict[str, np.ndarray]) -> dict[str, float]:
    found = TASK.score(columns)
    for name in ("constant", "kinematics"):
        found[name] = np.sqrt(np.mean((columns[name] - columns["goe"]) ** 2))
    missed = np.abs(columns["predicted_from_video"] - columns["goe"])
    return found | {
        "share of the constant's rmse": found["rmse"] / found["constant"],
        "coverage without kinematics": np.mean(missed <= columns["reach_from_video"]),
        "interval's width": np.mean(columns["high"] - columns["low"]),
    }


def unmarked(model: Model, unseen: Examples) -> pd.DataFrame:
    """From the file alone, as a coach would ask."""
    jumps = unseen.index.iloc[:: len(unseen) // UNMARKED]
    answers = [api.analyse("goe", [file], {"goe-2a": model}, {}) for file in jumps["file"]]
    found = pd.DataFrame([(each.goe, each.takeoff_s) for each in answers], jumps.index, dtype=float)
    return found - jumps[["goe", "time_s"]].to_numpy()


def main(root: Path) -> None:
    cohorts = [cohort(root, seed) for seed in SEEDS]
    context = Context("2a", "simulated", 0, root)
    quick = JOB.settings("train").model_copy(update={"contenders": CONTENDERS})
    candidates = TASK.candidates(quick, context)
    tables: dict[str, list[pd.DataFrame]] = {}
    misses = []
    for seed, known, unseen in zip(SEEDS, cohorts, cohorts[1:] + cohorts[:1], strict=True):
        shuffled = known.assign(goe=np.random.default_rng(seed).permutation(known.index["goe"]))
        few = known.take(pd.factorize(known.index["group"])[0] < FEW_SKATERS)
        cases = {f"{len(known)} clips": known, f"{len(few)} clips": few, "shuffled": shuffled}
        for name, examples in cases.items():
            table, model = contest(candidates, examples, unseen, context)
            tables.setdefault(name, []).append(table)
            if examples is known:
                misses.append(unmarked(model, unseen))
    for name, parts in tables.items():
        table = pd.concat(parts, ignore_index=True)
        print(f"\nTrained on {name}; {len(table)} unseen clips; {[p['winner'][0] for p in parts]}")
        for metric, score in bootstrap(scores, table, 0).items():
            print(f"  {metric}: {score.text()}")
    missed = pd.concat(misses)
    grade_rmse, takeoff_rmse = np.sqrt((missed**2).mean())
    print(
        f"\nWith no marks or kinematics, {missed[0].notna().sum()} of {len(missed)} clips graded: "
        f"rmse {grade_rmse:.2f}, and {takeoff_rmse:.3f} s for the take-off"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve())
