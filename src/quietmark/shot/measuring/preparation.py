"""From a user's files to motion, firing times and impacts, for training and analysis alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from quietmark.core.intervals import without_bounces
from quietmark.errors import Refusal
from quietmark.readers.files import listed
from quietmark.readers.motion.impacts import read_impacts
from quietmark.readers.motion.reader import read_motion_files
from quietmark.readers.signals import AimTrace, ImuRecording
from quietmark.readers.tables.table import read_table
from quietmark.shot.disciplines import Discipline, load_discipline
from quietmark.shot.measuring.firing_times import imu_firing_times
from quietmark.shot.measuring.impact_matching import Matching, match_impacts
from quietmark.shot.measuring.motion import Motion, to_motion
from quietmark.shot.measuring.scoring import scored, upright
from quietmark.shot.options import RecordingOptions

MOST_SHOTS = 2000
BOUNCE_S = 0.05


@dataclass(frozen=True)
class Prepared:
    """One recording."""

    files: Sequence[Path]
    recording: ImuRecording | AimTrace
    discipline: Discipline
    motion: Motion
    fired_s: np.ndarray
    is_match: np.ndarray  # for each shot; false for a sighter
    # Every impact, paired or not: x_mm, y_mm, score, miss_deg, is_match and is_entered.
    impacts: pd.DataFrame
    matching: Matching
    remarks: list[str]

    @property
    def rate_hz(self) -> float:
        return self.recording.rate_hz

    @property
    def simulated(self) -> bool:
        return self.recording.simulated


def prepare(
    files: Sequence[Path],
    options: RecordingOptions,
    impacts_file: Path | None,
    disciplines: Mapping[str, Discipline] | None = None,
) -> list[Prepared]:
    recordings = read_motion_files(files, options.rate_hz, options.columns)
    if len(recordings) > 1 and (options.fired or impacts_file):
        raise Refusal(
            f"The files hold {len(recordings)} recordings, but firing times and impacts belong "
            "to one. Give one recording at a time."
        )
    return [
        _prepare(each.recording, each.paths, options, impacts_file, disciplines)
        for each in recordings
    ]


def _prepare(
    recording: ImuRecording | AimTrace,
    files: Sequence[Path],
    options: RecordingOptions,
    impacts_file: Path | None,
    disciplines: Mapping[str, Discipline] | None,
) -> Prepared:
    discipline = _discipline(recording, options, disciplines)
    motion = to_motion(recording, discipline, options.mounting)
    if len(motion) < 2:
        raise Refusal("The recording has no complete samples. Export it again with every axis.")
    impacts = _read_impacts(impacts_file, options.shooter) if impacts_file else None
    fired_s, remarks = _firing_times(recording, motion, discipline, options, impacts)
    _check_count(len(fired_s), "shots")

    is_match = np.ones(len(fired_s), dtype=bool)
    if isinstance(recording, AimTrace) and len(recording.fired_s):
        own = pd.DataFrame(recording.impacts_mm, columns=["x_mm", "y_mm"]).assign(
            score=np.nan, fired_s=recording.fired_s, is_match=recording.is_match
        )
        impacts = own if impacts is None else upright(impacts, recording.impacts_mm)
        if not options.fired:
            is_match = recording.is_match
    if impacts is None:
        impacts = pd.DataFrame(
            columns=["x_mm", "y_mm", "score", "miss_deg", "is_match", "is_entered"]
        )
        matching = Matching(np.full(len(fired_s), -1), None)
    else:
        impacts = scored(impacts, discipline)
        matching = match_impacts(fired_s, impacts)
        paired = matching.rows >= 0
        is_match = is_match & (~paired | impacts["is_match"].to_numpy(bool)[matching.rows])
    return Prepared(
        files,
        recording,
        discipline,
        motion,
        fired_s,
        is_match,
        impacts,
        matching,
        remarks,
    )


def _discipline(
    recording: ImuRecording | AimTrace,
    options: RecordingOptions,
    known: Mapping[str, Discipline] | None,
) -> Discipline:
    if isinstance(recording, ImuRecording):
        return load_discipline(options.discipline or "pistol", options.distance_m, known)
    name = options.discipline or recording.discipline
    if name is None:
        raise Refusal(
            "The aim trace does not say what it is of, and the limits differ greatly. "
            "Give --discipline air-rifle-10m, air-pistol-10m, or pistol with --distance-m.",
            needs=["discipline", "distance_m"],
        )
    discipline = load_discipline(name, options.distance_m, known)
    if recording.discipline not in (None, name, discipline.based_on):
        raise Refusal(
            f"The file says that it is {recording.discipline}, not {name}. Leave out --discipline.",
            needs=["discipline"],
        )
    return discipline


def _firing_times(
    recording: ImuRecording | AimTrace,
    motion: Motion,
    discipline: Discipline,
    options: RecordingOptions,
    impacts: pd.DataFrame | None,
) -> tuple[np.ndarray, list[str]]:
    given_s = _read_fired(options.fired, motion) if options.fired else None
    if isinstance(recording, AimTrace):
        if given_s is not None or len(recording.fired_s):
            return recording.fired_s if given_s is None else given_s, []
        if impacts is not None and impacts["fired_s"].notna().any():
            return _within(motion, impacts["fired_s"].to_numpy(), "The table of impacts"), []
        raise Refusal(
            "An aim trace does not show when the shots fell. Give --fired.", needs=["fired"]
        )
    return imu_firing_times(motion, discipline, options.mounting, given_s)


def _read_fired(path: Path, motion: Motion) -> np.ndarray:
    fired_s = read_table(path, ["fired_s"]).numbers("fired_s")
    _check_count(len(fired_s), "firing times")
    return _within(motion, fired_s, path.name)


def _within(motion: Motion, fired_s: np.ndarray, source: str) -> np.ndarray:
    """Given firing times, in order."""
    fired_s = without_bounces(fired_s[~np.isnan(fired_s)], BOUNCE_S)
    if not len(fired_s):
        raise Refusal(f"{source} has no time in fired_s. List each shot's, or leave it out.")
    first_s, last_s = motion.time_s[[0, -1]]
    if (outside := fired_s[(fired_s < first_s) | (fired_s > last_s + 0.05)]).size:
        raise Refusal(
            f"{source} has a shot at {outside[0]:g} s, but the recording runs from "
            f"{first_s:.6g} to {last_s:.6g} s. Give seconds on the recording's own clock."
        )
    return fired_s


def _read_impacts(path: Path, shooter: str | None) -> pd.DataFrame:
    impacts = read_impacts(path)
    shooters = list(impacts["shooter"].unique()) if "shooter" in impacts else []
    if shooter in shooters:
        impacts = impacts[impacts["shooter"] == shooter].reset_index(drop=True)
    elif len(shooters) > 1 or (shooters and shooter):
        raise Refusal(
            f"{path.name} holds the shooters {listed(shooters)}. Choose with --shooter.",
            needs=["shooter"],
        )
    if impacts[["x_mm", "score"]].isna().all(axis=None):
        raise Refusal(f"{path.name} has no place or score for any shot. Export it again.")
    _check_count(len(impacts), "impacts")
    return impacts


def _check_count(count: int, what: str) -> None:
    if count > MOST_SHOTS:
        raise Refusal(
            f"There are {count:,} {what}; the limit is {MOST_SHOTS:,}. Split the session."
        )
