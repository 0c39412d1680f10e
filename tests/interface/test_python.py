"""The Python functions as a notebook uses them, and the same table from --csv."""

import doctest
import inspect
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from quietmark import api
from quietmark.cli.main import main
from quietmark.core.catalogue import sport_named
from quietmark.errors import Refusal, needs_of
from quietmark.quiet_eye.simulation.archers import simulate_session
from quietmark.shot.simulation.shooters import draw_shooter, simulate_series
from tests.gaze.test_study import original, write_clip  # noqa: F401

FUNCTIONS = {"quiet-eye": api.quiet_eye, "shot": api.shots, "goe": api.goe}


@pytest.fixture(autouse=True)
def outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def series():
    rng = np.random.default_rng(3)
    motion, impacts = simulate_series(rng, draw_shooter(rng, "sport"))
    motion.to_csv("imu.csv", index=False)
    impacts.to_csv("impacts.csv", index=False)
    return motion, impacts


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize("task", FUNCTIONS)
def test_each_option_is_a_named_typed_and_explained_keyword(task):
    function = FUNCTIONS[task]
    parameters = inspect.signature(function).parameters.values()
    keywords = {each.name for each in parameters if each.kind == each.KEYWORD_ONLY}
    assert keywords == {"model", *sport_named(task).options.model_fields}
    assert all(each.annotation is not each.empty for each in parameters)
    explained = function.__doc__.split("Parameters")[1].split("Returns")[0]
    headings = [line.strip() for line in explained.splitlines() if not line.startswith(" " * 8)]
    assert keywords <= set(", ".join(headings).split(", "))


def test_the_docstrings_examples_run(tmp_path, original):  # noqa: F811
    write_clip(tmp_path / "jump.mp4", 200)
    (tmp_path / "study").symlink_to(original)
    outcome = doctest.testmod(api)
    assert outcome.attempted > 15
    assert not outcome.failed


def test_a_series_in_memory_gives_the_files_answer(series):
    motion, impacts = series
    wanted = api.shots("imu.csv", targets="impacts.csv", distance_m=10).model_dump()
    assert len(wanted["shots"]) == 5
    timed = motion.set_index(pd.to_timedelta(motion.time_s, "s").rename(None))
    for data in (
        motion,
        motion.to_numpy(),
        motion.set_index("time_s"),
        timed.drop(columns="time_s"),
    ):
        assert api.shots(data, targets=impacts, distance_m=10).model_dump() == wanted
    untimed = api.shots(motion.to_numpy()[:, 1:], rate_hz=250, targets=impacts, distance_m=10)
    assert untimed.model_dump() == wanted
    assert set(untimed.to_frame().file) == {"motion in memory"}


def test_an_eog_in_memory_gives_the_files_answer():
    eog, shots = simulate_session(np.random.default_rng(1), 4, ("heog", "veog"))
    frame = pd.DataFrame(
        {"time_s": eog.time_s, "heog": eog.samples[:, 0], "veog": eog.samples[:, 1]}
    )
    frame.loc[100:103, "heog"] = np.nan
    frame.to_csv("eog.csv", index=False)
    shots[["release_s"]].to_csv("releases.csv", index=False)
    wanted = api.quiet_eye("eog.csv", releases="releases.csv").shots
    assert sum(shot.duration_ms is not None for shot in wanted) >= 3
    assert api.quiet_eye(frame, releases=shots.release_s).shots == wanted
    samples = frame[["heog", "veog"]].to_numpy()
    assert api.quiet_eye(samples, rate_hz=200, releases=list(shots.release_s)).shots == wanted


@pytest.mark.parametrize(
    ("data", "options", "cause", "needs"),
    [
        (np.random.default_rng(0).normal(size=4000), {}, "rate", "rate_hz"),
        (np.zeros((2, 4000)), {"rate_hz": 200}, r"shape \(2, 4000\)", None),
        ([], {"rate_hz": 200}, "no rows", None),
        ({"eog": [1, 2]}, {}, "array of numbers", None),
        (np.zeros(4000), {"rate_hz": -1}, "greater than 0", "rate_hz"),
    ],
    ids=["no rate", "channels first", "empty", "a dict", "a negative rate"],
)
def test_wrong_input_in_memory_is_refused_with_the_keyword_that_it_needs(
    data, options, cause, needs
):
    with pytest.raises(Refusal, match=cause) as refused:
        api.quiet_eye(data, **options)
    assert (needs in refused.value.needs) if needs else not refused.value.needs
    assert pickle.loads(pickle.dumps(refused.value)).needs == refused.value.needs


def test_remarks_say_which_options_they_ask_for(series):
    motion = series[0]
    motion.assign(time_s=motion.time_s + 100).to_csv("=later.csv", index=False)
    answer = api.shots("imu.csv", "=later.csv")
    assert set(needs_of(answer.remarks())) == {"targets", "discipline", "distance_m"}
    assert list(answer.to_frame().file) == ["imu.csv"] * 5 + ["=later.csv"] * 5
    table = pd.read_csv(io.StringIO(command("shots", "imu.csv", "=later.csv", "--csv", "-").stdout))
    assert list(table.file.unique()) == ["imu.csv", "'=later.csv"]


def test_the_notebooks_view_shows_text_as_text(tmp_path):
    eog = pd.DataFrame({"time_s": np.arange(6000) / 200})
    eog["heog"] = 100 * (eog.time_s // 3 % 2) + np.random.default_rng(0).normal(size=len(eog))
    answer = api.quiet_eye(eog, releases=[20.0])
    answer.shots[0].reason = "<b>cell</b>"
    answer.notes.append("<i>note</i>")
    view = answer._repr_html_()
    assert "&lt;b&gt;cell" in view
    assert "&lt;i&gt;note" in view
    assert f"<td>{answer.shots[0].duration_ms}</td>" in view


def test_csv_is_the_frame_in_plain_numbers_on_a_real_match(real_data, tmp_path):
    (match,) = real_data.glob("shot/scatt/**/M55.scatt")
    assert command("shots", match, "--csv", "out/table.csv").exit_code == 0
    table, answer = pd.read_csv("out/table.csv"), api.shots(match)
    assert list(table) == list(answer.to_frame())
    assert set(table.file) == {str(match)}
    assert list(table.score) == [shot.impact.score for shot in answer.shots]
    assert list(table.sighter) == [int(shot.sighter) for shot in answer.shots]
    texts = set(table.select_dtypes(exclude="number"))
    assert texts - {"cause", "direction", "remedy"} == {
        "file",
        "feedback",
        "reason",
        "discipline",
        "date",
        "data",
    }


def test_csv_has_a_row_for_a_jump_and_for_each_viewing(tmp_path, original):  # noqa: F811
    write_clip(tmp_path / "jump.mp4", 200)
    command("goe", "jump.mp4", "--takeoff-s", 5, "--landing-s", 5.6, "--csv", "jump.csv")
    assert pd.read_csv("jump.csv")[["file", "air_time_s"]].values.tolist() == [["jump.mp4", 0.6]]
    command("gaze-study", original, "--csv", "viewings.csv")
    assert len(pd.read_csv("viewings.csv")) == api.gaze_study(original).viewings


def test_csv_replaces_its_own_table_and_never_a_recording(series, tmp_path):
    before = (tmp_path / "impacts.csv").read_bytes()
    refused = command("shots", "imu.csv", "--csv", "impacts.csv")
    assert refused.exit_code
    assert "Choose another name" in refused.output
    assert (tmp_path / "impacts.csv").read_bytes() == before
    assert command("shots", "imu.csv", "--csv", "table.csv").exit_code == 0
    command(
        "shots", "imu.csv", "--targets", "impacts.csv", "--distance-m", 10, "--csv", "table.csv"
    )
    assert pd.read_csv("table.csv").score.count() == 5


def test_a_recording_with_no_shot_has_an_empty_table_with_its_columns(series):
    frame = api.shots(series[0][:300]).to_frame()
    assert frame.empty
    assert {"file", "fired_s", "score"} <= set(frame)
