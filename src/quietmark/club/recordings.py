"""Takes recordings in, and analyses them again whenever the coach says more about them."""

import contextlib
import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from quietmark.club.errors import Busy, DiskFull, Missing
from quietmark.club.history.attachments import check_table_size, write_attachments
from quietmark.club.history.folders import read_note
from quietmark.club.history.records import Attachment, KeptRecording, Note, Progress, Result
from quietmark.club.history.store import History
from quietmark.club.history.tables import to_csv
from quietmark.club.turns import Turns
from quietmark.club.worker.lanes import Lanes
from quietmark.core.catalogue import all_sports, sport_named
from quietmark.core.settings import Strict, parse
from quietmark.errors import Refusal

_STILL_OUTDATED = (
    "An earlier version got this result wrong, and it cannot be drawn again. Analyse it to see why."
)


@dataclass
class Upload:
    files: list[Path] = field(default_factory=list)
    attachments: dict[str, Attachment] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)
    # Options that were sent empty, which takes back what was said before.
    cleared: set[str] = field(default_factory=set)


class Recordings:
    def __init__(self, history: History, worker: Lanes) -> None:
        self._history, self._worker = history, worker
        # Apart, so that a coach's change is saved at once even while a long analysis runs.
        self._analysing, self._saving = Turns(), Turns()
        self._shares: dict[Path, float] = {}  # of the jobs under way, by their folders

    def receive(
        self,
        folder: Path,
        files: list[Path],
        task: str | None,
        athlete: str | None,
        date: datetime.date | None,
        today: datetime.date | None = None,
        one_session: bool = False,
        waits: bool = True,
    ) -> KeptRecording:
        """Keep the files in `folder`, and analyse them as far as they speak for themselves."""
        note = self._identified(folder, files, task, today or datetime.date.today(), one_session)
        note.date = date or note.date
        for table in set(files) - {folder / name for name in note.files}:
            table.unlink()
        return self._keep(folder, note.model_copy(update={"athlete": athlete}), waits)

    def receive_sample(self, task: str, sample: Path) -> KeptRecording:
        with self._history.scratch() as folder:
            found = self._worker.call("unpack_sample", task=task, sample=sample, into=folder)
            note = self._identified(folder, found["files"], task, datetime.date.today())
            note.facts["is_sample"], note.options = True, found["options"]
            note.attachments = {
                option: Attachment(f"{option}.csv", text.encode())
                for option, text in found["tables"].items()
            }
            return self._keep(folder, note)

    def bring_back(self, recording_id: str, task: str | None) -> KeptRecording:
        """A recording whose folder is there, and which the database lacks."""
        found = self._history.found_one(recording_id)
        folder = self._history.recordings / found.id
        files = [folder / name for name in found.files]
        note = read_note(folder) or self._identified(folder, files, task, found.date)
        return self._keep(folder, note)

    def analyse(self, recording_id: str, news: Upload | None = None) -> KeptRecording:
        """If the news is refused, a recording that has a result stays as it was."""
        history, news = self._history, news or Upload()
        with self._analysing.of(recording_id):
            note = _with(history.note(recording_id), news)
            folder = history.recordings / recording_id
            outcome = self._outcome("result", folder, note, guesses=note.guesses)
            if isinstance(outcome, Refusal) and history.recording(recording_id).details:
                raise outcome
            with self._saving.of(recording_id):
                now = _with(history.note(recording_id), news)
                has_changed = (now.options, now.attachments) != (note.options, note.attachments)
                history.save_outcome(
                    recording_id, now.options, now.attachments, outcome, is_due=has_changed
                )
        return history.recording(recording_id)

    def amend(self, recording_id: str, change: Strict) -> None:
        """Save a change to the sport's worksheet. An analysis may then be due."""
        with self._saving.of(recording_id):
            news = Upload()
            amendment = self._on_worksheet("amendment", recording_id, change=change)
            for name, value in amendment.options.items():
                if value is None:
                    news.cleared.add(name)
                elif isinstance(value, list):
                    news.attachments[name] = Attachment(f"{name}.csv", to_csv(value).encode())
                else:
                    news.fields[name] = str(value)
            note = _with(self._history.note(recording_id), news)
            is_due = amendment.changes_result or recording_id in self._history.due()
            self._history.save_outcome(recording_id, note.options, note.attachments, None, is_due)

    def worksheet(self, recording_id: str) -> bytes:
        return self._on_worksheet("worksheet", recording_id)

    def report(self, recording_id: str) -> str:
        recording = self.recording(recording_id)
        if drawn := self._history.report(recording_id):
            return drawn
        _require_sport(recording.task)
        return self._worker.call(
            "late_report",
            folder=self._history.recordings / recording_id,
            task=recording.task,
            files=self._history.files(recording),
            details=recording.details,
        )

    def progress(self, recording_id: str) -> Progress:
        share = self._shares.get(self._history.recordings / recording_id)
        return Progress(is_working=self._analysing.is_wanted(recording_id), share=share)

    def recording(self, recording_id: str) -> KeptRecording:
        """With its result put right first, where an earlier version got it wrong."""
        recording = self._history.recording(recording_id)
        if not (recording.is_outdated and recording.details):
            return recording
        note, folder = self._history.note(recording_id), self._history.recordings / recording_id
        with contextlib.suppress(DiskFull, OSError):
            outcome = self._outcome("redrawn_result", folder, note, stored=recording.details.answer)
            if isinstance(outcome, Result):
                self._history.save_redrawn(recording_id, outcome)
                return self._history.recording(recording_id)
        recording.details.remarks.insert(0, _STILL_OUTDATED)
        return recording

    def _identified(
        self,
        folder: Path,
        files: list[Path],
        task: str | None,
        date: datetime.date,
        one_session: bool = False,
    ) -> Note:
        """A file that says its date keeps it."""
        if not files:
            raise Refusal("Give a recording to analyse.")
        found_task, facts, tables = self._worker.call(
            "identify", files=files, task=task, one_session=one_session
        )
        for path in tables.values():
            check_table_size(path.name, path.stat().st_size)
        return Note(
            task=found_task,
            date=facts.get("date") or date,
            files=[p.relative_to(folder).as_posix() for p in files if p not in tables.values()],
            facts=facts,
            attachments={name: Attachment(p.name, p.read_bytes()) for name, p in tables.items()},
        )

    def _keep(self, folder: Path, note: Note, waits: bool = True) -> KeptRecording:
        """Analysed first, so that an upload which is answered with an error is never kept."""
        if not waits:
            return self._history.recording(self._history.add(folder, note, is_due=True))
        outcome = self._outcome("result", folder, note, guesses=note.guesses)
        return self._history.recording(self._history.add(folder, note, outcome))

    def _on_worksheet(self, job: str, recording_id: str, **more: object) -> Any:
        note, review = self._history.note(recording_id), self.recording(recording_id).review()
        folder = self._history.recordings / recording_id
        return self._run(job, folder, note, review=review, **more)

    def _outcome(self, job: str, folder: Path, note: Note, **more: object) -> Result | Refusal:
        try:
            on_progress = partial(self._shares.__setitem__, folder)
            return self._run(job, folder, note, on_progress=on_progress, **more)
        except (Busy, DiskFull):
            raise
        except Refusal as refusal:
            return refusal
        finally:
            self._shares.pop(folder, None)

    def _run(self, job: str, folder: Path, note: Note, **more: Any) -> Any:
        with self._history.scratch() as scratch:
            return self._worker.call(
                job,
                folder=folder,
                task=note.task,
                files=[folder / name for name in note.files],
                options=note.options | write_attachments(note.attachments, scratch),
                **more,
            )


def _with(note: Note, news: Upload) -> Note:
    note.options = _checked(note.task, _merged(note.options, news.fields, news.cleared))
    note.attachments = _merged(note.attachments, news.attachments, news.cleared)
    return note


def _merged(old: Mapping, new: Mapping, cleared: set[str]) -> dict:
    return {name: value for name, value in old.items() if name not in cleared} | dict(new)


def _checked(task: str, options: Mapping) -> dict:
    _require_sport(task)
    return parse(sport_named(task).options, options).model_dump(include=set(options))


def _require_sport(task: str) -> None:
    if task not in all_sports():
        raise Missing(f"This service was built without the task {task}.")
