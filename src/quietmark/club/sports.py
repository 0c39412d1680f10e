"""What the club knows of each task beyond its analysis: its files, its trend and its labels.

A task that is not listed here is still analysed and kept; it has no trend and no export.
"""

import statistics
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from quietmark.club.history.records import KeptRecording, Scalar

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Labels:
    """What a person or a target said of a recording, in the terms of `quietmark add`."""

    rows: list[dict[str, Any]] = field(default_factory=list)
    options: dict[str, Scalar] = field(default_factory=dict)


@dataclass(frozen=True)
class Sport:
    title: str
    # The kinds of file that it analyses, as `quietmark inspect` names them.
    kinds: tuple[str, ...] = ()
    # The option that takes a table, by a column that only such a table has.
    tables: Mapping[str, str] = field(default_factory=dict)
    # From an answer: what sets its series apart, and the measures that a trend follows.
    measure: Callable[[Json], tuple[str, dict[str, float | None]]] = lambda answer: ("", {})
    # Times that the model found, which the page sends back among the coach's own.
    guesses: Callable[[Json], list[float]] = lambda answer: []
    # None while nobody has labelled the recording.
    labels: Callable[[KeptRecording, Json], Labels | None] = lambda recording, answer: None
    # Why a recording without labels is not exported, and what the lab should know of the others.
    lacking: str = "its sport has no labels"
    export_note: str = ""
    # What a column of a table can be said to be, in a coach's words, by its plain name.
    columns: Mapping[str, str] = field(default_factory=dict)
    # For a sample: each option's label table in the simulator's folder, and the columns to keep.
    sample_tables: Mapping[str, tuple[str, list[str]]] = field(default_factory=dict)


def sport_of(task: str) -> Sport:
    return _SPORTS.get(task) or Sport(task.replace("-", " ").capitalize())


def mean_of(values: Iterable[float | None], scale: float = 1.0) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) * scale if known else None


def _measure_quiet_eye(answer: Json) -> tuple[str, dict[str, float | None]]:
    return "", {
        "Median Quiet Eye (ms)": answer["session"] and answer["session"]["median_ms"],
        "Mean score": mean_of(shot.get("score") for shot in answer["shots"]),
    }


def _quiet_eye_labels(recording: KeptRecording, answer: Json) -> Labels | None:
    """Confirmed arrows in full; of the others, only a release that is no model's guess."""
    guesses = set(recording.summary.guesses if recording.summary else ())
    rows = [
        {"release_s": shot["release_s"], "qe_onset_s": shot["onset_s"] if is_confirmed else None}
        for shot in answer["shots"]
        if (is_confirmed := shot["corrected"]) or round(shot["release_s"], 3) not in guesses
    ]
    return Labels(rows) if any(shot["corrected"] for shot in answer["shots"]) else None


def _guessed_releases(answer: Json) -> list[float]:
    is_guessed = answer["releases_from"] == "model"
    return [round(shot["release_s"], 3) for shot in answer["shots"] if is_guessed]


def _measure_shots(answer: Json) -> tuple[str, dict[str, float | None]]:
    shots = [shot for shot in answer["shots"] if not shot["sighter"]] or answer["shots"]
    settings = dict.fromkeys(map(_setting, answer["series"]))
    return ", ".join(settings), {
        "Mean score": mean_of(shot["impact"] and shot["impact"]["score"] for shot in shots),
        "Steady (%)": mean_of(shot["steadiness_percent"] for shot in shots),
        "Hold (deg)": mean_of(shot["hold_radius_deg"] for shot in shots),
        "Trigger errors (%)": mean_of((shot["trigger_error"] for shot in shots), 100),
    }


def _setting(series: Json) -> str:
    name, distance_m = series["discipline"], series["distance_m"]
    is_named = distance_m is None or name.endswith(f"{distance_m:g}m")
    return name if is_named else f"{name} at {distance_m:g} m"


def paired_impacts(answer: Json) -> list[dict[str, Any]]:
    """Only this shooter's, as a target's export may hold a whole range's."""
    return [
        {"fired_s": shot["fired_s"]} | {name: impact[name] for name in ("x_mm", "y_mm", "score")}
        for shot in answer["shots"]
        if (impact := shot["impact"])
    ]


def _shot_labels(recording: KeptRecording, answer: Json) -> Labels | None:
    if not (rows := paired_impacts(answer)):
        return None
    return Labels(rows if "targets" in recording.attachments else [])


def _measure_jump(answer: Json) -> tuple[str, dict[str, float | None]]:
    names = {"GOE": "goe", "Air time (s)": "air_time_s", "Height (m)": "height_m"}
    return "", {label: answer[name] for label, name in names.items()}


def _jump_labels(recording: KeptRecording, answer: Json) -> Labels | None:
    if recording.mark is None or not {"takeoff_s", "landing_s"} <= recording.options.keys():
        return None
    return Labels(options={"goe": recording.mark})


_TIME_COLUMNS = {
    "time_s": "Time (seconds, or time of day)",
    "time_ms": "Time (milliseconds)",
    "time_us": "Time (microseconds)",
}
_MOTION_COLUMNS = {
    f"{sensor}_{axis}_{unit}": f"{title} {axis} ({unit_title})"
    for sensor, title, unit, unit_title in (
        ("gyro", "Gyroscope", "dps", "degrees/s"),
        ("gyro", "Gyroscope", "rad_s", "radians/s"),
        ("acc", "Acceleration", "g", "g"),
        ("acc", "Acceleration", "ms2", "m/s²"),
    )
    for axis in "xyz"
} | {"x_mm": "Aim, to the right (mm)", "y_mm": "Aim, upwards (mm)"}

_SPORTS = {
    "quiet-eye": Sport(
        title="Quiet Eye",
        kinds=("eog", "signals"),
        tables={"release_s": "releases"},
        measure=_measure_quiet_eye,
        guesses=_guessed_releases,
        labels=_quiet_eye_labels,
        lacking="no arrow is confirmed",
        columns=_TIME_COLUMNS
        | {"heog": "EOG (horizontal)", "veog": "EOG (vertical)", "release": "Release switch"},
        sample_tables={"releases": ("shots", ["release_s"])},
    ),
    "shot": Sport(
        title="Shots",
        kinds=("imu", "aim"),
        tables={"score": "targets", "x_mm": "targets", "fired_s": "fired"},
        measure=_measure_shots,
        labels=_shot_labels,
        lacking="no shot has a score",
        columns=_TIME_COLUMNS | _MOTION_COLUMNS,
        sample_tables={"targets": ("impacts", [])},
    ),
    "goe": Sport(
        title="Jump",
        kinds=("video",),
        measure=_measure_jump,
        labels=_jump_labels,
        lacking="it needs both marks and the coach's own grade",
        export_note="Where a clip's element is Unnamed, first write its ISU code in goe.csv.",
    ),
}
