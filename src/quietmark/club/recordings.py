"""Takes recordings in, and analyses them again whenever the coach says more about them."""

import contextlib
import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from quietmark.club.errors import Busy, DiskFull, Missing
from quietmark.club.history.attachments import check_table_size, write_attachments
from quietmark.club.history.folders import read_note
from quietmark.club.history.records import Attachment, KeptRecording, Note, Result
from quietmark.club.history.store import History
from quietmark.club.worker.process import Worker
from quietmark.core.catalogue import all_sports, sport_named
from quietmark.core.settings import parse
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
    def __init__(self, history: History, worker: Worker) -> None:
        self._history, self._worker = history, worker

    def receive(
        self,
        folder: Path,
        files: list[Path],
        task: str | None,
        athlete: str | None,
        date: datetime.date | None,
        today: datetime.date | None = None,
        one_session: bool = False,
    ) -> KeptRecording:
        """Keep the files in `folder`, and analyse them as far as they speak for themselves."""
        note = self._identified(folder, files, task, today or datetime.date.today(), one_session)
        note.date = date or note.date
        for table in set(files) - {folder / name for name in note.files}:
            table.unlink()
        return self._keep(folder, note.model_copy(update={"athlete": athlete}))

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
        note = history.note(recording_id)
        note.options = _checked(note.task, _merged(note.options, news.fields, news.cleared))
        note.attachments = _merged(note.attachments, news.attachments, news.cleared)
        outcome = self._outcome(
            "result", history.recordings / recording_id, note, guesses=note.guesses
        )
        if isinstance(outcome, Refusal) and history.recording(recording_id).details:
            raise outcome
        history.save_outcome(recording_id, note.options, note.attachments, outcome)
        return history.recording(recording_id)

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

    def _keep(self, folder: Path, note: Note) -> KeptRecording:
        """Analysed first, so that an upload which is answered with an error is never kept."""
        outcome = self._outcome("result", folder, note, guesses=note.guesses)
        return self._history.recording(self._history.add(folder, note, outcome))

    def _outcome(self, job: str, folder: Path, note: Note, **more: object) -> Result | Refusal:
        with self._history.scratch() as scratch:
            try:
                return self._worker.call(
                    job,
                    task=note.task,
                    files=[folder / name for name in note.files],
                    options=note.options | write_attachments(note.attachments, scratch),
                    **more,
                )
            except (Busy, DiskFull):
                raise
            except Refusal as refusal:
                return refusal


def _merged(old: Mapping, new: Mapping, cleared: set[str]) -> dict:
    return {name: value for name, value in old.items() if name not in cleared} | dict(new)


def _checked(task: str, options: Mapping) -> dict:
    if task not in all_sports():
        raise Missing(f"This service was built without the task {task}.")
    return parse(sport_named(task).options, options).model_dump(include=set(options))
