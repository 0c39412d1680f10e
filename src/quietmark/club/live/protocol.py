"""The messages that the service takes. docs/http.md describes them, and the replies."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from quietmark.club import limits
from quietmark.club.history.records import Name
from quietmark.core.settings import Strict
from quietmark.readers.signals import IMU_COLUMNS

Event = dict[str, Any]
Row = Annotated[list[float | None], Field(max_length=7)]
Sequence = Annotated[int, Field(ge=0, le=2**53)]


class Sensor(Strict):
    """The last four are an IMU's, and mean what they do for `quietmark shots`."""

    rate_hz: float = Field(gt=0)
    simulated: bool = False
    discipline: str = Field("pistol", max_length=40)
    distance_m: float | None = Field(None, ge=1, le=1000)
    mounting: str | None = Field(None, max_length=10)
    warn: bool | None = None


class Start(Sensor):
    type: Literal["start"]
    stream: str = Field(pattern=r"^[\w-]{8,64}$")
    seq: Sequence = 0
    kind: Literal["imu", "eog"]
    channels: int = Field(1, ge=1, le=2)
    lane: Name = "1"
    athlete: Name | None = None
    series_shots: int = Field(5, ge=2, le=100)

    def is_same_stream(self, other: "Start") -> bool:
        return self == other.model_copy(update={"seq": self.seq})


class Samples(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: Literal["samples"]
    seq: Sequence
    rows: list[Row] = Field(max_length=limits.PACKET_ROWS)
    releases: list[Annotated[float, Field(gt=-1e10, lt=1e10)]] = Field([], max_length=10)


class End(Strict):
    type: Literal["end"]


class Watch(Strict):
    """From a page: follow a stream, or mark a release in it now."""

    type: Literal["watch", "release"]
    stream: str


class OneShot(Sensor):
    fired_s: float | None = Field(None, description="Without it, the shot is found by its shock.")
    rows: list[list[float]] = Field(
        max_length=limits.ONE_SHOT_ROWS,
        description=f"From 3 s before the shot to 1 s after it: {', '.join(IMU_COLUMNS)}.",
    )


PACKET: TypeAdapter[Samples | End] = TypeAdapter(
    Annotated[Samples | End, Field(discriminator="type")]
)
