"""A small study with its answers built in."""

import json
import shutil

import av
import numpy as np
import pandas as pd
import pytest

from quietmark.core.recording import Draft
from quietmark.errors import Refusal
from quietmark.gaze.areas import ELSEWHERE, areas_from_hits
from quietmark.gaze.study import gaze_study

WIDTH_PX, HEIGHT_PX, TAKEOFF_S = 320, 180, 6.0  # so the window is 1 to 9 s of a 10 s clip
TIME_S = np.arange(600) / 60
# The box runs from y = 40 to 140, so these heights are the face, upper body, lower body and boots.
HEIGHTS_PX = {"judge": (105, 135), "skater": (48, 70)}
VIEWERS = {"Ann": "judge", "Bo": "judge", "Cy": "skater", "<Di>": "skater"}
GOE = {"a.mp4": 1.0, "b.mp4": 2.5}


def skater_x_px(time_s):
    return 100 + 10 * time_s


def gaze_px(role, time_s=TIME_S):
    """A second on one area, a second on the other; and a blink from 3.4 to 3.6 s."""
    y_px = np.where(np.floor(time_s + 1e-6) % 2, *HEIGHTS_PX[role])
    xy_px = np.column_stack([skater_x_px(time_s), y_px])
    return np.where((abs(time_s + 1e-6 - 3.5) < 0.1)[:, None], np.nan, xy_px)


def write_gaze(path, time_s, xy_px):
    table = pd.DataFrame({"time_s": time_s, "x_px": xy_px[:, 0], "y_px": xy_px[:, 1]})
    table.to_csv(path, index=False)


def write_clip(path, shade):
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=30, width=WIDTH_PX, height=HEIGHT_PX)
        picture = np.full((HEIGHT_PX, WIDTH_PX, 3), shade, np.uint8)
        frame = av.VideoFrame.from_ndarray(picture).reformat(format="yuv420p")
        for frame.pts in range(300):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for shade, name in enumerate(GOE):
        write_clip(folder / name, 200 + 20 * shade)
    frames = np.r_[0:300:10, 299]
    x_px = skater_x_px(frames / 30)
    sides = {"left_px": x_px - 15, "top_px": 40, "right_px": x_px + 15, "bottom_px": 140}
    pd.DataFrame({"frame": frames} | sides).to_csv(folder / "boxes.csv", index=False)
    clips = {"clip": list(GOE), "takeoff_s": TAKEOFF_S, "goe": GOE.values(), "boxes": "boxes.csv"}
    pd.DataFrame(clips).to_csv(folder / "clips.csv", index=False)
    rows = []
    for number, (viewer, role) in enumerate(VIEWERS.items()):
        for clip in GOE:
            write_gaze(folder / f"{number}{clip[0]}.csv", TIME_S, gaze_px(role))
            rows.append((viewer, role, clip, f"{number}{clip[0]}.csv", number))
    study = pd.DataFrame(rows, columns=["viewer", "role", "clip", "gaze", "mark"])
    study.to_csv(folder / "study.csv", index=False)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "study")


def edit(path, change):
    change(pd.read_csv(path)).to_csv(path, index=False)


def assert_known_answers(study, fixations=9):
    assert [group.mean for group in study.judging_error.roles] == [1.25, 1.0]
    assert [group.mean for group in study.fixation_count.roles] == [fixations] * 2
    judge, skater = study.gaze_location.roles
    # Four viewings a role, each with 240 samples on an area, less 12 for the blink on one.
    assert list(judge.samples.values()) == pytest.approx([0, 0, 912, 960], abs=4)
    assert list(skater.samples.values()) == pytest.approx([912, 960, 0, 0], abs=4)
    assert (judge.missing, judge.elsewhere) == (pytest.approx(48, abs=4), 0)


def test_known_answers(original):
    study = gaze_study(original)
    assert_known_answers(study)
    assert (study.data, study.viewers, study.clips, study.viewings) == ("real", 4, 2, 8)
    # Eight seconds, less the blink with its margins, and two samples at each of eight saccades.
    assert study.fixation_duration_ms.roles[0].mean == pytest.approx(7500, abs=60)
    assert study.rows()[0] | {"role": "judge", "face %": 0, "boots %": 51.3} == study.rows()[0]
    assert study.notes == []
    assert json.loads(study.model_dump_json())["model"] is None


def test_the_report_has_heat_maps_and_keeps_names_as_text(original):
    page = gaze_study(original).report()
    assert page.count("<img") == 4
    assert "&lt;Di&gt;" in page
    assert "<Di>" not in page


def test_one_fast_file_for_each_viewer_on_a_larger_screen(folder):
    time_s = np.arange(3000) / 300
    for number, role in enumerate(VIEWERS.values()):
        on_screen = gaze_px(role, time_s) * 4 + (320, 180)
        write_gaze(
            folder / f"{number}.csv", np.r_[100 + time_s, 130 + time_s], np.vstack([on_screen] * 2)
        )
    placement = {"left_px": 320, "top_px": 180, "zoom": 4, "start_s": [100, 130] * 4}
    edit(folder / "study.csv", lambda t: t.assign(gaze=t["gaze"].str[0] + ".csv", **placement))
    assert_known_answers(gaze_study(folder))


def tobii_export(role, with_areas):
    parts = []
    for start_s, clip in ((20, "b"), (40, "a")):
        xy_px = gaze_px(role) * 3 + (480, 270)
        part = {
            "Recording timestamp": ((start_s + TIME_S) * 1e6).round(),
            "Gaze point X": xy_px[:, 0],
            "Gaze point Y": xy_px[:, 1],
            "Presented Stimulus name": clip,
            "Presented Media position X (DACSpx)": 480,
            "Presented Media position Y (DACSpx)": 270,
            "Presented Media width": 960,
            "Presented Media height": 540,
            "Eye movement type": "Fixation",
            "Eye movement type index": start_s + (TIME_S + 1) // 2,
        }
        heights = dict(
            zip(("Face", "Upper body", "Legs", "Boots"), (48, 70, 105, 135), strict=True)
        )
        for name, y_px in heights.items() if with_areas else ():
            part[f"AOI hit [{clip} - {name}]"] = (gaze_px(role)[:, 1] == y_px).astype(int)
        parts.append(pd.DataFrame(part))
    return pd.concat(parts)


@pytest.mark.parametrize("with_areas", [False, True], ids=["boxes", "own-areas"])
def test_a_tobii_export_places_itself_and_brings_its_own_fixations(folder, with_areas):
    for number, role in enumerate(VIEWERS.values()):
        tobii_export(role, with_areas).to_csv(folder / f"{number}.tsv", sep="\t", index=False)
    edit(folder / "study.csv", lambda table: table.assign(gaze=table["gaze"].str[0] + ".tsv"))
    if with_areas:
        edit(folder / "clips.csv", lambda table: table.drop(columns="boxes"))
    study = gaze_study(folder)
    assert_known_answers(study, fixations=4)
    assert study.fixation_duration_ms.roles[0].mean == pytest.approx(8000, abs=10)


def test_recording_folders_give_the_same_answers(original, tmp_path):
    ids = {}
    for name, goe in GOE.items():
        labels = {"boxes": pd.read_csv(original / "boxes.csv")}
        details = {"takeoff_s": TAKEOFF_S, "goe": goe}
        draft = Draft("video", "2a", [original / name], False, labels, details)
        ids[name] = draft.store(tmp_path / "video" / draft.id, "skater", "train").id
    for row in pd.read_csv(original / "study.csv").itertuples():
        labels = {"viewings": pd.DataFrame({"clip": [ids[row.clip]], "mark": row.mark})}
        draft = Draft("gaze", "2a", [original / row.gaze], False, labels, {"role": row.role})
        draft.store(tmp_path / "gaze" / row.gaze, row.viewer, "train")
    assert_known_answers(gaze_study(tmp_path))


def test_gaze_off_the_picture_is_missing_and_not_zero(folder):
    write_gaze(folder / "0a.csv", TIME_S, gaze_px("judge") + np.array([WIDTH_PX, 0]))
    study = gaze_study(folder)
    assert study.gaze_location.roles[0].missing == 480 + 3 * 12
    assert study.fixation_count.roles[0].mean == 9
    assert "1 of 8 viewings have gaze on the picture for under 50%" in study.notes[0]


def test_what_is_missing_is_said(folder):
    edit(folder / "clips.csv", lambda table: table[["clip"]].assign(takeoff_s=2))
    study = gaze_study(folder)
    assert (study.judging_error, study.gaze_location) == (None, None)
    for note, words in zip(study.notes, ("judging error", "gaze location", "5.0 s"), strict=True):
        assert words in note
    assert "Heat maps" in study.report()


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("study", {"mark": 7}, "row 2 has a mark outside"),
        ("study", {"clip": "c.mp4"}, r"c\.mp4 is not in clips\.csv"),
        ("study", {"clip": "a.mp4"}, "row 3 repeats"),
        ("study", {"gaze": "0a.csv"}, "Two clips start at 0 s"),
        ("study", {"gaze": "none.csv"}, r"There is no none\.csv"),
        ("study", {"role": ["judge", "skater"] * 4}, "Ann is both a judge and a skater"),
        ("study", {"start_s": 50}, "no gaze for a.mp4 from 50 s"),
        ("study", {"stimulus": "jump"}, "does not show 'jump'"),
        ("study", {"zoom": 0.1}, "No viewing has gaze on the picture"),
        ("clips", {"takeoff_s": 180}, "within the clip's 10.00 s"),
        ("boxes", {"right_px": 30}, "no width or height"),
    ],
)
def test_refusals(folder, table, change, message):
    edit(folder / f"{table}.csv", lambda rows: rows.assign(**change))
    with pytest.raises(Refusal, match=message):
        gaze_study(folder)


def test_gaze_in_a_head_mounted_camera_is_refused(folder, real_data):
    shutil.copy(real_data / "formats/pupil_invisible/gaze.csv", folder / "0a.csv")
    with pytest.raises(Refusal, match="moves with the head"):
        gaze_study(folder)


def test_an_exports_areas_go_by_their_own_names():
    hits = {"Face-off - Upper_Body": [1, 1, 0], "Face-off - head": [0, 1, 0], "surface": [0, 0, 1]}
    found = areas_from_hits({name: np.array(hit, bool) for name, hit in hits.items()})
    assert found.tolist() == [1, 0, ELSEWHERE]
