"""A study's clips and viewings, from recording folders or from a plain folder with two tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quietmark.core.athletes import one_spelling
from quietmark.core.recording import ABOUT_FILE, Recording
from quietmark.errors import Refusal
from quietmark.gaze.areas import Boxes, read_boxes
from quietmark.gaze.viewings import (
    Viewing,
    read_viewings,
    viewings_frame,
    viewings_in,
)
from quietmark.readers.files import listed
from quietmark.readers.signals import HIGHEST_MARK, LOWEST_MARK
from quietmark.readers.skating.video import Clip, read_clip
from quietmark.readers.tables.table import Table, read_table

MAX_VIEWINGS = 20_000
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")


@dataclass(frozen=True)
class ShownJump:
    clip: Clip
    takeoff_s: float
    goe: float  # the panel's; NaN where there is none
    boxes: Boxes | None


@dataclass(frozen=True)
class Watched:
    viewer: str
    role: str
    viewing: Viewing


@dataclass(frozen=True)
class Material:
    jumps: Mapping[str, ShownJump]
    watched: list[Watched]
    left_out: list[str]  # sentences


def read_material(folder: Path) -> Material:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder. Give the folder that holds study.csv.")
    if study := _table_named(folder, "study"):
        material = _plain(folder, study)
    elif any(folder.glob(f"gaze/*/{ABOUT_FILE}")):
        material = _stored(folder)
    else:
        raise Refusal(
            f"{folder} has neither a study.csv nor gaze recordings. Write study.csv (viewer, role, "
            "clip, gaze) and clips.csv (clip, takeoff_s), or give a workspace's data/raw."
        )
    roles: dict[str, str] = {}
    for one in material.watched:
        if roles.setdefault(one.viewer, one.role) != one.role:
            raise Refusal(
                f"The viewer {one.viewer} is both a {roles[one.viewer]} and a {one.role}. "
                "Give each viewer one role, and each person a name of their own."
            )
    return material


def _table_named(folder: Path, stem: str) -> Path | None:
    found = [
        path
        for path in sorted(folder.iterdir())
        if path.stem.casefold() == stem and path.suffix.casefold() in _TABLE_SUFFIXES
    ]
    if len(found) > 1:
        raise Refusal(f"{folder} has {listed([path.name for path in found])}. Keep one of them.")
    return found[0] if found else None


def _jump(where: str, video: Path, takeoff_s: float, goe: float, boxes: Path | None) -> ShownJump:
    clip = read_clip(video)
    if not 0 <= takeoff_s <= clip.duration_s:
        raise Refusal(
            f"{where}: takeoff_s must lie within the clip's {clip.duration_s:.2f} s. "
            "Give the take-off in seconds from its first frame."
        )
    if goe < LOWEST_MARK or goe > HIGHEST_MARK:
        raise Refusal(f"{where}: goe is {goe:g}. Give the panel's mean grade, from -5 to +5.")
    return ShownJump(clip, takeoff_s, goe, read_boxes(boxes, clip.time_s) if boxes else None)


def _size(jump: ShownJump) -> tuple[int, int]:
    return jump.clip.width_px, jump.clip.height_px


def _plain(folder: Path, study_file: Path) -> Material:
    study = read_table(study_file, ["viewer", "role", "clip", "gaze"])
    if len(study) > MAX_VIEWINGS:
        raise Refusal(f"{study.name} has over {MAX_VIEWINGS:,} rows, which is the limit. Split it.")
    clips_file = _table_named(folder, "clips")
    if clips_file is None:
        raise Refusal(f"{folder} has no clips.csv. Write one, with columns clip and takeoff_s.")
    rows = viewings_frame(study)
    rows["viewer"], rows["role"], rows["gaze"] = _filled(study, "viewer", "role", "gaze")
    rows["viewer"] = rows["viewer"].map(one_spelling(rows["viewer"]))
    jumps = dict(_plain_jumps(folder, read_table(clips_file, ["clip", "takeoff_s"])))
    if (unknown := ~rows["clip"].isin(jumps)).any():
        row = int(unknown.argmax())
        raise Refusal(
            f"{study.where(row)}: {rows['clip'][row]} is not in {clips_file.name}. Add it there."
        )
    if (again := rows.duplicated(["viewer", "clip", "block"])).any():
        raise Refusal(
            f"{study.where(int(again.argmax()))} repeats a viewer's clip in one block. Delete it."
        )
    watched: list[Watched] = []
    for file, some in rows.groupby("gaze", sort=False):
        viewings = viewings_in(_file(folder, file), some, lambda clip: _size(jumps[clip]))
        watched += map(Watched, some["viewer"], some["role"].str.casefold(), viewings)
    return Material(jumps, watched, [])


def _plain_jumps(folder: Path, table: Table) -> Iterator[tuple[str, ShownJump]]:
    (names,) = _filled(table, "clip")
    takeoffs_s = table.numbers("takeoff_s")
    grades = table.numbers("goe") if "goe" in table else np.full(len(table), np.nan)
    boxes = table.texts("boxes") if "boxes" in table else [""] * len(table)
    for row, name in enumerate(names):
        if name in names[:row]:
            raise Refusal(f"{table.where(row)} lists {name} again. Give each jump its own clip.")
        box_file = _file(folder, boxes[row]) if boxes[row] else None
        where = f"{table.name}, {name}"
        yield name, _jump(where, _file(folder, name), takeoffs_s[row], grades[row], box_file)


def _filled(table: Table, *names: str) -> list[list[str]]:
    columns = table.text_columns(*names)
    for name, cells in zip(names, columns, strict=True):
        if "" in cells:
            raise Refusal(f"{table.where(cells.index(''))} has no {name}. Fill it in.")
    return columns


def _file(folder: Path, name: str) -> Path:
    path = folder / name.replace("\\", "/")
    if not path.exists():
        raise Refusal(f"There is no {name} in {folder}. Give paths relative to that folder.")
    return path


def _stored(root: Path) -> Material:
    def recordings(kind: str) -> list[Recording]:
        found = [
            Recording.open(path.parent) for path in sorted(root.glob(f"{kind}/*/{ABOUT_FILE}"))
        ]
        return [recording for recording in found if not recording.about.excluded]

    videos = {recording.id: recording for recording in recordings("video")}
    jumps: dict[str, ShownJump] = {}

    def jump(clip: str) -> ShownJump | None:
        video = videos.get(clip)
        if clip not in jumps and video and "takeoff_s" in (details := video.about.details):
            jumps[clip] = _jump(
                f"The clip {clip}",
                video.files[0],
                float(details["takeoff_s"]),
                float(details.get("goe", np.nan)),
                video.labels("boxes") if video.labels("boxes").exists() else None,
            )
        return jumps.get(clip)

    def size(clip: str) -> tuple[int, int]:
        return _size(found) if (found := jump(clip)) else (1, 1)

    viewers = one_spelling(gaze.about.athlete for gaze in recordings("gaze"))
    everyone = [
        Watched(viewers[gaze.about.athlete], str(gaze.about.details.get("role", "viewer")), viewing)
        for gaze in recordings("gaze")
        for viewing in read_viewings(gaze.files[0], gaze.labels("viewings"), size)
    ]
    watched = [one for one in everyone if jump(one.viewing.clip)]
    cause = "their clips are excluded, absent, or have no take-off"
    unusable = len(everyone) - len(watched)
    return Material(
        jumps, watched, [f"{unusable} viewings are left out: {cause}."] * bool(unusable)
    )
