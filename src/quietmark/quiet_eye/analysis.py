"""The Quiet Eye of each shot in a recording."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.core.analysis import Analysis
from quietmark.core.intervals import without_bounces
from quietmark.core.model import Model
from quietmark.errors import Refusal, Remark
from quietmark.quiet_eye.answer import Fixation, QuietEyeAnswer, ReleaseSource
from quietmark.quiet_eye.measuring import detect
from quietmark.quiet_eye.measuring.quiet_periods import (
    BOUNCE_S,
    FAULT_WORDING,
    TASK,
    QuietEyeShot,
    finds_releases,
    follower,
    measure_shots,
)
from quietmark.quiet_eye.measuring.release_check import check_releases
from quietmark.quiet_eye.measuring.session_summary import FEWEST_SCORED, summarise
from quietmark.quiet_eye.measuring.shot_table import (
    check_onsets,
    merge_bounces,
    read_shots,
    span_wording,
)
from quietmark.quiet_eye.measuring.trace import TRACE_HZ, Trace, inside, open_recording, to_trace
from quietmark.quiet_eye.options import Options
from quietmark.quiet_eye.report import session_page
from quietmark.readers.files import listed
from quietmark.readers.signals import EogRecording

LONG_FIXATION_S = 0.5
RELEASE_MARKER = re.compile(r"(arrow\W?)?(released?|shot|loose)[\W_]*\d*", re.IGNORECASE)
UNSURE = 0.6


def run(files: Sequence[Path], options: Options, models: Mapping[str, Model]) -> QuietEyeAnswer:
    if options.releases and options.marker:
        raise Refusal("Give --releases or --marker, not both.", needs=["releases", "marker"])
    recording = open_recording(files, options)
    table = None
    if options.releases:
        table = read_shots(options.releases, ["release_s"], ["qe_onset_s", "score"])
        if not inside(recording, table.release_s.to_numpy()).any():
            raise Refusal(
                f"No release in {options.releases.name} lies within the recording, "
                f"{span_wording(recording)}. Give seconds on the recording's own clock."
            )
        check_onsets(
            merge_bounces(table).dropna(subset="qe_onset_s"), recording, options.releases.name
        )
    return analyse(
        recording, models.get(TASK), table, options.marker, options.check_releases is not False
    )


def analyse(
    recording: EogRecording,
    model: Model | None,
    table: pd.DataFrame | None = None,
    marker: str | None = None,
    checks_releases: bool = True,
) -> QuietEyeAnswer:
    """From arrays to the answer. `table` has release_s, and may have qe_onset_s and score."""
    trace = to_trace(recording.samples, recording.rate_hz, recording.start_s)
    source: ReleaseSource | None = None
    release_s = np.empty(0)
    if table is not None:
        source, release_s = "table", table.release_s.to_numpy()
    elif len(release_s := _marked_releases(recording, marker)):
        source = "markers"
    elif model and finds_releases(model, recording.simulated):
        release_s = trace.start_s + detect.releases(model, trace.values) / TRACE_HZ
        source = "model" if len(release_s) else None

    is_given = checks_releases and source in ("table", "markers")
    doubts = check_releases(trace, release_s) if is_given else []
    if table is not None and len(table := merge_bounces(table)) < len(release_s):
        doubts.append(
            f"{len(release_s) - len(table)} releases came within {BOUNCE_S:g} s of the one before, "
            "as from a switch that bounces, and are not counted."
        )
        release_s = table.release_s.to_numpy()
    shots, inputs = measure_shots(model, recording, trace, release_s)
    if table is not None:
        _apply_table(shots, table)
    fixations = [] if source else _long_fixations(model, trace)
    notes = (
        _shot_notes(shots, source)
        if source
        else _fixation_notes(recording, model, trace, fixations)
    )
    if model is None:
        notes.append(
            "No Quiet Eye model is at hand, so this comes from a fixed velocity threshold, which "
            "misses more onsets. Run `dvc repro` in a workspace, or give --model."
        )
    answer = QuietEyeAnswer(
        model=model.info if model else None,
        data="simulated" if recording.simulated else "real",
        channels=list(recording.channels),
        rate_hz=round(recording.rate_hz, 3),
        releases_from=source,
        shots=shots,
        fixations=fixations,
        session=summarise(shots),
        notes=doubts + notes,
    )
    answer._draw, answer._inputs = partial(session_page, trace=trace), inputs
    return answer


def _marked_releases(recording: EogRecording, wanted: str | None) -> np.ndarray:
    time_s = np.array(
        [
            marker.time_s
            for marker in recording.markers
            if (
                marker.label.casefold() == wanted.casefold()
                if wanted
                else RELEASE_MARKER.fullmatch(marker.label)
            )
        ]
    )
    if wanted and not len(time_s):
        cause = f"The file has no marker {wanted!r}."
        if recording.markers:
            raise Refusal(f"{cause} Choose from {_marker_labels(recording)}.", needs=["marker"])
        raise Refusal(f"{cause} Give --releases.", needs=["releases"])
    return without_bounces(time_s, BOUNCE_S)


def _marker_labels(recording: EogRecording) -> str:
    return listed(list(dict.fromkeys(marker.label for marker in recording.markers)))


def _apply_table(shots: Sequence[QuietEyeShot], table: pd.DataFrame) -> None:
    given = table.reindex(columns=["qe_onset_s", "score"]).to_numpy(dtype=float).tolist()
    for shot, (onset_s, score) in zip(shots, given, strict=True):
        shot.score = score if np.isfinite(score) else None
        if np.isfinite(onset_s):
            shot.begin_at(onset_s)
            shot.corrected, shot.confidence = True, None


def _long_fixations(model: Model | None, trace: Trace) -> list[Fixation]:
    spans_s = trace.start_s + detect.fixations(follower(model), trace.values)
    return [
        Fixation(onset_s=onset_s, offset_s=offset_s, duration_ms=duration_ms)
        for onset_s, offset_s in spans_s.round(3).tolist()
        if (duration_ms := round(1000 * (offset_s - onset_s))) >= 1000 * LONG_FIXATION_S
    ]


def _shot_notes(shots: Sequence[QuietEyeShot], source: ReleaseSource) -> list[str]:
    notes: list[str] = []
    if source != "table":
        origin = "are the file's own markers" if source == "markers" else "were found by the model"
        notes.append(
            Remark(f"The releases {origin}. To use others, give --releases.", ["releases"])
        )
    if missing := sum(shot.onset_s is None for shot in shots):
        notes.append(
            f"No Quiet Eye could be given for {missing} of {len(shots)} shots; each says why."
        )
    if unsure := sum(shot.confidence is not None and shot.confidence < UNSURE for shot in shots):
        notes.append(
            Remark(
                f"The confidence is under {UNSURE:g} for {unsure} of {len(shots)} shots. Check "
                "them in the report; a qe_onset_s column in the --releases table corrects them.",
                ["releases"],
            )
        )
    if (
        0
        < sum(shot.score is not None and shot.onset_s is not None for shot in shots)
        < FEWEST_SCORED
    ):
        notes.append(f"Relating Quiet Eye to scores takes at least {FEWEST_SCORED} scored arrows.")
    return notes


def _fixation_notes(
    recording: EogRecording, model: Model | None, trace: Trace, fixations: Sequence[Fixation]
) -> list[str]:
    if finds_releases(model, recording.simulated):
        why = "The model found no release in this recording."
    else:
        why = "There are no release times, and no model that has learnt to find real releases."
    remedy, needs = "give --releases", ["releases"]
    if recording.markers:
        needs.append("marker")
        remedy += f", or name one of the file's markers with --marker ({_marker_labels(recording)})"
    if fixations:
        found = (
            f"These are the {len(fixations)} fixations of {LONG_FIXATION_S:g} s or more, not shots."
        )
    else:
        fault = int(np.bincount(trace.faults.ravel()).argmax())
        found = "No long fixation was found: " + (
            f"most of the signal {FAULT_WORDING[fault]}."
            if fault
            else "too few eye movements stand out from the noise."
        )
    return [f"{why} {found}", Remark(f"To measure Quiet Eye, {remedy}.", needs)]


ANALYSIS = Analysis(Options, run)
