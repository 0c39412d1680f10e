"""Which discipline a recording is of, from what its file and its user say."""

import re
from collections.abc import Mapping

from quietmark.errors import Refusal, Remark
from quietmark.readers.signals import AimTrace, ImuRecording
from quietmark.shot.disciplines import (
    Discipline,
    built_in_disciplines,
    load_discipline,
    unknown_event,
)
from quietmark.shot.options import RecordingOptions

# SCATT's names end in their distance, as AR10 does.
_ENDING_DISTANCE = re.compile(r"(?<!\d)[1-9]\d{0,2}$")
_FALLBACK_DISTANCE_M = 10.0


def stated_discipline(
    recording: ImuRecording | AimTrace,
    options: RecordingOptions,
    known: Mapping[str, Discipline] | None,
) -> tuple[Discipline, list[str]]:
    """With any remarks on it."""
    if isinstance(recording, ImuRecording):
        return load_discipline(options.discipline or "pistol", options.distance_m, known), []
    event = recording.discipline
    remarks: list[str] = []
    is_known = event in built_in_disciplines()
    if name := options.discipline or (event if is_known else None):
        discipline = load_discipline(name, options.distance_m, known)
    elif event is not None:
        discipline, remarks = _of_unknown_event(event, options.distance_m)
    else:
        raise Refusal(
            "The aim trace does not say what it is of, and the limits differ greatly. "
            "Give --discipline, such as air-rifle-10m, or pistol with --distance-m.",
            needs=["discipline", "distance_m"],
        )
    if is_known and event not in (name, discipline.based_on):
        raise Refusal(
            f"The file says that it is {event}, not {name}. Leave out --discipline.",
            needs=["discipline"],
        )
    if recording.lead_s is not None:
        discipline = discipline.model_copy(update={"lead_s": recording.lead_s})
    return discipline, remarks


def _of_unknown_event(event: str, distance_m: float | None) -> tuple[Discipline, list[str]]:
    event = event[:40]
    remarks: list[str] = [
        Remark(
            f"Quietmark does not know the rings of the event {event!r}, so there are measurements "
            "and causes, but no scores. If it is one of its disciplines, give --discipline.",
            ["discipline"],
        )
    ]
    if distance_m is None:
        ending = _ENDING_DISTANCE.search(event)
        distance_m = float(ending[0]) if ending else _FALLBACK_DISTANCE_M
        remarks.append(
            Remark(
                f"Millimetres are the file's own. Angles take the distance to be {distance_m:g} m; "
                "if it was not, give --distance-m.",
                ["distance_m"],
            )
        )
    return unknown_event(f"Event {event}", distance_m), remarks
