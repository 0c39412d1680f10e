import json
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

from quietmark.club import limits
from quietmark.club.http.app import create_app
from quietmark.club.live.packet_order import WAIT_S, PacketOrder
from quietmark.club.live.sensor_health import SensorHealth
from quietmark.errors import Refusal
from tests.club.service import everything_in
from tests.workbench import wait_for


def offline_shots(club, samples, **options):
    return club.post("shots", samples.imu.files, **options)["shots"]


def live_shots(events):
    return [event["shot"] for event in events if event["kind"] == "shot"]


def noise(start_s, count=10):
    rng = np.random.default_rng(round(1000 * start_s))
    return np.column_stack([start_s + np.arange(count) / 250, rng.normal(size=(count, 6))])


@given(st.lists(st.tuples(st.integers(0, 30), st.floats(0, 0.05)), max_size=60))
def test_packets_come_out_once_and_in_order_however_they_come_in(arrivals):
    order, now_s, taken = PacketOrder(0), 0, []
    for seq, pause_s in arrivals:
        order.add(seq, seq, now_s := now_s + pause_s)
        taken += order.due(now_s)
    taken += order.due(now_s + 2 * WAIT_S)
    assert taken == sorted(set(taken))
    assert len(taken) + order.ignored == len(arrivals)
    assert len(taken) + order.missing == order.next_seq


def test_a_backlog_is_delayed_until_it_has_caught_up():
    pulse = SensorHealth(250, frozen_s=0.25)
    assert pulse.state(0) == "waiting"
    pulse.fresh(noise(0), 100)
    assert [pulse.state(now_s) for now_s in (100.1, 101)] == ["live", "stalled"]
    states = []
    for packet in range(1, 251):
        pulse.fresh(noise(packet * 0.04), 110 + packet * 1e-4)
        states.append(pulse.state(110 + packet * 1e-4))
    assert set(states[:240]) == {"delayed"}
    assert states[-1] == "live"


def test_a_slow_sensor_clock_is_no_delay_but_milliseconds_are_refused():
    pulse = SensorHealth(250, frozen_s=0.25)
    for packet in range(1000):
        pulse.fresh(noise(packet * 0.04), now_s := packet * 0.04 * 1.02)
        assert pulse.state(now_s) == "live"
    with pytest.raises(Refusal, match=r"0\.25 Hz, not 250"):
        SensorHealth(250, frozen_s=0.25).fresh(noise(0, count=60) * 1000, 0)


def test_a_paused_clock_settles_and_one_that_went_back_is_refused():
    pulse = SensorHealth(250, frozen_s=0.25)
    for packet in range(80):
        pulse.fresh(noise(50 + packet * 0.04), now_s := packet * 0.04 + 30 * (packet > 5))
    assert pulse.state(now_s) == "live"
    with pytest.raises(Refusal, match="went back"):
        for packet in range(60):
            assert not len(pulse.fresh(noise(packet * 0.04), now_s))


def test_a_stream_gives_the_files_shots_through_swaps_repeats_and_a_reconnect(club, samples):
    packets, options = list(samples.shots.packets()), {"distance_m": 10, "warn": True}
    half = len(packets) // 2
    with club.sensor(samples.shots.start, athlete="Streamed", **options) as first:
        for seq in range(half):
            if seq % 50 == 1:
                # Sent together, so that no pause of the test's own can outlast the wait.
                swapped = [
                    {"type": "samples", "seq": at, "rows": packets[at].rows}
                    for at in (seq + 1, seq)
                ]
                for text in list(map(json.dumps, swapped)):
                    first.socket.send(text)
                first.events += [
                    e for _ in swapped for e in json.loads(first.socket.recv())["events"]
                ]
            first.send(seq, packets[seq].rows)
    with club.sensor(first.start) as second:
        assert second.ready["next_seq"] >= half
        assert second.ready["ignored_packets"] > 0 == second.ready["missing_packets"]
        assert live_shots(second.ready["results"]) == live_shots(first.events)
        for seq in range(half - 3, len(packets)):
            second.send(seq, packets[seq].rows)
        path = f"recordings/{second.end()['recording']}"

    expected = offline_shots(club, samples, **options)
    assert len(expected) == 5
    assert live_shots(first.events + second.events) == expected
    assert second.of_kind("series")[0]["text"].startswith("5 shots.")
    assert first.of_kind("aiming")
    assert wait_for(lambda: club.get(path)["details"])["answer"]["shots"] == expected


@pytest.mark.parametrize("fault", ["missing", "frozen"])
def test_a_broken_hold_is_never_called_steady(club, samples, fault):
    fired_s = offline_shots(club, samples)[0]["fired_s"]
    with club.sensor(samples.shots.start) as sensor:
        for seq, (rows, _) in enumerate(samples.shots.packets()):
            if not fired_s - 2.5 < rows[0][0] < fired_s - 0.6:
                sensor.send(seq, last := rows)
            elif fault == "frozen":
                sensor.send(seq, [[row[0], *last[-1][1:]] for row in rows])
            if rows[0][0] > fired_s + 1.5:
                break
        sensor.end()
    assert not any(shot["steadiness_percent"] for shot in live_shots(sensor.events))
    assert not [each for each in sensor.of_kind("aiming") if 0 < fired_s - each["time_s"] < 2.1]
    if fault == "frozen":
        states = [each["state"] for each in sensor.of_kind("state")]
        assert states[-2:] == ["stalled", "live"]


def test_an_eog_stream_times_the_eye_and_each_marked_release(club, samples):
    release_s = samples.arrows.releases_s[0]
    with club.sensor(samples.arrows.start, athlete="Archer") as sensor:
        for seq, (rows, releases_s) in enumerate(samples.arrows.packets()):
            sensor.send(seq, rows, releases_s)
            if rows[0][0] > release_s + 1:
                break
        kept = club.get(f"recordings/{sensor.end()['recording']}")
    assert release_s in [shot["release_s"] for shot in live_shots(sensor.events)]
    assert any(event["quiet_s"] for event in sensor.of_kind("timer"))
    assert kept["attachments"] == {"releases": "releases.csv"}


def test_one_dead_channel_does_not_silence_the_other(club, samples):
    with club.sensor(samples.arrows.start | {"channels": 2}, athlete="One eye") as sensor:
        for seq, (rows, releases_s) in enumerate(samples.arrows.packets()):
            sensor.send(seq, [[row[0], None, row[1]] for row in rows], releases_s)
            if shots := live_shots(sensor.events):
                break
        kept = club.post(f"recordings/{sensor.end()['recording']}/analysis")
    assert (
        shots[0]["quality"]
        == kept["details"]["answer"]["shots"][0]["quality"]
        == "one channel lost"
    )


def test_a_shot_has_one_verdict_live_and_as_a_file(club, samples):
    with club.sensor(samples.shots.start, athlete="Twice", warn=True) as sensor:
        for seq, packet in enumerate(samples.shots.packets()):
            sensor.send(seq, *packet)
        rows = club.post(f"recordings/{sensor.end()['recording']}/analysis")["details"]["rows"]
    said = [event["text"].split(".")[0].lower() for event in sensor.of_kind("shot")]
    assert said == [row["feedback"] for row in rows] != []


def test_deleting_an_athlete_also_forgets_their_open_stream(club, samples):
    with club.sensor(samples.shots.start, athlete="Leaving") as sensor:
        sensor.send(0, noise(0).tolist())
        kept = club.get(f"recordings/{sensor.end()['recording']}")
    with club.sensor(samples.shots.start, athlete="leaving") as sensor:
        sensor.send(0, noise(0).tolist())
        club.call("DELETE", f"athletes/{kept['athlete_id']}")
        assert sensor.end()["recording"] is None
    assert b"Leaving" not in everything_in(club.data)


@pytest.mark.parametrize(
    ("start", "message", "cause"),
    [
        ({"rate_hz": 5}, None, "Record at 60"),
        ({"discipline": "darts"}, None, "no discipline"),
        ({}, "not JSON", "Invalid JSON"),
        ({}, '{"type": "samples", "seq": 0, "rows": [[1, 2]]}', "7 numbers"),
        ({}, '{"type": "samples", "seq": 0, "rows": [], "releases": [1]}', "Only an EOG"),
        ({}, json.dumps({"type": "samples", "seq": 0, "rows": [[]] * 1001}), "at most 1000"),
        ({}, " " * (limits.MESSAGE_BYTES + 1), "smaller packets"),
    ],
    ids=["rate", "discipline", "text", "columns", "release", "rows", "bytes"],
)
def test_a_bad_message_is_refused_with_its_cause(club, samples, start, message, cause):
    with club.sensor(samples.shots.start, **start) as sensor:
        reply = sensor.ready
        if message:
            sensor.socket.send(message)
        while reply["type"] != "error":
            reply = json.loads(sensor.socket.recv(60))
    assert cause in reply["error"]


def test_streams_are_limited_and_an_idle_one_is_ended_and_kept(
    smoke, samples, tmp_path, monkeypatch
):
    monkeypatch.setenv("QUIETMARK_DATA", str(tmp_path))
    monkeypatch.setattr(limits, "STREAMS", 1)
    start = samples.shots.start | {"type": "start", "athlete": "Idle"}
    with TestClient(create_app(smoke.root / "bento" / "champions")) as web:
        with web.websocket_connect("/api/live") as socket:
            socket.send_json(start | {"stream": "the-first"})
            socket.send_json({"type": "samples", "seq": 0, "rows": noise(0).tolist()})
            assert [socket.receive_json()["next_seq"] for _ in range(2)] == [0, 1]
        with web.websocket_connect("/api/live") as socket:
            socket.send_json(start | {"stream": "the-second", "lane": "2"})
            assert "limit" in socket.receive_json()["error"]
        time.sleep(0.1)
        assert not web.get("/api/athletes").json()
        monkeypatch.setattr(limits, "STREAM_IDLE_S", 0.1)
        assert wait_for(lambda: web.get("/api/athletes").json())[0]["name"] == "Idle"
