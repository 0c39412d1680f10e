"""The report, and the words that it shares with the page."""

import base64
import io
import re

import numpy as np
from PIL import Image

from quietmark import api
from quietmark.goe.answer import GradedJump
from quietmark.goe.club.jump_list import Listed
from quietmark.goe.measuring.coach_notes import CoachNote, Sheet
from quietmark.goe.report import MOST_SHOWN
from quietmark.goe.showing.film import film_of
from quietmark.goe.showing.traces import Trace
from quietmark.goe.showing.wording import clock, measures_of, missing
from quietmark.readers.skating.video import read_clip
from tests.goe.test_video import write

MARKS = {"takeoff_s": 1, "landing_s": 1.5, "takeoff_error_s": 0, "landing_error_s": 0}


def test_a_hundred_jumps_are_listed_and_a_few_are_shown(tmp_path):
    clip = write(tmp_path / "<b>.mp4", np.arange(3100) / 30)
    rows = [f"{second}.05,{second}.45," for second in range(1, 100)] + ["100.05,100.4,3"]
    (table := tmp_path / "jumps.csv").write_text("\n".join(["takeoff_s,landing_s,goe", *rows]))
    page = api.analyse("goe", [clip], {}, {"jumps": table}).report()

    assert page.count("0.40 s ± 0.03</span>") >= 99
    assert page.count("Last on the ice") == 2 * MOST_SHOWN  # as a caption, and for a screen reader
    assert "Jump 100 at 1:40.0" in page and "grade is +3" in page
    assert len(page) < 3_000_000 and "<b>" not in page
    assert {address[:5] for address in re.findall(r'(?:src|href)="(.*?)"', page)} == {"data:"}
    animations = re.findall('data:image/webp;base64,(.*?)"', page)
    pair = Image.open(io.BytesIO(base64.b64decode(animations[0])))
    assert pair.width == 2 * pair.height and pair.n_frames > 30


def test_a_film_follows_the_skeleton_and_ends_with_it(tmp_path):
    clip = read_clip(write(tmp_path / "a.mp4", np.arange(90) / 30))
    time_s = clip.time_s[24:54]
    joints_px = [[(x, 20), (x + 2, 30)] for x in range(15, 45)]
    trace = Trace(takeoff_s=1.02, landing_s=1.48, time_s=time_s, joints_px=joints_px, curve=None)
    film = film_of(clip, (1.02, 1.48), trace, 100, 32)
    np.testing.assert_array_equal(film.time_s, time_s)
    assert ((film.joints > 0) & (film.joints < 1)).all()
    frames = {name: round(30 * film.time_s[place]) for name, place in film.keys.items()}
    assert (frames["First in the air"], frames["Back on the ice"]) == (31, 45)


def test_each_measure_has_its_error_or_its_reason():
    jump = GradedJump(
        **MARKS,
        marked_by="hand",
        height_m=0.314,
        height_error_m=0.002,
        fall=False,
        reasons={"distance_m": "Film from the side.", "landing_speed_ms": "Film from the side."},
    )
    measures = measures_of(jump)
    assert (str(measures["height_m"]), str(measures["fall"])) == ("31 cm ± 1", "Not seen")
    assert "Not measured: distance, landing speed. Film from the side." in missing(measures)
    assert all(bool(each.value) != bool(each.reason) for each in measures.values())
    assert (clock(59.97), clock(62.5)) == ("1:00.0", "1:02.5")


def test_what_was_measured_is_filled_in_until_the_coach_overrules_it():
    fallen = GradedJump(**MARKS, marked_by="finder", fall=True, hand_down=True)
    assert Listed(fallen).sheet() == (Sheet(goe=-5, reductions={"fall": 5}), False)
    touched = fallen.model_copy(update={"fall": None})
    assert Listed(touched).sheet() == (Sheet(goe=-1, reductions={"hand_or_foot": 1}), False)
    assert Listed(fallen, CoachNote(at_s=1.2, draft=Sheet(goe=0))).sheet() == (Sheet(goe=0), False)
