import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietmark import api
from quietmark.errors import Refusal
from quietmark.shot.live import Lane, judge_one


def stream(values, models, cuts, **options):
    lane = Lane(250, models, distance_m=10, **{"simulated": True, "warn": True} | options)
    parts = np.split(values, cuts)
    events = [event for p in parts for event in lane.push(p[:, 0], p[:, 1:4], p[:, 4:])]
    return events + lane.close()


def of_kind(events, kind):
    return [event for event in events if event.kind == kind]


@pytest.fixture(scope="module")
def recorded(series, models):
    table, impacts = series(7, "beginner")
    table = table.drop(index=range(3000, 3100)).round(6)
    values = table.to_numpy()
    return table, impacts, stream(values, models, range(10, len(values), 10))


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from([0, 3, 40, 2000]))
def test_events_do_not_depend_on_the_packets(recorded, models, seed, count):
    table, _, wanted = recorded
    cuts = np.sort(np.random.default_rng(seed).integers(len(table), size=count))
    assert stream(table.to_numpy(), models, cuts) == wanted


def test_live_and_offline_agree(recorded, models, write):
    table, _, events = recorded
    options = {"distance_m": 10, "warn": True}
    offline = api.analyse("shot", [write("imu.csv", table, True)], models, options).shots
    assert [event.shot for event in of_kind(events, "shot")] == offline
    warnings_s = np.array([each.time_s for each in of_kind(events, "aiming") if each.warning])
    assert len(warnings_s)
    for earlier_s, shot in zip([0, *(each.fired_s for each in offline)], offline, strict=False):
        in_hold = (warnings_s > max(earlier_s, shot.fired_s - 5.2)) & (
            warnings_s <= shot.fired_s - 0.2
        )
        assert shot.warned == in_hold.any()


def test_it_decides_only_while_aiming(recorded):
    table, impacts, events = recorded
    times_s = np.array([event.time_s for event in of_kind(events, "aiming")])
    assert len(times_s) > 30
    # Lowered, the gun points 38 degrees down or more.
    assert (abs(np.interp(times_s, table["time_s"], table["acc_y_g"])) < 0.15).all()
    since_s = times_s[:, None] - impacts["fired_s"].to_numpy()
    assert not ((since_s > 0.01) & (since_s < 2.9)).any()


@pytest.mark.parametrize("has_skill", [False, True])
def test_by_default_only_a_skilful_warning_sounds(recorded, lab, has_skill):
    warning = {"threshold": 1.0, "has_skill": has_skill}
    models = lab.ship("impact", f"skill-{has_skill}", warning=warning)
    events = stream(recorded[0].to_numpy(), models, [], warn=None)
    assert {event.warning for event in of_kind(events, "aiming")} == {has_skill}


def test_a_demo_model_gives_a_real_stream_the_rules_alone(recorded, models):
    events = stream(recorded[0].to_numpy(), models, [], simulated=False)
    assert not of_kind(events, "aiming")
    assert {event.shot.p_good_after for event in of_kind(events, "shot")} == {None}


def test_a_wrong_mounting_shows(recorded):
    events = stream(recorded[0].to_numpy(), {}, [], mounting="+z+y")
    assert {event.kind for event in events} == {"tilted"}


@pytest.mark.parametrize(
    "packet",
    [
        ([0.5], [[0, 0, 0]], [[0, 0, 1]]),
        ([2, 2], [[0, 0, 0]] * 2, [[0, 0, 1]] * 2),
        ([np.nan], [[0, 0, 0]], [[0, 0, 1]]),
        ([np.inf], [[0, 0, 0]], [[0, 0, 1]]),
        ([2], [[0, 0]], [[0, 0, 1]]),
        ([2], [["a", 0, 0]], [[0, 0, 1]]),
        (2, [0, 0, 0], [0, 0, 1]),
    ],
)
def test_a_bad_packet_is_refused_and_the_lane_goes_on(models, packet):
    lane = Lane(250, models, simulated=True)
    lane.push([1.0], [[0, 0, 0]], [[0, 0, 1]])
    with pytest.raises(Refusal):
        lane.push(*packet)
    assert lane.push([1e9], [[0, 0, 0]], [[0, 0, 1]]) == lane.close() == []


def test_one_shots_samples_are_judged_as_their_file_is(recorded, models, write):
    table, impacts, _ = recorded
    own = table[(table["time_s"] - impacts["fired_s"][0]).between(-3, 1)]
    samples = own["time_s"], own.iloc[:, 1:4], own.iloc[:, 4:]
    shot, model = judge_one(250, models, *samples, simulated=True)
    wanted = api.analyse("shot", [write("imu.csv", own, True)], models, {"warn": False})
    assert ([shot], model.info) == (wanted.shots, wanted.model)
    assert wanted.inputs().keys() == model.settings["training_ranges"].keys()
    with pytest.raises(Refusal, match="0 shots"):
        judge_one(250, models, *(each[:600] for each in samples))


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_an_unreadable_sample_is_a_gap(recorded, models, value):
    values = recorded[0].to_numpy()[:2500]
    spoilt = values.copy()
    spoilt[1200:1203, 2] = value
    without = np.delete(values, range(1200, 1203), axis=0)
    assert stream(spoilt, models, [1201, 1202]) == stream(without, models, [])


def test_a_stream_needs_no_pandas():
    code = "import sys, quietmark.shot.live; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
