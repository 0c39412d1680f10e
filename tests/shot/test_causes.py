"""Holds that are built with their fault in them."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from quietmark import api
from quietmark.shot.club.stream import ImuAdapter
from quietmark.shot.disciplines import load_discipline
from quietmark.shot.measuring.group import sights_for
from quietmark.shot.options import StreamOptions

SHOTS, EVERY_S, ODD_ONE = 12, 10, 8
TIME_S = np.arange(SHOTS * EVERY_S * 100 + 200) / 100
FIRED_S = EVERY_S * np.arange(1.0, SHOTS + 1)


def ramp(start_s, end_s, shots=(ODD_ONE,)):
    """From 0 to 1 between these times from each shot, and back a second after it."""
    times_s = [start_s, end_s, 1, 2]
    return sum(np.interp(TIME_S - FIRED_S[at], times_s, [0, 1, 1, 0]) for at in shots)


def sway_mm(radius_mm=4.0):
    return radius_mm * np.exp(2j * np.pi * 0.77 * TIME_S)


def analysed(places_mm, with_impacts=True, **options):
    trace = pd.DataFrame({"time_s": TIME_S, "x_mm": places_mm.real, "y_mm": places_mm.imag})
    hits_mm = np.interp(FIRED_S, TIME_S, places_mm)
    if with_impacts:
        options["targets"] = np.c_[hits_mm.real, hits_mm.imag]
    return api.shots(trace, fired=FIRED_S, **{"discipline": "air-pistol-10m"} | options)


@pytest.mark.parametrize(
    ("fault_mm", "cause", "direction"),
    [
        (30j * ramp(-7, -5), "aim", "high"),
        (sway_mm(20) * ramp(-7, -5), "hold", "left"),
        ((-20 - 20j) * ramp(-0.15, 0), "release", "low left"),
    ],
    ids=["aim", "hold", "release"],
)
def test_a_poor_shot_gets_the_cause_that_was_built_in(fault_mm, cause, direction):
    # The odd shot falls at 90 s, when the sway has made 69.3 turns: turn it to point left.
    turn = np.exp(2j * np.pi * 0.2) if cause == "hold" else 1
    answer = analysed((sway_mm() + fault_mm) * turn)
    assert [(s.number, s.cause, s.direction) for s in answer.shots if s.poor] == [
        (ODD_ONE + 1, cause, direction)
    ]
    assert direction in answer.shots[ODD_ONE].remedy
    assert answer.rows()[ODD_ONE]["feedback"].startswith(f"{cause}: {direction}")
    # The motion alone shows all but the aim.
    alone = analysed((sway_mm() + fault_mm) * turn, with_impacts=False)
    assert alone.shots[ODD_ONE].cause == (None if cause == "aim" else cause)


def test_the_standard_is_the_shooters_own():
    fault_mm = sway_mm(12) * ramp(-7, -5)
    steady, unsteady = (analysed(sway_mm(radius_mm) + fault_mm) for radius_mm in (4, 60))
    assert steady.shots[ODD_ONE].poor
    assert unsteady.shots[ODD_ONE].impact.score < 3 and not unsteady.shots[ODD_ONE].poor


def test_a_snatch_in_every_shot_is_no_habit_to_forgive():
    answer = analysed(sway_mm() - 25j * ramp(-0.15, 0, range(SHOTS)), with_impacts=False)
    series, last = answer.series[0], answer.shots[-1].landing
    assert (series.main_cause, series.points_lost.basis) == ("release", "motion")
    assert series.points_lost.aim is None
    assert last.y_mm == pytest.approx(-25, abs=6) and last.score < 8.5
    assert "Work on the release. The gun is pulled low as" in " ".join(answer.remarks())


def test_sights_that_are_off_cost_the_points_and_are_corrected():
    answer = analysed(sway_mm() + 24)
    series, lost = answer.series[0], answer.series[0].points_lost
    assert series.main_cause == "aim"
    assert (series.sight_correction.right_mm, series.sight_correction.up_mm) == (
        pytest.approx(-24, abs=0.5),
        0,
    )
    assert lost.aim + lost.hold + lost.release == pytest.approx(10.9 * SHOTS - series.sheet.total)
    assert lost.aim == pytest.approx(SHOTS * 20 / 8, rel=0.1)
    assert "Sights: move the group 2" in " ".join(answer.remarks())


def test_sights_that_were_moved_during_the_match_are_left():
    places_mm = np.random.default_rng(0).normal(0, 2, (40, 2))
    places_mm[:20, 0] += 15
    discipline, clean = load_discipline("air-pistol-10m"), np.zeros(40, bool)
    assert sights_for(places_mm, clean, discipline) is None
    assert sights_for(places_mm[::-1], clean, discipline).right_mm < 0


def test_time_in_the_ten_counts_on_the_target_and_steadiness_around_the_hold():
    # A circle of 4 mm, 8 mm off, is within 8 mm of the centre for arccos(1/4) / pi of a turn.
    places_mm = 4 * np.exp(2j * np.pi * TIME_S) + 8
    shot = analysed(places_mm).shots[3]
    assert shot.in_ten_percent == pytest.approx(100 * np.arccos(0.25) / np.pi, abs=2)
    assert (shot.steadiness_percent, shot.inner_steadiness_percent) == (100, 100)
    assert (shot.hold_radius_mm, shot.since_last_s) == (pytest.approx(4, abs=0.05), EVERY_S)


def test_limits_without_real_data_come_from_the_shooters_own_shots():
    answer = analysed(sway_mm() + 9 * ramp(-0.12, -0.02), discipline="rifle-50m")
    assert [s.trigger_error for s in answer.shots] == [None] * 5 + [False] * 3 + [True] + [
        False
    ] * 3
    assert not any("not judged" in remark for remark in answer.remarks())


def test_an_imu_gives_landings_aiming_times_and_cant(series):
    table, impacts = series(3, "beginner", shots=30)
    answer = api.shots(table, distance_m=10)
    landed_mm = [(shot.landing.x_mm, shot.landing.y_mm) for shot in answer.shots]
    for axis, true_mm in zip(np.transpose(landed_mm), (impacts.x_mm, impacts.y_mm), strict=True):
        assert np.corrcoef(axis, true_mm)[0, 1] > 0.8
    # The simulated aim lasts 3 to 6.5 s, and the gun may stay up after the shot before.
    assert all(3 <= shot.aiming_s <= 8.1 for shot in answer.shots)

    lean = np.radians(8)  # the top to the right, so that the x axis dips
    for x, z in (("acc_x_g", "acc_z_g"), ("gyro_x_dps", "gyro_z_dps")):
        leant = (table[x] + 1j * table[z]) * np.exp(1j * lean)
        table[x], table[z] = np.real(leant), np.imag(leant)
    cants_deg = [[shot.cant_deg for shot in each.shots] for each in (answer, api.shots(table))]
    assert np.diff(cants_deg, axis=0) == pytest.approx(8, abs=0.2)


def test_an_imus_replay_leaves_out_the_recoil(series):
    page = api.shots(series(2, "professional")[0], distance_m=10).report()
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    heights_mm = [np.cumsum(shot["trace"]["up"]) / data["stepsPerUnit"] for shot in data["shots"]]
    # The muzzle flips by 9 degrees or more, which is 1.6 m.
    assert all(len(each) > 250 and each.max() < 400 for each in heights_mm)


def test_a_stream_says_what_its_file_says(series):
    table = series(3, "beginner", shots=10)[0]
    adapter = ImuAdapter(250, False, StreamOptions(distance_m=10), {})
    events = [e for rows in np.array_split(table.to_numpy(), 50) for e in adapter.push(rows)]
    shots = [event for event in events + adapter.close() if event["kind"] == "shot"]
    answer = api.shots(table, distance_m=10)
    poor = [(e, shot) for e, shot in zip(shots, answer.shots, strict=True) if shot.cause]
    assert poor and all(shot.remedy in event["text"] for event, shot in poor)
    assert answer.series[0].advice[1] in adapter.sum_up([event["shot"] for event in shots])
