"""Which sport some dropped files are for, and which of them are tables for its options."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from quietmark.club.history.records import Identity
from quietmark.club.worker.plain_json import as_json
from quietmark.core.catalogue import all_sports, sport_named
from quietmark.core.recognition import facts_of, sports_for
from quietmark.errors import Refusal

_TABLE_KINDS = ("table", "impacts")


def identify(files: Sequence[Path], task: str | None, one_session: bool = False) -> Identity:
    facts: dict[Path, dict[str, Any]] = {}
    refusals = []
    for file in files:
        try:
            facts[file] = facts_of(file)
        except Refusal as refusal:
            refusals.append(refusal)
    recordings = [each for each in facts.values() if sports_for(each["kind"])]
    # Beside a recording, a table belongs to it.
    signals = [each for each in recordings if each["kind"] not in _TABLE_KINDS]
    are_tables_alone = len(recordings) == len(files) and not signals
    recordings = recordings if are_tables_alone else signals
    if task is None and not recordings:
        raise refusals[0] if refusals else _no_recording(files[0], facts[files[0]]["kind"])
    task = task or _only_task(recordings)
    is_each_whole = all(map(sport_named(task).club.is_whole_session, recordings))
    if one_session and len(recordings) == len(files) > 1 and is_each_whole:
        raise Refusal("Each file is a session of its own. Send them one by one.", ["one_session"])
    if are_tables_alone:
        return Identity(task, as_json(recordings[0]), {})

    tables: dict[str, Path] = {}
    for file, each in facts.items():
        columns = {name.lower() for name in each["channels"]}
        options = [opt for name, opt in sport_named(task).club.tables.items() if name in columns]
        if each["kind"] in _TABLE_KINDS and options and len(files) > len(tables) + 1:
            tables.setdefault(options[0], file)
    return Identity(task, as_json(recordings[0]) if recordings else {}, tables)


def _only_task(recordings: Sequence[dict[str, Any]]) -> str:
    takers = [{sport.name for sport in sports_for(each["kind"])} for each in recordings]
    tasks = sorted(set.intersection(*takers))
    if not tasks:
        raise Refusal("These files are of different sports. Give one recording at a time.")
    if len(tasks) > 1:
        titles = " or ".join(sport_named(task).title for task in tasks)
        raise Refusal(f"This could be a recording for {titles}. Say which.", needs=["task"])
    return tasks[0]


def _no_recording(file: Path, kind: str) -> Refusal:
    if kind == "impacts":
        return Refusal(f"{file.name} lists impacts. Give it together with the sensor's recording.")
    titles = ", ".join(sport.title for sport in all_sports().values())
    message = f"{file.name} does not say that it is a recording for any of: {titles}."
    return Refusal(message, needs=["task"])
