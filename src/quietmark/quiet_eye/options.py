"""The options of `quietmark quiet-eye` and of `quietmark add quiet-eye`."""

from pathlib import Path

from pydantic import Field

from quietmark.core.settings import Strict


class ReadingOptions(Strict):
    channel: str | None = Field(
        None,
        title="EOG channel",
        description="The EOG channel's name, or two names with a comma between them.",
    )
    rate_hz: float | None = Field(
        None,
        title="Sampling rate (Hz)",
        gt=0,
        description="The sampling rate, for a file that does not state it.",
    )
    columns: str | None = Field(
        None,
        max_length=1000,
        description="Which column of a table is what, by its heading or its number from 1, such as "
        "time_ms=Zeit,eog=3.",
    )


class CheckingOptions(ReadingOptions):
    check_releases: bool | None = Field(
        None,
        title="Check the releases",
        description="Refuse releases that the signal shows to be on another clock or in minutes. "
        "On by default.",
    )


class Options(CheckingOptions):
    releases: Path | None = Field(
        None, description="A table with the column release_s, and optionally each arrow's score."
    )
    marker: str | None = Field(
        None,
        title="Release marker",
        description="The label of the file's own markers that stand for releases.",
    )


class StreamOptions(Strict):
    channels: int = Field(1, ge=1, le=2)


class AddOptions(CheckingOptions):
    labels: Path | None = Field(
        None, description="A table with the columns release_s and qe_onset_s, a row for each arrow."
    )
