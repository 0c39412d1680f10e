"""Takes recordings in, and analyses them again whenever the coach says more about them."""

import datetime
from collections.abc import Mapping
from pathlib import Path

from quietmark.club.errors import Busy, Missing
from quietmark.club.history.records import Attachment, Recording, Result
from quietmark.club.history.store import History
from quietmark.club.uploads import Upload, check_table_size, write_attachments
from quietmark.club.worker import Worker
from quietmark.core.catalogue import options_of, task_names
from quietmark.core.settings import parse
from quietmark.errors import Refusal


class Desk:
    def __init__(self, history: History, worker: Worker) -> None:
        self._history, self._worker = history, worker

    def receive(
        self,
        folder: Path,
        files: list[Path],
        task: str | None,
        athlete: str | None,
        date: datetime.date | None,
    ) -> Recording:
        """Keep the files in `folder`, and analyse them as far as they speak for themselves."""
        if not files:
            raise Refusal("Give a recording to analyse.")
        found = self._worker.call("identify", files=files, task=task)
        attachments = {}
        for option, path in ((option, Path(file)) for option, file in found["tables"].items()):
            check_table_size(path.name, path.stat().st_size)
            attachments[option] = Attachment(path.name, path.read_bytes())
            files.remove(path)
            path.unlink()
        return self.analyse(
            self._history.add(
                folder, files, found["task"], found["facts"], {}, attachments, athlete, date
            )
        )

    def receive_sample(self, task: str, sample: Path) -> Recording:
        with self._history.scratch() as folder:
            found = self._worker.call("sample", task=task, sample=sample, into=folder)
            files = [Path(file) for file in found["files"]]
            facts = self._worker.call("identify", files=files, task=task)["facts"] | {
                "is_sample": True
            }
            attachments = {
                option: Attachment(f"{option}.csv", text.encode())
                for option, text in found["tables"].items()
            }
            kept = self._history.add(folder, files, task, facts, found["options"], attachments)
        return self.analyse(kept)

    def analyse(self, recording_id: str, news: Upload | None = None) -> Recording:
        """If the news is refused, a recording that has a result stays as it was."""
        history, news = self._history, news or Upload()
        recording = history.recording(recording_id)
        options = _checked(recording.task, _merged(recording.options, news.fields, news.cleared))
        attachments = _merged(history.attachments(recording_id), news.attachments, news.cleared)
        outcome: Result | Refusal
        with history.scratch() as folder:
            try:
                outcome = Result.model_validate(
                    self._worker.call(
                        "result",
                        task=recording.task,
                        files=history.files(recording),
                        options=options | write_attachments(attachments, folder),
                        guesses=recording.summary.guesses if recording.summary else [],
                    )
                )
            except Refusal as refusal:
                if recording.details or isinstance(refusal, Busy):
                    raise
                outcome = refusal
        history.save_outcome(recording_id, options, attachments, outcome)
        return history.recording(recording_id)


def _merged(old: Mapping, new: Mapping, cleared: set[str]) -> dict:
    return {name: value for name, value in old.items() if name not in cleared} | dict(new)


def _checked(task: str, options: Mapping) -> dict:
    if task not in task_names():
        raise Missing(f"This service was built without the task {task}.")
    return parse(options_of(task), options).model_dump(include=set(options))
