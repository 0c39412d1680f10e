"""The options of `quietmark goe` and of `quietmark add goe`."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from quietmark.core.settings import Strict


class JumpOptions(Strict):
    takeoff_s: float | None = Field(
        None,
        title="Take-off (s)",
        description="When the blade leaves the ice, in seconds from the first frame.",
    )
    landing_s: float | None = Field(
        None,
        title="Landing (s)",
        description="When the blade is back on the ice, in seconds from the first frame.",
    )
    height_m: float | None = Field(
        None,
        title="Height (m)",
        gt=0,
        le=1.2,
        description="The jump's height from a tracking system.",
    )
    distance_m: float | None = Field(
        None,
        title="Distance (m)",
        ge=0,
        le=6,
        description="The jump's length from a tracking system.",
    )
    landing_speed_ms: float | None = Field(
        None,
        title="Landing speed (m/s)",
        ge=0,
        le=10,
        description="The speed after landing from a tracking system, in m/s.",
    )
    element: str | None = Field(
        None, title="Jump", max_length=40, description="The jump's ISU code, such as 2A or 3Lz."
    )
    slow_motion: float | None = Field(
        None,
        ge=1,
        le=40,
        description="How many times slower than life the clip plays: 4 for 120 fps played at 30.",
    )
    skater_at: str | None = Field(
        None,
        title="The skater's place",
        max_length=60,
        description="Who to follow among several: a time in seconds, then their place from the "
        "left and from the top as shares of the picture, such as 2.5,0.4,0.6.",
    )


class Options(JumpOptions):
    jumps: Path | None = Field(
        None,
        title="Your marks and grades",
        description="A table with a row for each jump that you mark, name, judge or strike out.",
    )


class AddOptions(JumpOptions):
    element: str | None = Field(
        None, max_length=40, description="The jump's ISU code, such as 3Lz. Default: 2A."
    )
    labels: Path | None = Field(
        None,
        description="For a clip, the judges' marks as a table or an ISU protocol PDF. "
        "For a gaze file, the table of clips that the viewer watched.",
    )
    goe: float | None = Field(
        None, ge=-5, le=5, description="The jump's grade from -5 to +5, not its GOE points."
    )
    skater: str | None = Field(None, description="The skater's name as the protocol prints it.")
    element_number: int | None = Field(
        None, ge=1, description="The element's number in the protocol, if the code is not enough."
    )
    role: Literal["judge", "skater"] | None = Field(
        None, description="For a gaze file, the viewer's role; --athlete then names the viewer."
    )
