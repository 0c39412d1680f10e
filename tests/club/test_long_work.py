"""Long jobs and large uploads."""

import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from quietmark.club import limits
from quietmark.club.backlog import Backlog
from quietmark.club.errors import Missing, TooLarge
from quietmark.club.history.records import Note
from quietmark.club.history.store import History
from quietmark.club.http.uploads import _check_size
from quietmark.club.recordings import Recordings
from quietmark.club.worker.lanes import Lanes
from quietmark.core.club import Preview
from quietmark.core.long_work import tell_progress
from quietmark.errors import Refusal
from quietmark.goe.club.change import JumpChange
from quietmark.workspace import Workspace
from tests.workbench import wait_for


def until_told(files, options, query):
    """A job that crawls on until its file is there."""
    share = 0.0
    while not files[0].exists():
        time.sleep(0.05)
        if options["tells"]:
            tell_progress(share := share + 1e-5)
    return "done"


def crawl(lanes, end, tells=True, **more):
    job = {"wanted": Preview("", "", until_told), "files": [end], "query": None}
    return lanes.call("preview", **job, options={"tells": tells}, **more)


@pytest.fixture(scope="module")
def lanes(smoke):
    lanes = Lanes(Workspace(smoke.root).champions)
    yield lanes
    lanes.close()


def test_a_long_job_makes_way_and_ends_with_its_recording(lanes, tmp_path):
    (folder := tmp_path / "recording").mkdir()
    shares = []
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(crawl, lanes, tmp_path / "end", folder=folder, on_progress=shares.append)
        try:
            wait_for(lambda: any(shares))
            assert crawl(lanes, tmp_path) == b'"done"'
            assert not long.done()
        finally:
            folder.rmdir()
        with pytest.raises(Missing):
            long.result()


def test_a_job_that_stands_still_is_ended(lanes, tmp_path, monkeypatch):
    crawl(lanes, tmp_path)  # the worker has loaded all that the job needs
    monkeypatch.setattr(limits, "JOB_S", 0)
    with pytest.raises(Refusal, match="no progress"):
        crawl(lanes, tmp_path / "never", tells=False)
    monkeypatch.undo()
    assert crawl(lanes, tmp_path) == b'"done"'


def test_what_was_saved_is_analysed_after_a_restart(lanes, samples, tmp_path):
    history = History(tmp_path)
    with history.scratch() as folder:
        name = Path(shutil.copy(samples.clip.files[0], folder)).name
        kept = history.add(folder, Note(task="goe", date="2026-01-01", files=[name]))
    marks = {each: samples.clip.about.details[each] for each in ("takeoff_s", "landing_s")}
    Recordings(history, lanes).amend(kept, JumpChange(at_s=0, confirmed=True, **marks))
    assert history.recording(kept).details is None

    history = History(tmp_path)
    backlog = Backlog(history, Recordings(history, lanes))
    backlog.resume()
    wait_for(lambda: not backlog.progress(kept).is_working)
    (jump,) = (each for each in history.recording(kept).details.answer["jumps"] if each["coach"])
    assert jump["takeoff_s"] == marks["takeoff_s"]
    assert history.due() == []


def test_an_upload_need_not_wait_for_its_analysis(club, samples):
    files = {"file": ("a.csv", samples.imu.files[0].read_bytes())}
    kept = club.call("POST", "recordings", 202, files=files, headers={"Prefer": "respond-async"})
    assert kept["details"] is None
    assert len(club.settled(kept["id"])["details"]["rows"]) == 5


def test_an_upload_is_refused_by_its_length_before_it_is_sent(club):
    too_long = min(club.get("about")["room_bytes"] + 2000 * limits.MB, limits.UPLOAD_BYTES + 1)
    with socket.create_connection(("127.0.0.1", club.web.base_url.port), timeout=60) as upload:
        upload.sendall(
            f"POST /api/recordings HTTP/1.1\r\nHost: localhost\r\nContent-Length: {too_long}\r\n"
            f"Authorization: {club.headers['Authorization']}\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode()
        )
        status = upload.recv(100).split()[1]
    assert status == (b"413" if too_long > limits.UPLOAD_BYTES else b"507")


def test_only_a_clip_may_be_very_large(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "READ_WHOLE_BYTES", 10)
    clip, table = tmp_path / "a.MOV", tmp_path / "a.csv"
    for path in (clip, table):
        path.write_bytes(b"x" * 11)
    _check_size([clip])
    with pytest.raises(TooLarge, match="only a clip"):
        _check_size([clip, table])
