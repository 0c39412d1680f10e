"""The contest for `goe-finder`: does the jump finder gain from real clips with marks?"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.model import Predictor
from quietmark.core.task import Candidate, Columns, Context, Fit
from quietmark.goe.measuring.jumps.finding import find_jumps
from quietmark.goe.measuring.jumps.jump import Jump
from quietmark.goe.measuring.skeletons import Skeletons
from quietmark.goe.training.settings import TrainSettings
from quietmark.goe.training.skeleton_rows import skeletons_of

# A jump that takes off further from the mark than this was missed, and counts as this far off.
MISSED_S = 0.3
_TWO_FRAMES_S = 2 / 30


def default_finder(settings: TrainSettings, context: Context) -> Fit:
    """From simulated skeletons alone."""
    return _fit(settings, context, None, {})


def candidates(settings: TrainSettings, context: Context) -> list[Candidate]:
    return [
        Candidate("default-finder", lambda *_: default_finder(settings, context), baseline=True),
        Candidate("tuned-finder", partial(_fit, settings, context)),
    ]


def found_at_takeoff(model: Predictor, skeletons: Skeletons | None) -> Jump | None:
    """For an example's skeletons, whose times count from the marked take-off."""
    jumps = find_jumps(model, skeletons, 1.0) if skeletons else []
    return next((jump for jump in jumps if abs(jump.takeoff_s) < MISSED_S), None)


def predict(model: Predictor, examples: Examples) -> pd.DataFrame:
    jumps = [found_at_takeoff(model, skeletons_of(rows)) for rows in examples.arrays["skeletons"]]
    return pd.DataFrame(
        [(jump.takeoff_s, jump.landing_s) if jump else (np.nan, np.nan) for jump in jumps],
        columns=["found_takeoff_s", "found_landing_s"],
    )


def score(columns: Columns) -> dict[str, float]:
    """`rmse` is of the marks, in seconds."""
    landing_errors_s = columns["found_landing_s"] - columns["air_time_s"]
    marked_s = [columns["found_takeoff_s"], landing_errors_s[np.isfinite(columns["air_time_s"])]]
    errors_s = np.fmin(np.abs(np.concatenate(marked_s)), MISSED_S)
    return {
        "rmse": float(np.sqrt(np.mean(errors_s**2))),
        "found": float(np.isfinite(columns["found_takeoff_s"]).mean()),
        "marks_within_2_frames": float(np.mean(errors_s <= _TWO_FRAMES_S)),
    }


def _fit(
    settings: TrainSettings,
    context: Context,
    examples: Examples | None,
    parameters: Mapping[str, Any],
) -> Fit:
    from quietmark.goe.training.jump_finder import fit_jump_finder

    labelled = []
    if examples is not None:
        for rows, air_s in zip(
            examples.arrays["skeletons"], examples.index["air_time_s"], strict=True
        ):
            if skeletons := skeletons_of(rows):
                labelled.append((skeletons, [(0.0, None if np.isnan(air_s) else float(air_s))]))
    return Fit(*fit_jump_finder(labelled, settings.finder_steps, context.seed, context.cache))
