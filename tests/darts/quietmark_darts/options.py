from pathlib import Path

from pydantic import Field

from quietmark.core.settings import Strict


class Options(Strict):
    offset_mm: float = Field(0, title="Offset (mm)", description="Added to each prediction.")


class AddOptions(Strict):
    labels: Path = Field(description="A table with miss_mm for each throw.")
    reach_m: float | None = Field(None, description="The distance to the board.")
