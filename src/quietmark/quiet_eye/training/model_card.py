"""What a trained model may claim."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from quietmark.core.model import Source
from quietmark.core.task import columns_of
from quietmark.quiet_eye.training import metrics

NARROW_CHECK = (
    "This method's onsets, given release times, were checked on real EOG from one person with "
    "in-ear electrodes, in a laboratory task with stand-in releases (Hládek et al. 2018), and on "
    "no archer."
)
UNCHECKED = (
    "This detector is a workspace's own, and Quietmark's check on real EOG does not cover it. It "
    "needs release times."
)
METHOD_NOTES = {
    "dilated": NARROW_CHECK,
    "velocity": NARROW_CHECK,
    "constant": "No detector beat a constant in cross-validation, so every shot gets one duration.",
    "paper": "This model reads the first channel alone, and its polarity may sway it.",
}


def with_notes(
    settings: Mapping[str, Any], held_out: pd.DataFrame, minimum_release_f1: float, source: Source
) -> tuple[Mapping[str, Any], list[str]]:
    """The card's notes. Finding real releases is switched off unless cross-validation backs it."""
    notes = [UNCHECKED if settings.get("from_workspace") else METHOD_NOTES[settings["method"]]]
    if source == "real" and held_out.athlete.nunique() == 1:
        notes.append("Its real training data is one person's, so it may do worse on others.")
    if settings.get("releases") == "simulated":
        notes.append(
            "It has seen only simulated releases, so it finds releases only in simulated files."
        )
    elif settings.get("releases") == "real":
        f1 = metrics.score(columns_of(held_out))["release_f1"]
        if f1 >= minimum_release_f1:
            notes.append(f"It finds releases with a cross-validated F1 of {f1:.2f} at 100 ms.")
        else:
            settings = {**settings, "releases": None}
            notes.append(
                f"It needs release times: its cross-validated F1 at finding them is {f1:.2f}, "
                f"under {minimum_release_f1:g}."
            )
    return settings, notes
