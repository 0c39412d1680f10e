import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark.core.recording import About
from quietmark.lab.data.splits import GAP_S, groups_of, next_side, sides_of, split_unit
from quietmark.lab.training.folds import clean_folds


def index_of(athletes, recordings_each, examples_each, step_s=2.0):
    index = pd.DataFrame(
        {"athlete": f"a{athlete}", "recording": f"r{athlete}-{take}", "time_s": step_s * example}
        for athlete in range(athletes)
        for take in range(recordings_each)
        for example in range(examples_each)
    ).sample(frac=1, random_state=0, ignore_index=True)
    return index.assign(group=groups_of(index))


@given(st.integers(3, 12), st.integers(1, 3), st.integers(1, 6), st.integers(2, 10))
def test_no_athlete_is_on_both_sides_of_a_fold(athletes, recordings, examples, count):
    index = index_of(athletes, recordings, examples)
    folds = clean_folds(index, count)
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(len(index)))
    for fitted, held_out in folds:
        assert set(index.athlete[fitted]).isdisjoint(index.athlete[held_out])


@given(st.integers(1, 2), st.integers(1, 2), st.integers(60, 200), st.integers(2, 5))
def test_a_split_by_time_keeps_its_gap(athletes, recordings, examples, count):
    index = index_of(athletes, recordings, examples)
    for fitted, held_out in clean_folds(index, count):
        pairs = index.iloc[fitted].merge(index.iloc[held_out], on="recording")
        assert ((pairs.time_s_x - pairs.time_s_y).abs() > GAP_S).all()
        assert len(fitted) >= len(index) - len(held_out) - 2 * GAP_S / 2.0


@pytest.mark.parametrize(
    ("athletes", "recordings", "unit"), [(3, 1, "athlete"), (2, 3, "recording"), (1, 4, "time")]
)
def test_the_split_is_as_coarse_as_the_data_allows(athletes, recordings, unit):
    assert split_unit(index_of(athletes, recordings, 30)) == unit


def test_every_fifth_athlete_is_kept_for_testing():
    sides = []
    for _ in range(10):
        sides.append(next_side(sides))
    assert [number for number, side in enumerate(sides, 1) if side == "test"] == [5, 10]


def test_an_athlete_keeps_the_side_of_the_earliest_addition():
    def about(side, day):
        added = datetime.datetime(2026, 1, day, tzinfo=datetime.UTC)
        return About(athlete="a", domain="", side=side, source="real", added=added)

    assert sides_of([about("train", 2), about("test", 1), about("train", 3)]) == {"a": "test"}
