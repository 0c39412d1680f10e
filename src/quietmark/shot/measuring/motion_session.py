"""A recording's shots, each with its impact, its cause and its trace."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from quietmark.readers.signals import AimTrace
from quietmark.shot.measuring.cutting import CutShot, cut_shots
from quietmark.shot.measuring.feedback import Coach
from quietmark.shot.measuring.measurements import percent_in_tens
from quietmark.shot.measuring.preparation import Prepared
from quietmark.shot.measuring.scoring import to_impacts
from quietmark.shot.measuring.session import Session, judged_by_impacts
from quietmark.shot.measuring.shot import Impact, Shot
from quietmark.shot.measuring.traces import Trace, trace_of


def motion_session(prepared: Prepared, coach: Coach, remarks: Sequence[str]) -> Session:
    discipline, recording = prepared.discipline, prepared.recording
    cuts = cut_shots(prepared.motion, prepared.fired_s, discipline, coach.threshold is not None)
    impacts = to_impacts(prepared.impacts, discipline)
    shots, traces = [], []
    for cut, row, is_match in zip(cuts, prepared.matching.rows, prepared.is_match, strict=True):
        shot = coach.judge(cut)
        shot.sighter, shot.impact = not is_match, impacts[row] if row >= 0 else None
        traces.append(_add_what_the_trace_shows(shot, cut, prepared))
        shots.append(shot)
    card = _card(prepared, impacts)
    return Session(
        files=prepared.files,
        discipline=discipline,
        sensor=prepared.motion.sensor,
        simulated=prepared.simulated,
        date=recording.date if isinstance(recording, AimTrace) else None,
        shots=judged_by_impacts(shots, card, discipline),
        traces=traces,
        card=card,
        remarks=[*_unjudged(shots), *remarks],
        other_shocks_s=prepared.other_shocks_s,
        is_card_in_order="is_in_order" not in prepared.impacts,
    )


def _add_what_the_trace_shows(shot: Shot, cut: CutShot, prepared: Prepared) -> Trace | None:
    discipline, recording, pointed_deg = prepared.discipline, prepared.recording, None
    if isinstance(recording, AimTrace):
        pointed_mm = [np.interp(cut.fired_s, recording.time_s, axis) for axis in recording.xy_mm.T]
        pointed_deg = complex(*discipline.to_deg(pointed_mm))
        # The device timed the whole aim, and keeps only its end.
        own = np.flatnonzero(np.abs(recording.fired_s - cut.fired_s) < 0.01)
        if len(own) and len(recording.aiming_s):
            shot.aiming_s = round(float(recording.aiming_s[own[0]]), 1)
    trace = trace_of(cut, shot, discipline, pointed_deg)
    if trace and trace.is_on_target and shot.hold_radius_deg is not None:
        in_tens = percent_in_tens(np.abs(trace.last_second_deg), discipline)
        shot.in_ten_percent, shot.in_inner_ten_percent = (
            None if percent is None else round(percent, 1) for percent in in_tens
        )
    return trace


def _card(prepared: Prepared, impacts: Sequence[Impact | None]) -> list[Impact | None]:
    """Impacts before the first shot's or after the last one's may be another session's."""
    in_match = prepared.impacts["is_match"].to_numpy(bool)
    if prepared.matching.failed:
        return [
            each for each, counts in zip(impacts, in_match | ~in_match.any(), strict=True) if counts
        ]
    all_rows, is_match = prepared.matching.rows, prepared.is_match
    rows = all_rows[is_match] if is_match.any() else all_rows
    paired = rows[rows >= 0]
    if not len(paired):
        return [None] * len(rows)
    is_entered = prepared.impacts["is_entered"].to_numpy(bool)
    unpaired = [
        row
        for row in np.setdiff1d(np.flatnonzero(in_match), all_rows).tolist()
        # A jury enters a score at a time of its own, and the sensor may have missed a shot.
        if (is_entered[row] and paired.min() - 1 <= row <= paired.max() + 1)
        or (paired.min() < row < paired.max() and not prepared.has_given_times)
    ]
    card: list[int] = rows.tolist()
    for row in unpaired:
        at = max((at + 1 for at, each in enumerate(card) if 0 <= each < row), default=0)
        # It takes the place of a shot that has no impact, if one is next.
        card[at : at + (card[at : at + 1] == [-1])] = [row]
    return [impacts[row] if row >= 0 else None for row in card]


def _unjudged(shots: Sequence[Shot]) -> list[str]:
    reasons = Counter(shot.reason for shot in shots if shot.movement_deg is None)
    return [
        f"{count} of {len(shots)} shots {'is' if count == 1 else 'are'} not judged. {why}"
        for why, count in reasons.items()
    ]
