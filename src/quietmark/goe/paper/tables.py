"""The paper's Tables 10 to 12 under its own protocol, and the same comparison done cleanly."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.task import Candidate, Context, CrossValidator, Exhibit, Trial
from quietmark.goe.measuring.grades import JUDGE_RMSE
from quietmark.goe.training.candidates import Fitter, Variant, fit_constant, fit_vgg
from quietmark.goe.training.metrics import errors
from quietmark.goe.training.settings import TrainSettings

log = logging.getLogger(__name__)

_LEAST_JUMPS = 8
_PLAIN = Variant(gaze=None, attention=False)
# Each row, and the RMSE that the paper prints for it.
TABLE_10 = {
    "1 KF": (replace(_PLAIN, video=False), 1.200),
    "2 Video": (replace(_PLAIN, kinematics=False), 1.141),
    "3 KF + Video": (_PLAIN, 0.954),
    "4 KF + Video + judges' GL": (replace(_PLAIN, gaze="judges"), 0.900),
    "5 KF + Video + skaters' GL": (replace(_PLAIN, gaze="skaters"), 0.816),
    "6 KF + Video + all GL": (replace(_PLAIN, gaze="all"), 0.908),
    "7 KF + Video + judges' GL + TA": (Variant(gaze="judges"), 0.930),
    "8 KF + Video + skaters' GL + TA": (Variant(gaze="skaters"), 0.924),
    "9 KF + Video + all GL + TA": (Variant(), 0.775),
}
TABLE_11 = {1: 0.992, 2: 0.775, 3: 1.053, 4: 1.067}


def paper_tables(
    validator: CrossValidator,
    examples: Examples,
    trials: Mapping[str, Trial],
    settings: TrainSettings,
    context: Context,
) -> list[Exhibit]:
    watched = np.isfinite(examples.arrays["viewers"][:, :, 0]).any(axis=1)
    rows = [_row(name, trial.table, validator) for name, trial in trials.items()]
    exhibits = [
        Exhibit(
            "yardstick",
            "Every candidate on unseen skaters, beside one real judge against the rest of the "
            "panel on 1,505 double axels.",
            pd.DataFrame([*rows, {"model": "one real judge", "rmse": JUDGE_RMSE}]),
        )
    ]
    if viewers := _viewer_rows(examples):
        rows = [_row(name, trial.table[watched], validator) for name, trial in trials.items()]
        caption = f"The viewers and the candidates on the {watched.sum()} clips that were watched."
        exhibits.append(Exhibit("viewers", caption, pd.DataFrame([*viewers, *rows])))
    if settings.paper_jumps:
        exhibits += paper_protocol(validator, examples, settings, context.seed)
    return exhibits


def paper_protocol(
    validator: CrossValidator, examples: Examples, settings: TrainSettings, seed: int
) -> list[Exhibit]:
    """Leave-one-out on watched jumps that no judge marked below 0."""
    watched = np.isfinite(examples.arrays["viewers"][:, :, 0]).any(axis=1)
    fitting = np.flatnonzero(watched & (examples.index["lowest_mark"] >= 0))
    if len(fitting) < _LEAST_JUMPS:
        log.warning(
            "The paper protocol is left out: it needs %d jumps with gaze and no mark below 0.",
            _LEAST_JUMPS,
        )
        return []
    jumps = examples.take(fitting[: settings.paper_jumps])
    # Hashed and copied for every fold, so only what this network reads.
    kept = {name: array for name, array in jumps.arrays.items() if not name.startswith("frozen")}
    jumps = Examples(jumps.index, kept)
    order = np.arange(len(jumps))
    folds = [(np.delete(order, one), order[[one]]) for one in order]

    def run(label: str, name: str, fitter: Fitter) -> dict[str, object]:
        trial = validator.cross_validate(Candidate(f"paper protocol: {name}", fitter), jumps, folds)
        row = _row(label, trial.table, validator)
        log.info("  paper protocol, %s: rmse %.3f", label, row["rmse"])
        return row

    def network(label: str, name: str, position: int) -> dict[str, object]:
        vgg = settings.vgg.model_copy(update={"position": position})
        return run(label, f"{name}, P{position}", partial(fit_vgg, TABLE_10[name][0], vgg, seed))

    constant = run("Constant", "constant", fit_constant)
    variants = [
        network(name, name, settings.vgg.position) | {"rmse in the paper": printed}
        for name, (_, printed) in TABLE_10.items()
    ]
    positions = [
        network(f"P{position}", list(TABLE_10)[-1], position) | {"rmse in the paper": printed}
        for position, printed in TABLE_11.items()
    ]
    proposed = {key: value for key, value in variants[-1].items() if "paper" not in key}
    tables = {
        "10": ("KF: kinematics; GL: gaze location; TA: temporal attention.", variants),
        "11": ("Where the gaze map is multiplied in.", positions),
        "12": ("The viewers against the paper's final model.", [*_viewer_rows(jumps), proposed]),
    }
    protocol = (
        f"paper protocol: leave-one-out on {len(jumps)} jumps with no mark below 0. It chooses "
        "nothing. The paper's figures are for its own real jumps, and do not compare. "
        "Leaving one out makes a constant's rank correlation -1."
    )
    return [
        Exhibit(f"paper-table-{number}", f"{about} {protocol}", pd.DataFrame([*rows, constant]))
        for number, (about, rows) in tables.items()
    ]


def _row(label: str, table: pd.DataFrame, validator: CrossValidator) -> dict[str, object]:
    scores = validator.scores(table)
    return {
        "model": label,
        "rmse": scores["rmse"].value,
        "rmse_low": scores["rmse"].low,
        "rmse_high": scores["rmse"].high,
        "spearman": scores["spearman"].value,
        "mae": scores["mae"].value,
    }


def _viewer_rows(examples: Examples) -> list[dict[str, object]]:
    """Each group's single marks against the panel's grade."""
    is_judge, marks = np.moveaxis(examples.arrays["viewers"], -1, 0)
    panel = np.broadcast_to(examples.index["goe"].to_numpy()[:, None], marks.shape)
    groups = {"Viewers: judges": is_judge == 1, "Viewers: skaters": is_judge == 0}
    return [
        {"model": name, **errors(panel[given], marks[given])}
        for name, members in groups.items()
        if (given := members & np.isfinite(marks)).any()
    ]
