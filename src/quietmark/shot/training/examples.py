"""Stored recordings as training examples: a row for each shot that has an impact."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd

from quietmark.core.athletes import athlete_key
from quietmark.core.examples import Examples
from quietmark.core.recording import Draft, Recording
from quietmark.core.task import Columns
from quietmark.errors import Refusal
from quietmark.readers.motion.scatt import is_scatt, read_scatt
from quietmark.readers.signals import AimTrace
from quietmark.shot.measuring import features
from quietmark.shot.measuring.cutting import HOLD_TICKS, cut_shots
from quietmark.shot.measuring.feedback import Rule
from quietmark.shot.measuring.measurements import WATCHED, measure, movement_deg
from quietmark.shot.measuring.preparation import Prepared, prepare
from quietmark.shot.measuring.scoring import upright
from quietmark.shot.options import AddOptions

_EARLIER_SHOTS = 60


def to_draft(prepared: Prepared, options: AddOptions) -> Draft:
    """The pairing is stored as times, so that no later change of the detector can shift it."""
    name = prepared.files[0].name
    if not len(prepared.fired_s):
        raise Refusal(f"No shot is found in {name}. Give their times with --fired.")
    if not prepared.discipline.has_rings:
        raise Refusal(f"{name} is of an unknown event. Give --discipline.", ["discipline"])
    if not (options.learn_sighters or prepared.is_match.any()):
        raise Refusal(
            f"{name} holds only sighters. To train on them, give --learn-sighters.",
            ["learn_sighters"],
        )
    if not len(prepared.impacts):
        raise Refusal(f"{name} needs its impacts to learn from. Give --labels.")
    if prepared.matching.failed:
        raise Refusal(str(prepared.matching.remark))
    rows = prepared.matching.rows
    impacts = prepared.impacts[["x_mm", "y_mm", "score"]].iloc[rows[rows >= 0]]
    # A SCATT file says its own, and its labels stay equal to those that were stored before.
    in_file = prepared.recording.is_match if isinstance(prepared.recording, AimTrace) else ()
    if not (prepared.is_match.all() or np.array_equal(in_file, prepared.is_match)):
        impacts = impacts.assign(sighter=(~prepared.is_match[rows >= 0]).astype(int))
    labels = {
        "fired": pd.DataFrame({"fired_s": prepared.fired_s}),
        "impacts": impacts.assign(fired_s=prepared.fired_s[rows >= 0]),
    }
    stored = {"distance_m", "mounting", "rate_hz", "columns", "sighters", "learn_sighters"}
    details = options.model_dump(include=stored, exclude_none=True)
    domain = prepared.discipline.name
    return Draft("imu", domain, prepared.files, prepared.simulated, labels, details)


def open_recording(recording: Recording) -> Prepared:
    fired, impacts = (
        path if (path := recording.labels(name)).exists() else None for name in ("fired", "impacts")
    )
    options = AddOptions.model_validate(
        {"discipline": recording.about.domain, "fired": fired, **recording.about.details}
    )
    return prepare(recording.files, options, impacts)[0]


def teaching_shots(recording: Recording, prepared: Prepared) -> np.ndarray:
    """For each shot, whether it may train a model. The sights move during the sighters."""
    return prepared.is_match | bool(recording.about.details.get("learn_sighters"))


def mended_labels(recording: Recording) -> dict[str, pd.DataFrame]:
    """The impacts that Quietmark 0.1 took from a SCATT file, and stored upside down."""
    path = recording.labels("impacts")
    if not (is_scatt(recording.files[0]) and path.exists()):
        return {}
    stored = pd.read_csv(path, float_precision="round_trip")
    mended = upright(stored, read_scatt(recording.files[0]).impacts_mm)
    return {} if mended is stored else {"impacts": mended}


def labelled_shots(
    prepared: Prepared, teaches: np.ndarray, with_ticks: bool = True
) -> dict[str, np.ndarray]:
    """Feature vectors and labels. Impacts and misses are in good radii."""
    discipline, rows = prepared.discipline, prepared.matching.rows
    impacts = prepared.impacts[["x_mm", "y_mm", "miss_deg"]].to_numpy(float)
    cuts = cut_shots(prepared.motion, prepared.fired_s, discipline, with_ticks)
    usable = [
        (cut.fired_s, cut.before, cut.after, cut.ticks, cut.window, row)
        for cut, row in zip(cuts, np.where(teaches, rows, -1), strict=True)
        if row >= 0 and np.isfinite(impacts[row, 2]) and cut.window
        if cut.before is not None and cut.after is not None
    ]
    if not usable:
        return {"time_s": np.empty(0)}
    fired_s, befores, afters, aimed, windows, paired = zip(*usable, strict=True)
    measured = [measure(*shot, discipline) for shot in zip(windows, fired_s, strict=True)]
    ticks = np.full((len(usable), HOLD_TICKS, features.COUNT), np.nan, np.float32)
    for own, vectors in zip(ticks, aimed, strict=True):
        own[: len(vectors)] = vectors
    trigger = Rule(discipline.trigger_deg)
    x_mm, y_mm, miss_deg = impacts[list(paired)].T
    return {
        "time_s": np.array(fired_s),
        "good": miss_deg <= discipline.good_deg,
        "miss": miss_deg / discipline.good_deg,
        "x": discipline.to_deg(x_mm) / discipline.good_deg,
        "y": discipline.to_deg(y_mm) / discipline.good_deg,
        "shot_angle_deg": 2 * miss_deg,
        "movement_deg": np.array([movement_deg(before) for before in befores]),
        "trigger_error": np.array(
            [bool(trigger.is_broken_by(each.get("trigger_deg"))) for each in measured]
        ),
        **{name: np.array([each.get(name, np.nan) for each in measured]) for name in WATCHED},
        "sensor": np.full(len(usable), prepared.motion.sensor),
        "rate_hz": np.full(len(usable), prepared.rate_hz),
        "before": np.array(befores, np.float32),
        "after": np.array(afters, np.float32),
        "ticks": ticks,
    }


def build_examples(
    recordings: Mapping[str, Recording], load: Callable[[str], Columns]
) -> Iterator[tuple[str, Examples]]:
    """Adds what each athlete's earlier shots scored, for the baseline that goes by that."""

    def when(name: str) -> tuple[str, str, str]:
        about = recordings[name].about
        return str(about.date or ""), str(about.added or ""), recordings[name].files[0].name

    history: dict[str, list[float]] = {}
    for name in sorted(recordings, key=when):
        shots = load(name)
        if not len(shots["time_s"]):
            continue
        earlier, misses = [], history.setdefault(athlete_key(recordings[name].about.athlete), [])
        for miss in shots["miss"]:
            # One shot on the good circle's edge stands in until there are others.
            earlier.append(np.log(np.mean([1, *misses[-_EARLIER_SHOTS:]])))
            misses.append(miss)
        index = pd.DataFrame({key: value for key, value in shots.items() if value.ndim == 1})
        arrays = {key: value for key, value in shots.items() if value.ndim > 1}
        yield name, Examples(index, arrays | {"earlier": np.array(earlier, np.float32)[:, None]})
