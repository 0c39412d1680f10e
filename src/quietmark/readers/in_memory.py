"""Arrays and DataFrames as the plain tables that the readers take.

Going through a file gives them every check of units, clocks and channels that a file gets.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quietmark.errors import Refusal
from quietmark.readers.signals import number_lines


def write_in_memory(
    data: pd.DataFrame | ArrayLike, path: Path, names_by_width: Mapping[int, Sequence[str]]
) -> None:
    """An array has no headings, so it gets the names that go with its number of columns."""
    frame = data if isinstance(data, pd.DataFrame) else _named(data, path.name, names_by_width)
    if isinstance(frame.index, pd.DatetimeIndex | pd.TimedeltaIndex) and not frame.index.name:
        frame = frame.rename_axis("time")
    if frame.index.name and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    for name in frame.select_dtypes("timedelta"):
        frame = frame.assign(**{name: frame[name].dt.total_seconds()})
        frame = frame.rename(columns={name: "time_s"}) if name == "time" else frame
    if frame.empty:
        raise Refusal(f"The {path.name} has no rows. Give at least one.")
    if all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in frame.dtypes):
        header = frame.head(0).to_csv(index=False, lineterminator="\n")
        path.write_bytes(header.encode() + number_lines(frame.to_numpy(float)))
    else:
        frame.to_csv(path, index=False)


def _named(data: ArrayLike, name: str, names_by_width: Mapping[int, Sequence[str]]) -> pd.DataFrame:
    try:
        values = np.asarray(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise Refusal(f"The {name} must be a path, a DataFrame or an array of numbers.") from error
    rows = values.reshape(-1, 1) if values.ndim < 2 else values
    if rows.ndim > 2 or rows.shape[1] not in names_by_width:
        forms = "; or ".join(", ".join(names) for names in names_by_width.values())
        raise Refusal(
            f"The {name} has the shape {values.shape}. Give a row for each sample or shot, with "
            f"the columns {forms}. A DataFrame may have others."
        )
    index = data.index if isinstance(data, pd.Series) else None
    return pd.DataFrame(rows, index, list(names_by_width[rows.shape[1]]))
