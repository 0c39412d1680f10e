"""Figures of held-out predictions."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from quietmark.core.examples import Examples
from quietmark.core.task import Exhibit
from quietmark.quiet_eye.measuring.fixed_windows import RATE_HZ, WINDOW, WINDOW_S
from quietmark.quiet_eye.report import new_panels, shade
from quietmark.quiet_eye.training.metrics import TOLERANCE_S
from quietmark.quiet_eye.training.periods import decode_periods
from quietmark.reports.figures import GREEN, GREY, INK, ORANGE, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def prediction_figure(held_out: pd.DataFrame, examples: Examples) -> "Figure":
    """Four evenly spaced windows, as in the paper's Figures 11 and 12."""
    rows = np.unique(np.linspace(0, len(examples) - 1, 4).astype(int))
    figure, panels = new_panels(len(rows), 2)
    for axes, row in zip(panels, rows, strict=True):
        axes.plot(np.arange(WINDOW) / RATE_HZ, examples.arrays["C"][row], color=INK, lw=0.7)
        shade(axes, decode_periods(held_out.periods.iloc[row]), GREEN, (0.5, 0.5), label="labelled")
        shade(
            axes, decode_periods(held_out.found_periods.iloc[row]), ORANGE, (0, 0.5), label="found"
        )
        axes.set(title=held_out.athlete.iloc[row], xlim=(0, WINDOW_S))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.supxlabel("Time in the window (s)", fontsize=9)
    return figure


def winner_plots(held_out: pd.DataFrame, examples: Examples) -> list[Exhibit]:
    true_ms = 1000 * (held_out.time_s - held_out.qe_onset_s)
    error_ms = 1000 * (held_out.found_onset_s - held_out.qe_onset_s)
    figure, (agreement, errors) = new_figure(1, 2)
    agreement.plot(true_ms, true_ms - error_ms, "o", ms=3, alpha=0.6)
    agreement.axline((0, 0), slope=1, color=GREY, lw=1)
    agreement.set(xlabel="Labelled duration (ms)", ylabel="Found duration (ms)")
    errors.hist(error_ms.dropna().clip(-200, 200), np.arange(-205, 206, 10))
    errors.set(xlabel="Onset error (ms); the end bars hold all beyond", ylabel="Shots")
    return [
        Exhibit("onsets", "The winner's held-out onsets, given the releases.", figure),
        *_calibration(held_out),
        Exhibit(
            "predictions",
            "The winner's held-out periods, without release times.",
            prediction_figure(held_out, examples),
        ),
    ]


def _calibration(held_out: pd.DataFrame) -> list[Exhibit]:
    """Nothing for a winner that gives no confidence."""
    is_right = (held_out.found_onset_s - held_out.qe_onset_s).abs() <= TOLERANCE_S
    bands = pd.cut(held_out.confidence.clip(upper=1), [0, 0.6, 0.8, 0.95, 1])
    table = (
        held_out.assign(is_right=is_right)
        .groupby(
            bands.cat.rename_categories(lambda band: f"{band.left:g} to {band.right:g}"),
            observed=True,
        )
        .agg(
            shots=("is_right", "size"),
            mean_confidence=("confidence", "mean"),
            share_within_100_ms=("is_right", "mean"),
        )
    )
    caption = "The winner's confidence in its held-out onsets, against how many were right."
    return [Exhibit("calibration", caption, table.reset_index())] if len(table) else []
