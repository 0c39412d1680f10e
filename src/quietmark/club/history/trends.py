"""An athlete's printable page: each measure over time, and the recordings behind it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from quietmark.club.history.records import Entry
from quietmark.club.history.tables import series_title
from quietmark.reports.figures import BLUE, new_figure, plot_style
from quietmark.reports.page import Section, render_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LABELS = 4


@plot_style()
def trends_page(name: str, entries: Sequence[Entry]) -> str:
    series = defaultdict(list)
    for entry in reversed(entries):
        if entry.summary and entry.summary.measures:
            row = {"Date": entry.date.isoformat()} | entry.summary.measures
            version = entry.summary.model_version
            series[series_title(entry)].append(row | {"Model": version and f"version {version}"})
    sections = [_section(title, rows) for title, rows in sorted(series.items())]
    return render_page(name, "History and trend", sections)


def _section(title: str, rows: Sequence[dict[str, Any]]) -> Section:
    names = dict.fromkeys(name for row in rows for name in row)
    measures = [name for name in names if name not in ("Date", "Model")]
    columns = ["Date", *measures]
    if any(row["Model"] for row in rows):
        columns.append("Model")
    table = [{name: row.get(name) for name in columns} for row in rows]
    if len(rows) < 2:
        return Section(title, ["A trend takes two recordings or more."], rows=table)
    text = []
    if len({row["Model"] for row in rows} - {None}) > 1:
        text = ["The model changed along the way, which can move a measure by itself."]
    return Section(title, text, figures=[_plot(table, name) for name in measures], rows=table)


def _plot(table: Sequence[dict[str, Any]], name: str) -> "Figure":
    """Recordings are evenly spaced, as one day often has several."""
    figure, axes = new_figure(height_in=2.1, width_in=4.3)
    values = np.array([row[name] for row in table], dtype=float)
    known = np.flatnonzero(np.isfinite(values))
    axes.plot(known, values[known], "o-", color=BLUE, markersize=4)
    ticks = np.unique(np.linspace(0, len(table) - 1, _MOST_LABELS).round().astype(int))
    axes.set_xticks(ticks, [table[tick]["Date"] for tick in ticks])
    axes.set(title=name, xlim=(-0.5, len(table) - 0.5))
    if values[known].min() >= 0:
        axes.set_ylim(bottom=max(axes.get_ylim()[0], -0.02 * axes.get_ylim()[1]))
    return figure
