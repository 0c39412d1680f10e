import numpy as np
import pandas as pd
import pytest

from quietmark.errors import Refusal
from quietmark.goe.measuring.grades import code_of, domain_of, jumps_in, panel_grade
from quietmark.goe.options import AddOptions
from quietmark.goe.training.labels import drafts, read_marks
from quietmark.readers.skating.isu_protocol import read_protocol

PROTOCOLS = {"ec2019": "ec2019_Ladies_SP_Scores.pdf", "wc2024": "wc2024_Women_SP.pdf"}


def add(path, **options):
    (draft,) = drafts([path], AddOptions(**options), dict)
    return draft


def test_the_highest_and_lowest_marks_are_dropped():
    assert panel_grade(np.array([1, 1, 2, 2, 1, 2, 1, 3, 2])) == pytest.approx(11 / 7)
    assert panel_grade(np.array([1, 4])) == 2.5


@pytest.mark.parametrize(
    ("code", "clean"),
    [("2a", "2A"), ("3Lz!<+3Tq", "3Lz+3T"), ("3Fe+1Eu+2S<<", "3F+1Eu+2S"), ("3Lo+REP", "3Lo")],
)
def test_calls_do_not_change_the_element(code, clean):
    assert code_of(domain_of(code)) == clean


@pytest.mark.parametrize("text", ["mark\n1\n2\n-1\n", "goe;J1;J2;J3;J4\n0,22;1;2;-1;\n"])
def test_marks_in_a_column_or_a_row(tmp_path, text):
    (tmp_path / "marks.csv").write_text(text)
    assert read_marks(tmp_path / "marks.csv").tolist() == [1, 2, -1]


@pytest.mark.parametrize("text", ["goe\n0.94\n", "mark\n0.94\n", "mark\n6\n"])
def test_points_are_not_taken_for_marks(tmp_path, text):
    (tmp_path / "marks.csv").write_text(text)
    with pytest.raises(Refusal, match="points"):
        read_marks(tmp_path / "marks.csv")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"goe": 1}, "no take-off"),
        ({}, "either --labels"),
        ({"takeoff_s": 5, "goe": 1, "skater_at": "5,300,200"}, "shares of the picture"),
        ({"takeoff_s": 150, "goe": 1}, "not frame numbers"),
        ({"takeoff_s": 8.5, "goe": 1}, "0.5 s after"),
        ({"takeoff_s": 3, "landing_s": 5, "goe": 1}, "slowed down"),
        ({"takeoff_s": 5, "goe": 1, "element": "CCoSp4"}, "not a jump"),
    ],
)
def test_a_clip_with_wrong_labels_is_refused(unseen, options, cause):
    with pytest.raises(Refusal, match=cause):
        add(unseen[0].files[0], **options)


def test_a_gaze_file_names_its_clips_by_their_ids(unseen, tmp_path):
    time_s = np.arange(120) / 60
    pd.DataFrame({"time_s": time_s, "x_px": 9, "y_px": 9}).to_csv(tmp_path / "g.csv", index=False)
    (tmp_path / "seen.csv").write_text(f"clip,mark\n{unseen[0].files[0]},2\n")
    draft = add(tmp_path / "g.csv", role="judge", labels=tmp_path / "seen.csv")
    assert (draft.kind, draft.labels["viewings"]["clip"].tolist()) == ("gaze", [unseen[0].id])


@pytest.mark.parametrize("content", [b"", b"%PDF-1.4\n1 0 obj", b"mark\n1\n"])
def test_a_broken_protocol_is_refused(tmp_path, content):
    (tmp_path / "a.pdf").write_bytes(content)
    with pytest.raises(Refusal, match=r"a\.pdf"):
        read_protocol(tmp_path / "a.pdf")


@pytest.mark.parametrize("event", PROTOCOLS)
def test_real_protocols_hold_the_published_jumps(real_data, event):
    folder = real_data / "skating" / "isu_protocols"
    known = pd.read_csv(folder / "jumps.csv").query(
        "event == @event and category == 'women' and is_short_program == 1"
    )
    read = [
        (programme.technical_score, each.number, each.goe_points, *each.marks)
        for programme in read_protocol(folder / "pdf" / PROTOCOLS[event])
        for each in programme.elements
        if jumps_in(each.code) and each.marks
    ]
    columns = ["tes", "element_no", "goe_points", *(f"J{judge}" for judge in range(1, 10))]
    assert sorted(read) == sorted(known[columns].itertuples(index=False, name=None))


def test_a_protocol_gives_the_grade_and_not_the_points(real_data, unseen):
    labels = real_data / "skating" / "isu_protocols" / "pdf" / PROTOCOLS["ec2019"]
    given = {"path": unseen[0].files[0], "takeoff_s": 5, "labels": labels}
    assert add(**given, skater="zagitova").details["goe"] == pytest.approx(3.0)  # 0.99 points
    assert add(**given, skater="Zagitova Alina", element_number=1).domain == "3lz-3lo"
    assert add(**given, skater="Ostlund").domain == "2a"
    with pytest.raises(Refusal, match="RAJICOVA, Nicole SCHOTT"):
        add(**given, skater="Nicole")
