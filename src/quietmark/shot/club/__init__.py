"""Shots at the club: their files, their trend and their labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from quietmark.core.analysis import Answer
from quietmark.core.club import (
    TIME_COLUMNS,
    AnswerJson,
    ClubSide,
    Labels,
    Review,
    Row,
    TrendPoint,
    mean_of,
)
from quietmark.shot.club.one_shot import ONE_SHOT
from quietmark.shot.disciplines import known_disciplines
from quietmark.shot.options import Options

_SENSOR_COLUMNS = {
    f"{sensor}_{axis}_{unit}": f"{title} {axis} ({unit_title})"
    for sensor, title, unit, unit_title in (
        ("gyro", "Gyroscope", "dps", "degrees/s"),
        ("gyro", "Gyroscope", "rad_s", "radians/s"),
        ("acc", "Acceleration", "g", "g"),
        ("acc", "Acceleration", "ms2", "m/s²"),
    )
    for axis in "xyz"
}
_AIM_COLUMNS = {"x_mm": "Aim, to the right (mm)", "y_mm": "Aim, upwards (mm)"}
# As the page names the table of scores that a coach types.
_TYPED_SCORES = "typed-scores.csv"


class ShotClub(ClubSide):
    introduction = "Hold, trigger and group, from a motion sensor on the gun or a SCATT trace."
    kinds = ("imu", "aim")
    tables = {"score": "targets", "x_mm": "targets", "fired_s": "fired"}
    columns = TIME_COLUMNS | _SENSOR_COLUMNS | _AIM_COLUMNS
    sample_tables = {"targets": ("impacts", [])}
    lacking = "no shot has a score"
    quick_routes = (ONE_SHOT,)

    def choices(self) -> Mapping[str, Mapping[str, str]]:
        return {"discipline": {name: each.title for name, each in known_disciplines().items()}}

    def trend_point(self, answer: AnswerJson) -> TrendPoint:
        shots = [shot for shot in answer["shots"] if not shot["sighter"]] or answer["shots"]
        measures = {
            "Mean score": mean_of(shot["impact"] and shot["impact"]["score"] for shot in shots),
            "Steady (%)": mean_of(shot["steadiness_percent"] for shot in shots),
            "Hold (deg)": mean_of(shot["hold_radius_deg"] for shot in shots),
            "Trigger errors (%)": mean_of((shot["trigger_error"] for shot in shots), 100),
        }
        return TrendPoint(measures, ", ".join(dict.fromkeys(map(_setting, answer["series"]))))

    def labels(self, review: Review) -> Labels | None:
        if not (rows := _paired_impacts(review.answer)):
            return None
        return Labels(rows if "targets" in review.tables else [])

    def plain_copy(self, files: Sequence[Path], options: Options, folder: Path) -> list[Row]:
        from quietmark.shot.club.export import plain_copy

        return plain_copy(files, options, folder)

    def redraw(self, stored: AnswerJson, fresh: Answer) -> tuple[Answer, dict[str, list[Row]]]:
        from quietmark.shot.club.mirrored import with_predictions_of

        upright = with_predictions_of(stored, fresh)
        return upright, {_TYPED_SCORES: _paired_impacts(upright.model_dump())}


def _setting(series: AnswerJson) -> str:
    name, distance_m = series["discipline"], series["distance_m"]
    is_named = distance_m is None or name.endswith(f"{distance_m:g}m")
    return name if is_named else f"{name} at {distance_m:g} m"


def _paired_impacts(answer: AnswerJson) -> list[Row]:
    """Only this shooter's, as a target's export may hold a whole range's."""
    return [
        {"fired_s": shot["fired_s"]} | {name: impact[name] for name in ("x_mm", "y_mm", "score")}
        for shot in answer["shots"]
        if (impact := shot["impact"])
    ]


CLUB = ShotClub()
