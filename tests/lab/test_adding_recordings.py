"""A user's own recordings: adding, validating, training on, tracing and withdrawing them."""

import shutil
from collections import Counter

import pytest

from quietmark.core.recording import Recording
from quietmark.errors import Refusal
from quietmark.lab.data.intake import read_study
from quietmark.lab.data.manifest import Manifest
from quietmark.lab.job import Job
from quietmark.workspace import Workspace
from tests.workbench import write_throws


def add(workbench, file, athlete, labels, *more, fails=False):
    arguments = (file, "--athlete", athlete, "--labels", labels, *more)
    return workbench.run("quietmark", "add", "darts", *arguments, fails=fails)


def test_adding_is_all_or_nothing_and_catches_copies(new_darts, tmp_path):
    workbench, inbox = new_darts, tmp_path / "inbox"
    studies = [write_throws(inbox, 3), write_throws(tmp_path / "other", 2, first=3)]
    racing = [workbench.start("quietmark", "add", "darts", "--from", study) for study in studies]
    assert [process.communicate() and process.returncode for process in racing] == [0, 0]
    stored = workbench.json("recordings")
    assert Counter(each["side"] for each in stored) == {"train": 4, "test": 1}

    copy = shutil.copy(inbox / "0.csv", inbox / "renamed.csv")
    refusal = add(workbench, copy, "Someone else", inbox / "0-m.csv", fails=True)
    assert "of athlete Athlete 0" in refusal
    assert "Nothing new" in add(workbench, copy, " athlete  0", inbox / "0-m.csv")

    (inbox / "flat.csv").write_text("wobble\n" + "1\n" * 20)
    good = write_throws(tmp_path / "more", 1, first=9).with_name("9.csv")
    refusal = add(workbench, inbox / "flat.csv", "New", inbox / "0-m.csv", good, fails=True)
    assert "flat.csv: The wobble varies by 0. Check the sensor." in refusal
    assert workbench.json("recordings") == stored

    workbench.commit()
    tracked = workbench.run("git", "ls-files", "data").split()
    assert Counter(name.rsplit(".")[-1] for name in tracked) == {"dvc": 5, "md": 1}
    assert workbench.run("dvc", "stage", "list", "--all", "--name-only").count(".dvc") == 5
    assert not workbench.run("git", "grep", "-i", "athlete [0-9]", fails=True)

    shutil.rmtree(workbench.root / "data/raw/throws" / stored[0]["id"])
    assert "dvc pull" in workbench.run("dvc", "repro", fails=True)


def test_replacing_labels_keeps_the_exclusion_and_the_date(new_darts, tmp_path):
    inbox = write_throws(tmp_path / "inbox", 2).parent
    add(new_darts, inbox / "0.csv", "A", inbox / "0-m.csv", "--date", "2026-03-01")
    (stored,) = new_darts.json("recordings")
    new_darts.run("quietmark", "exclude", stored["id"], "--reason", "loose sensor")
    add(new_darts, inbox / "0.csv", "A", inbox / "1-m.csv", "--replace")
    recording = Recording.open(new_darts.root / "data/raw/throws" / stored["id"])
    assert (recording.about.excluded, str(recording.about.date)) == ("loose sensor", "2026-03-01")


def test_two_clones_spellings_are_one_athlete_on_one_side(new_darts, tmp_path):
    new_darts.run("quietmark", "add", "darts", "--from", write_throws(tmp_path / "inbox", 6))
    recordings = [
        Recording.open(each.with_suffix("")) for each in new_darts.root.glob("data/raw/*/*.dvc")
    ]
    one, other = (next(r for r in recordings if r.about.side == side) for side in ("train", "test"))
    for each, name in ((one, "Zo\u00eb"), (other, "ZOE\u0308\u200b")):
        Recording(each.folder, each.about.model_copy(update={"athlete": name})).write_about()
    new_darts.run("dvc", "repro", "validate@darts")
    (data_set,) = Manifest.read(Job(Workspace(new_darts.root), "darts")).data_sets
    own = [each for each in data_set.entries if each.athlete.lower().startswith("zo")]
    assert len(own) == 2
    assert len({(each.athlete, each.side) for each in own}) == 1


def test_real_recordings_take_over_and_can_be_traced_and_withdrawn(darts, tmp_path):
    darts.run("quietmark", "add", "darts", "--from", write_throws(tmp_path / "inbox", 6))
    broken = [each["id"] for each in darts.json("recordings") if each["side"] == "train"][:2]
    folders = [darts.root / "data/raw/throws" / name / "device" for name in broken]
    files = [next(folder.iterdir()) for folder in folders]
    original = files[0].read_text()
    for file, text in zip(files, ["wobble\n" + "1\n" * 20, "tremor\n1\n2\n"], strict=True):
        file.unlink()
        file.write_text(text)
    refusal = darts.run("dvc", "repro", fails=True)
    assert all(text in refusal for text in (*broken, "Check the sensor", "quietmark exclude"))
    docs = list((darts.root / ".quietmark/data-docs/darts").rglob("*.html"))
    assert any(broken[0] in page.read_text() for page in docs)
    assert not any('src="http' in page.read_text() for page in docs)

    files[0].write_text(original)
    darts.run("quietmark", "exclude", broken[1], "--reason", "wrong sensor")
    darts.run("dvc", "repro")
    assert "darts.real.rmse_mm" in darts.run("dvc", "metrics", "show")
    assert "on 80 real examples" in darts.run("quietmark", "promote", "darts")
    refusal = darts.run("quietmark", "promote", "darts", "--version", 1, fails=True)
    assert "it is a demo" in refusal

    lineage = darts.json("lineage", darts.json("darts", files[0])["model"]["hash"])
    assert lineage["git_commit"] == darts.run("git", "rev-parse", "HEAD").strip()
    assert lineage["parameters"]["train.trials"] == "2"
    assert len(lineage["recordings"]) == 5
    for entry in lineage["recordings"]:
        assert entry["dvc_md5"] in (darts.root / f"{entry['folder']}.dvc").read_text()

    assert "wrong sensor" in (darts.root / "results" / "index.html").read_text()

    # The steps of docs/teams.md leave neither the athlete's code nor their samples anywhere.
    darts.run("dvc", "remote", "add", "--default", "shelf", tmp_path / "shelf")
    darts.run("dvc", "push")
    athlete = next(each["athlete"] for each in darts.json("recordings") if each["id"] == broken[0])
    marks = [athlete.encode(), original.encode()]

    def holders():
        paths = (path for root in (darts.root, tmp_path / "shelf") for path in root.rglob("*"))
        files = (path for path in paths if path.is_file() and "prefect" not in path.parts)
        return [path for path in files if any(mark in path.read_bytes() for mark in marks)]

    assert "trained on" in darts.run("quietmark", "withdraw", athlete.lower(), "--yes")
    darts.run("dvc", "repro")
    purge = ("quietmark", "purge", athlete, "--yes")
    assert "The champion of darts still rests on" in darts.run(*purge, fails=True)
    darts.run("quietmark", "promote", "darts", "--force", "--reason", "withdrawal")
    assert "Deleted 1 version(s)" in darts.run(*purge)
    assert holders()
    darts.run("dvc", "gc", "--workspace", "--cloud", "--force")
    assert not holders()
    assert "is not in this registry" in darts.run("quietmark", "rollback", "darts", fails=True)


def test_adding_one_recording_reads_only_that_one(darts, tmp_path):
    folder = next((darts.root / "data/simulated/darts/throws").iterdir())
    lines = next((folder / "device").iterdir()).read_text().splitlines()
    (tmp_path / "new.csv").write_text("\n".join([*lines[:-1], "2.5"]))
    add(darts, tmp_path / "new.csv", "New", folder / "misses.csv")
    darts.journal()
    darts.run("dvc", "repro", "preprocess@darts")
    assert [event for event, _ in darts.journal()] == ["summarise", "preprocess"]


@pytest.mark.parametrize(
    "text",
    [
        "file,athlete,date,Distance_m\na.csv,Ana,2026-03-14,12.5\n",
        "\ufeffOur study\n\nFILE;Athlete;Date;distance_m\na.csv;Ana;14.03.2026;12,5\n;;;\n",
    ],
)
def test_a_study_table_reads_the_same_as_people_save_it(tmp_path, text):
    (tmp_path / "study.csv").write_text(text)
    (entry,) = read_study(Job(Workspace(tmp_path), "shot"), tmp_path / "study.csv", {})
    assert (entry.files, entry.athlete) == ([tmp_path / "a.csv"], "Ana")
    assert (str(entry.date), entry.options) == ("2026-03-14", {"distance_m": 12.5})


@pytest.mark.parametrize(
    ("text", "cause"),
    [("file,athlete,lables\na.csv,Ana,b.csv\n", "'lables'"), ("file,athlete\n", "no recording")],
)
def test_a_fault_in_a_study_table_is_named(tmp_path, text, cause):
    (tmp_path / "study.csv").write_text(text)
    with pytest.raises(Refusal, match=cause):
        read_study(Job(Workspace(tmp_path), "shot"), tmp_path / "study.csv", {})
