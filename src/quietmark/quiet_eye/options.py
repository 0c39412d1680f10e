"""The options of `quietmark quiet-eye` and of `quietmark add quiet-eye`."""

from pathlib import Path

from pydantic import Field

from quietmark.core.settings import Strict


class ReadingOptions(Strict):
    channel: str | None = Field(
        None, description="The EOG channel's name, or two names with a comma between them."
    )
    rate_hz: float | None = Field(
        None, gt=0, description="The sampling rate, for a file that does not state it."
    )


class Options(ReadingOptions):
    releases: Path | None = Field(
        None, description="A table with the column release_s, and optionally each arrow's score."
    )
    marker: str | None = Field(
        None, description="The label of the file's own markers that stand for releases."
    )


class AddOptions(ReadingOptions):
    labels: Path | None = Field(
        None, description="A table with the columns release_s and qe_onset_s, a row for each arrow."
    )
