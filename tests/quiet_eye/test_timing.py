"""Releases that the signal contradicts, and those that it must not."""

import numpy as np
import pandas as pd
import pytest

from quietmark import api
from quietmark.errors import Refusal
from quietmark.quiet_eye.analysis import analyse
from quietmark.quiet_eye.measuring.release_check import check_releases
from quietmark.quiet_eye.measuring.trace import to_trace
from quietmark.quiet_eye.simulation.archers import simulate_session, write_recording


@pytest.fixture(scope="module", params=range(4))
def session(request):
    recording, shots = simulate_session(np.random.default_rng(request.param), 10, ("heog",))
    return recording, shots[["release_s"]]


def test_right_releases_pass_in_silence(session):
    recording, table = session
    assert not [note for note in analyse(recording, None, table).notes if "signal shows" in note]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda time_s: time_s + 3, r"about (2\.9|3\.\d) s before each"),
        (lambda time_s: time_s - 3, r"about (2\.9|3\.\d) s after each"),
        (lambda time_s: (time_s / 60).round(2), "minutes"),
    ],
)
def test_another_clock_or_unit_is_refused(session, change, cause):
    recording, table = session
    with pytest.raises(Refusal, match=cause):
        analyse(recording, None, change(table))


def test_a_user_may_insist(session, tmp_path):
    recording, table = session
    write_recording(file := tmp_path / "eog.csv", recording)
    (table + 3).to_csv(releases := tmp_path / "releases.csv", index=False)
    options = {"releases": releases, "check_releases": False}
    assert len(api.analyse("quiet-eye", [file], {}, options).shots) == 10


def test_a_switch_that_bounces_counts_once(session):
    recording, table = session
    bouncing = pd.concat([table, (table + 0.01).assign(score=9)], ignore_index=True)
    shots = analyse(recording, None, bouncing).shots
    assert [(shot.release_s, shot.score) for shot in shots] == [(s, 9) for s in table.release_s]


def test_real_releases_with_no_jolt(real_data):
    eog = pd.read_csv(real_data / "eog/hladek2018/EOG_S1.txt")
    trace = to_trace(eog[["EOG"]].to_numpy(), 1 / 0.012, eog.TIME[0])
    release_s = pd.read_csv(real_data / "eog/hladek2018/trials.csv").release_s.to_numpy()
    for count in (3, 10, 60, 400):
        for first in range(0, len(release_s) - count, 150):
            assert check_releases(trace, release_s[first : first + count]) == []
    with pytest.raises(Refusal, match=r"a still eye about [23]\.\d s before"):
        check_releases(trace, release_s[:400] + 3)
