"""CSV for a spreadsheet, in which text stays text."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from quietmark.club.history.records import Entry
from quietmark.core.catalogue import all_sports
from quietmark.reports.spreadsheet import inert


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """As it is, for a program to read."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text := io.StringIO(), names, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def to_spreadsheet(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    safe = [{name: inert(value) for name, value in row.items()} for row in rows]
    return to_csv(safe).encode("utf-8-sig")


def series_title(entry: Entry) -> str:
    """Simulated recordings never share a trend with real ones."""
    sport = all_sports().get(entry.task)  # the service may have been built without it since
    parts = (
        sport.title if sport else entry.task,
        entry.summary.series if entry.summary else None,
        "simulated" if entry.facts.get("simulated") else None,
    )
    return ", ".join(filter(None, parts))


def history_rows(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [
        {"Athlete": entry.athlete, "Date": entry.date, "Series": series_title(entry)}
        | {"Model": summary.model, "Model version": summary.model_version}
        | {"Model trained on": summary.model_data}
        | summary.measures
        for entry in reversed(entries)
        if (summary := entry.summary)
    ]
