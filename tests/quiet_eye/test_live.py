import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quietmark.quiet_eye.live import TimedTracker, Tracker


@pytest.fixture(scope="module")
def first_arrow(session):
    recording, shots = session
    return recording.samples[: int(200 * (shots.release_s[0] + 3))], shots.iloc[0]


@pytest.fixture(scope="module")
def events(first_arrow, model):
    return Tracker(200, model, 2, simulated=True).push(first_arrow[0])


def of_kind(events, kind):
    return [event for event in events if event.kind == kind]


def test_the_start_of_a_fixation_comes_within_250_ms(events, first_arrow):
    shot = first_arrow[1]
    last = [each for each in of_kind(events, "fixation") if each.time_s < shot.release_s][-1]
    assert last.onset_s == pytest.approx(shot.qe_onset_s, abs=0.05)
    assert last.time_s - shot.qe_onset_s <= 0.25
    assert [each.time_s for each in of_kind(events, "shot")] == [
        pytest.approx(shot.release_s, abs=0.1)
    ]


@settings(max_examples=3)
@given(st.lists(st.integers(0, 1000), min_size=5, max_size=200))
def test_chunks_and_the_future_change_nothing(events, first_arrow, model, cuts):
    tracker = Tracker(200, model, 2, simulated=True)
    chunks = np.split(first_arrow[0][:1000], sorted(cuts))
    early = [event for chunk in chunks for event in tracker.push(chunk)]
    assert early == [event for event in events if event.time_s < 5]


def test_a_release_may_be_marked_early_or_late(first_arrow):
    samples, shot = first_arrow
    time_s, release_s = 50 + np.arange(len(samples)) / 200, 50 + shot.release_s
    lane = TimedTracker(200, {}, 2)
    assert lane.objection and lane.release(release_s) == []
    (early,) = of_kind(lane.push(time_s, samples), "shot")
    assert lane.release(release_s + 0.01) == []  # the switch bounced
    lane = TimedTracker(200, {}, 2)
    lane.push(time_s, samples)
    (late,) = lane.release(release_s)
    assert early.shot == late.shot
    assert late.shot.onset_s == pytest.approx(50 + shot.qe_onset_s, abs=0.1)
    assert lane.release(999) == [] and lane.close()[0].shot.reason


def test_the_timer_stops_after_a_long_gap(first_arrow):
    samples, lane = first_arrow[0][:1200], TimedTracker(200, {}, 2)
    assert of_kind(lane.push(np.arange(1200) / 200, samples), "timer")[-1].quiet_s is not None
    still = first_arrow[0][int(200 * first_arrow[1].release_s) - 50 :][:40]
    after = of_kind(lane.push(1e6 + np.arange(40) / 200, still), "timer")
    assert after[-1].time_s > 1e6 and after[-1].quiet_s is None
