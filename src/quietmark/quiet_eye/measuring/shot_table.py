"""The table of shots: releases, and where known Quiet Eye onsets and scores."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.errors import Refusal
from quietmark.quiet_eye.measuring.detect import SHORTEST_QUIET_EYE_S
from quietmark.quiet_eye.measuring.quiet_periods import BOUNCE_S
from quietmark.quiet_eye.measuring.trace import inside
from quietmark.readers.motion.impacts import read_scores
from quietmark.readers.signals import EogRecording
from quietmark.readers.tables.table import read_table

LABELS = "shots"
MAX_SHOTS = 50_000


def read_shots(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Those columns, in the table's order of rows. An empty cell or absent column is NaN."""
    table = read_table(path, required)
    if not 0 < len(table) <= MAX_SHOTS:
        raise Refusal(f"{table.name} lists {len(table):,} shots. Give from 1 to {MAX_SHOTS:,}.")
    shots = pd.DataFrame({name: table.numbers(name) for name in required})
    if len(blank := np.flatnonzero(~np.isfinite(shots.release_s))):
        raise Refusal(f"{table.where(blank[0])} has no release_s. Fill it in, or remove the row.")
    if len(twice := np.flatnonzero(shots.release_s.duplicated())):
        raise Refusal(f"{table.where(twice[0])} repeats an earlier release_s. Remove one of them.")
    for name in optional:
        if name not in table:
            shots[name] = np.nan
        elif name == "score":
            shots[name] = read_scores(table)
        else:
            shots[name] = table.numbers(name)
    return shots


def merge_bounces(shots: pd.DataFrame) -> pd.DataFrame:
    """Rows that follow each other too closely become one, with the first value of each column."""
    by_time = shots.sort_values("release_s")
    arrows = (~(by_time.release_s.diff() <= BOUNCE_S)).cumsum()
    merged = by_time.assign(row=by_time.index).groupby(arrows).first()
    return merged.sort_values("row", ignore_index=True).drop(columns="row")


def check_onsets(shots: pd.DataFrame, recording: EogRecording, file_name: str) -> None:
    shots = shots.sort_values("release_s")
    onset_s, release_s = shots.qe_onset_s, shots.release_s
    outside = ~inside(recording, release_s) | (onset_s < recording.start_s)
    too_late = release_s - onset_s < SHORTEST_QUIET_EYE_S - 1e-6
    faults = {
        f"lies outside the recording, {span_wording(recording)}": outside,
        "has its onset under 100 ms before it, or after it": too_late,
        "has its onset before the previous release": onset_s < release_s.shift(),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise Refusal(
                f"The shot released at {release_s[rows].iloc[0]:g} s in {file_name} {fault}. "
                "Give both times in seconds on the recording's own clock."
            )


def span_wording(recording: EogRecording) -> str:
    return f"{recording.start_s:.1f} to {recording.start_s + recording.duration_s:.1f} s"
