"""One change that a coach makes to one jump."""

from pydantic import Field

from quietmark.core.settings import Strict


class JumpChange(Strict):
    """A field that is left out stays as it is."""

    at_s: float = Field(description="A moment in the jump's flight, which says which is meant.")
    takeoff_s: float | None = Field(None, description="With landing_s, it may add a missed jump.")
    landing_s: float | None = None
    element: str | None = Field(None, max_length=40, description="An ISU code, or empty for none.")
    names_others: bool = Field(False, description="Give that name to each unnamed jump as well.")
    not_a_jump: bool | None = None
    ticks: dict[str, int] = Field(
        {},
        description="1 for a positive point, the grades off for a reduction, or 0 for neither. "
        "The sheet is then a draft until it is confirmed.",
    )
    confirmed: bool | None = Field(None, description="Whether the sheet is the coach's label.")
    forget: bool = Field(False, description="Take back all that the coach said of this jump.")
