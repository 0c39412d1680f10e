"""A user's clips, marks and gaze files, read for `quietmark add`."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.core.hashing import content_id
from quietmark.core.model import Model
from quietmark.core.recording import Detail, Draft, Recording
from quietmark.errors import Refusal
from quietmark.gaze.viewings import read_viewings_table
from quietmark.goe.measuring.flight import (
    check_marks,
    measure_flight,
    missing_footage,
    slow_motion_of,
)
from quietmark.goe.measuring.grades import (
    DEFAULT_ELEMENT,
    FINDER_DOMAIN,
    KINEMATICS,
    domain_of,
    jumps_in,
    panel_grade,
)
from quietmark.goe.measuring.pose.tracking import pointing_of
from quietmark.goe.options import AddOptions
from quietmark.goe.training.marking import found_marks
from quietmark.readers.files import first_bytes, listed
from quietmark.readers.gaze.reader import read_gaze
from quietmark.readers.signals import HIGHEST_MARK, LOWEST_MARK
from quietmark.readers.skating.isu_protocol import Element, Programme, read_protocol
from quietmark.readers.skating.video import SUFFIXES, read_clip
from quietmark.readers.tables.table import read_table

Champions = Callable[[], Mapping[str, Model]]


def drafts(files: Sequence[Path], options: AddOptions, champions: Champions) -> list[Draft]:
    if len(files) != 1:
        raise Refusal(
            "Each clip or gaze file has labels of its own. Add one at a time, or many with --from."
        )
    if options.role:
        return [_gaze_draft(files[0], options.role, options)]
    if files[0].is_dir() or files[0].suffix.lower() in (".csv", ".tsv", ".xlsx", ".zip"):
        raise Refusal(
            f"{files[0].name} is not a clip. For a viewer's gaze, add --role judge or skater."
        )
    return [_clip_draft(files[0], options, champions)]


def takeoff_and_slow_motion(recording: Recording) -> tuple[float, float]:
    """Of a stored clip: its take-off on its own clock, and its seconds for each real one."""
    details = recording.about.details
    return float(details["takeoff_s"]), float(details.get("slow_motion", 1))


def read_marks(path: Path) -> np.ndarray:
    """One jump's marks: a column `mark` with a row for each judge, or one row of J1, J2...."""
    table = read_table(path)
    if "mark" in table:
        marks = table.numbers("mark")
    elif judges := [name for name in table.columns if re.fullmatch(r"j(udge)?[ _]?\d+", name)]:
        if len(table) != 1:
            raise Refusal(f"{path.name} has {len(table)} rows of marks. Keep this jump's row only.")
        marks = table.number_columns(*judges)[0]
    else:
        raise Refusal(
            f"{path.name} has neither a column `mark` nor columns J1 to J9. Give the judges' "
            "marks from -5 to +5; a protocol's GOE column holds points, which are not a grade."
        )
    marks = marks[~np.isnan(marks)]
    if not len(marks) or not np.isin(marks, np.arange(LOWEST_MARK, HIGHEST_MARK + 1)).all():
        raise Refusal(
            f"{path.name} must hold whole marks from -5 to +5, one for each judge. GOE points "
            "are not marks; give a panel's mean grade with --goe."
        )
    return marks.astype(int)


def _clip_draft(path: Path, options: AddOptions, champions: Champions) -> Draft:
    clip = read_clip(path)
    is_graded = options.goe is not None or options.labels is not None
    if (options.goe is not None and options.labels) or (
        not is_graded and options.takeoff_s is None
    ):
        raise Refusal(
            f"{path.name} needs either --labels (the judges' marks, or an ISU protocol) or "
            "--goe (the panel's grade), and not both. With --takeoff-s alone, it trains the jump "
            "finder."
        )
    check_marks(clip, options.takeoff_s, options.landing_s)
    pointing_of(options.skater_at, clip)
    names = ("takeoff_s", "landing_s", "goe", "skater_at", *KINEMATICS)
    details: dict[str, Detail] = options.model_dump(include=set(names), exclude_none=True)
    if options.takeoff_s is None:
        details |= found_marks(clip, options, champions())
    takeoff_s, slow_motion = float(details["takeoff_s"]), slow_motion_of(clip, options.slow_motion)
    fault = missing_footage(clip, takeoff_s, slow_motion) if is_graded else None
    if "landing_s" in details:
        flight = measure_flight(clip, takeoff_s, float(details["landing_s"]), slow_motion)
        fault = flight.objection or fault
    if fault:
        raise Refusal(f"{path.name}: {fault}")
    if slow_motion != 1:
        details["slow_motion"] = slow_motion
    if not is_graded:
        return Draft("video", FINDER_DOMAIN, [path], clip.simulated, {}, details)
    code, labels = options.element or DEFAULT_ELEMENT, {}
    if options.labels:
        if b"%PDF-" in first_bytes(options.labels, 1024):
            element = _find_element(options.labels, options)
            code, marks = element.code, np.array(element.marks)
        else:
            marks = read_marks(options.labels)
        labels["marks"] = pd.DataFrame({"mark": marks})
        details["goe"] = round(panel_grade(marks), 4)
    return Draft("video", domain_of(code), [path], clip.simulated, labels, details)


@lru_cache(maxsize=8)
def _protocol(path: Path, content: str) -> list[Programme]:
    """A study's rows share a few protocols."""
    return read_protocol(path)


def _words(name: str) -> set[str]:
    plain = unicodedata.normalize("NFKD", name.casefold())
    return set(re.findall(r"\w+", "".join(c for c in plain if not unicodedata.combining(c))))


def _find_element(path: Path, options: AddOptions) -> Element:
    programmes, wanted = _protocol(path, content_id([path])), _words(options.skater or "")
    named = [each for each in programmes if wanted and wanted <= _words(each.skater)]
    if len(named) != 1:
        raise Refusal(
            f"--skater must name exactly one skater of {path.name}, which has "
            f"{listed([each.skater for each in named or programmes])}."
        )
    jumps = [element for element in named[0].elements if jumps_in(element.code)]
    fitting = [each for each in jumps if options.element_number in (None, each.number)]
    if options.element or options.element_number is None:
        domain = domain_of(options.element or DEFAULT_ELEMENT)
        fitting = [each for each in fitting if domain_of(each.code) == domain]
    if len(fitting) != 1:
        raise Refusal(
            f"Choose one of {named[0].skater}'s jumps with --element-number: "
            f"{listed([f'{each.number} ({each.code})' for each in jumps])}."
        )
    if not fitting[0].marks:
        raise Refusal(
            f"{named[0].skater}'s {fitting[0].code} was invalid and has no marks. Leave it out."
        )
    return fitting[0]


def _gaze_draft(path: Path, role: str, options: AddOptions) -> Draft:
    if options.labels is None:
        raise Refusal(
            f"{path.name} needs --labels: a table with a row for each clip that was watched."
        )
    viewings, folder = read_viewings_table(options.labels), options.labels.parent
    gaze = read_gaze(path)
    shown = {Path(showing.name).stem.casefold(): showing.name for showing in gaze.showings}
    # The stored table names clips by id, which an export's stimulus names no longer match.
    by_name = (viewings["stimulus"] == "") & viewings["start_s"].isna()
    stimuli = [shown.get(Path(name).stem.casefold(), "") for name in viewings["clip"]]
    viewings["stimulus"] = viewings["stimulus"].mask(by_name, pd.Series(stimuli))
    viewings["clip"] = [_clip_id(folder, name) for name in viewings["clip"]]
    domain = domain_of(options.element or DEFAULT_ELEMENT)
    return Draft("gaze", domain, [path], gaze.simulated, {"viewings": viewings}, {"role": role})


def _clip_id(folder: Path, name: str) -> str:
    if re.fullmatch("[0-9a-f]{12}", name):
        return name
    path = folder / name
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        raise Refusal(
            f"There is no clip {name} in {folder}. Give each clip's path from that table's "
            "folder, or its recording's id."
        )
    return content_id([path])
