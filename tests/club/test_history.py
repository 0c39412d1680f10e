import shutil
import sqlite3
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from quietmark.club.history.database import MIGRATIONS, migrate, transaction
from quietmark.club.history.drift import find_drift
from quietmark.club.history.records import Attachment, Details, Note, Result, ResultSummary
from quietmark.club.history.store import DATABASE_FILE, History
from quietmark.errors import Refusal
from tests.club.service import everything_in
from tests.workbench import wait_for


def keep(history, athlete, secret="", inputs=(), facts=None):
    with history.scratch() as folder:
        (folder / "signal.csv").write_text(f"signal {secret}")
        note = Note(
            task="shot", date="2026-01-01", athlete=athlete, files=["signal.csv"], facts=facts or {}
        )
        recording_id = history.add(folder, note)
    summary = ResultSummary(
        series="",
        measures={},
        model="m",
        model_version=1,
        model_data="real",
        inputs={"Hold": list(inputs)},
        guesses=[],
    )
    details = Details(answer={}, rows=[], remarks=[secret])
    result = Result(summary=summary, details=details, report=secret * 5000)
    attachments = {"targets": Attachment("scores.csv", secret.encode())}
    history.save_outcome(recording_id, {}, attachments, result)
    return recording_id


def test_a_deleted_athlete_leaves_no_byte_behind(tmp_path):
    history = History(tmp_path)
    keep(history, "Zoë Quill", "first-secret")
    stays = keep(history, "Ana", "kept")
    keep(history, "zoe\u0308 quill", "second-secret")
    assert [each.recordings for each in history.athletes()] == [1, 2]
    assert b"Quill" in everything_in(tmp_path)

    history.delete_athlete(history.athletes()[1].id)
    left = everything_in(tmp_path).lower()
    assert b"quill" not in left
    assert b"secret" not in left
    assert history.files(history.recording(stays))[0].read_text() == "signal kept"


def test_a_misspelt_name_goes_with_its_last_recording(tmp_path):
    history = History(tmp_path)
    history.change(keep(history, "Anna Misspelt"), {"athlete": "Ana"})
    assert [each.name for each in history.athletes()] == ["Ana"]
    assert b"Misspelt" not in everything_in(tmp_path)


def test_a_start_removes_half_an_upload_and_nothing_else(tmp_path):
    history = History(tmp_path)
    keep(history, "Ana", "kept")
    with history.scratch() as folder:
        (folder / "half.csv").write_text("orphan")
        shutil.copytree(folder, tmp_path / "recordings" / "mine")
        History(tmp_path).sweep()
        assert not folder.exists()
    history.delete_recording(keep(history, "Ana"))
    assert (tmp_path / "recordings" / "mine" / "half.csv").exists()
    assert b"signal kept" in everything_in(tmp_path)


def test_migrations_keep_the_data_run_whole_and_are_not_undone(tmp_path):
    keep(History(tmp_path), "Ana")
    path, later = tmp_path / DATABASE_FILE, shutil.copytree(MIGRATIONS, tmp_path / "later")
    (later / "998-club.sql").write_text("ALTER TABLE athletes ADD club TEXT DEFAULT 'a;b';\n")
    (later / "999-broken.sql").write_text("CREATE TABLE fine (x);\nNONSENSE;\n")
    with pytest.raises(Refusal, match="unchanged"):
        migrate(path, later)
    with pytest.raises(sqlite3.OperationalError), transaction(path) as database:
        database.execute("SELECT club FROM athletes")

    (later / "999-broken.sql").unlink()
    migrate(path, later)
    with transaction(path) as database:
        assert tuple(database.execute("SELECT name, club FROM athletes").fetchone()) == (
            "Ana",
            "a;b",
        )
    with pytest.raises(Refusal, match="newer Quietmark"):
        History(tmp_path)


def test_drift_needs_enough_values_and_follows_the_latest(tmp_path):
    history = History(tmp_path)
    settings = {"training_ranges": {"Hold": [1, 2]}}
    models = {"m": SimpleNamespace(settings=settings, card=SimpleNamespace(task="shot"))}

    def verdicts():
        return [each.drifted for each in find_drift(models, history.entries())]

    keep(history, None, inputs=[9] * 4)
    assert verdicts() == []
    keep(history, None, inputs=[9] * 100, facts={"is_sample": True})
    assert verdicts() == []
    keep(history, None, inputs=[9] * 100)
    assert verdicts() == [True]
    for _ in range(10):
        keep(history, None, inputs=[1.5, 1.5, 9])
    assert verdicts() == [False]


def test_what_a_killed_service_left_is_swept_before_it_is_reaped(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as killed:
        wait_for(lambda: psutil.Process(killed.pid).status() == psutil.STATUS_ZOMBIE)
        left = tmp_path / "incoming" / str(killed.pid) / "tmp1"
        left.mkdir(parents=True)
        History(tmp_path).sweep()
    assert not left.exists()
