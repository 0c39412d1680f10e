"""Figures of held-out predictions."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from quietmark.core.examples import Examples
from quietmark.core.task import Exhibit
from quietmark.reports.figures import GREY, new_figure
from quietmark.shot.measuring.prediction import MOMENTS
from quietmark.shot.training import metrics


def draw_roc(axes: Any, good: np.ndarray, chance: np.ndarray, label: str) -> None:
    bad_share, good_share, _ = roc_curve(good, chance) if 0 < good.mean() < 1 else ([], [], [])
    if not axes.lines:
        axes.plot([0, 1], [0, 1], ":", color=GREY)
    axes.plot(bad_share, good_share, label=f"{label} ({metrics.auc(good, chance):.2f})")
    axes.set(xlabel="bad shots called good", ylabel="good shots called good")
    axes.legend(loc="lower right", title="AUC")


def winner_plots(held_out: pd.DataFrame, examples: Examples) -> list[Exhibit]:
    good = held_out["good"].to_numpy(bool)
    figure, (roc, calibration, warning) = new_figure(columns=3)
    calibration.plot([0, 1], [0, 1], ":", color=GREY)
    for moment in MOMENTS:
        chance = held_out[f"p_good_{moment}"].to_numpy()
        draw_roc(roc, good, chance, moment)
        counts, promised, kept = metrics.calibration_bins(good, chance)
        calibration.scatter(promised, kept, 8 + 300 * counts / len(good), label=moment)
    roc.set_title("ROC")
    calibration.set(title="Calibration", xlabel="predicted chance", ylabel="share of good shots")
    draw_roc(warning, ~good, 1 - held_out["lowest_p_good"].to_numpy(), "over a hold")
    warning.set(title="The warning", xlabel="good shots stopped", ylabel="bad shots saved")
    caption = "The winner on held-out shots. A larger dot stands for more shots."
    return [Exhibit("predictions", caption, figure)]
