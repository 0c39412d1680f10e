import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark.shot.measuring.impact_matching import match_impacts

FIRED_S = np.array([10.0, 31.0, 47.5, 80.0, 99.0, 141.0, 155.0])
NONE = [-1] * 7


def impacts(count, **columns):
    return pd.DataFrame({"fired_s": np.nan, "shot": np.nan, **columns}, index=range(count))


@given(
    st.sets(st.integers(0, 6), max_size=2),
    st.sets(st.integers(0, 6), max_size=2),
    st.sampled_from([("fired_s", 0), ("fired_s", 500), ("clock_s", 43_000)]),
    st.booleans(),
)
def test_with_times_a_pair_is_right_or_not_made(lost_shots, lost_impacts, clock, even):
    column, offset_s = clock
    true_s = 20.0 * np.arange(7) if even else FIRED_S
    shots, holes = (np.setdiff1d(range(7), list(lost)) for lost in (lost_shots, lost_impacts))
    times_s = true_s[holes] + offset_s + 0.1
    rows = match_impacts(true_s[shots], impacts(len(holes), **{column: times_s})).rows
    assert (holes[rows] == shots)[rows >= 0].all()
    if not offset_s or (not even and len(lost_shots | lost_impacts) <= 2):
        assert (rows >= 0).sum() == len(np.intersect1d(shots, holes))


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (impacts(7), range(7)),
        (impacts(6), NONE),
        (impacts(8), NONE),
        (impacts(6, shot=[1, 2, 4, 5, 6, 7]), [0, 1, -1, 2, 3, 4, 5]),
        (impacts(6, shot=[1, 2, 3, 4, 5, 6]), NONE),
        (impacts(7, shot=[1, 2, 4, 5, 6, 7, 8]), NONE),
        (impacts(7, shot=range(17, 10, -1)), range(6, -1, -1)),
        (impacts(7, shot=[1, 1, 2, 3, 4, 5, 7]), NONE),
    ],
    ids=["equal", "fewer", "more", "gap", "short", "both lost", "later series", "repeats"],
)
def test_without_times(table, rows):
    matching = match_impacts(FIRED_S, table)
    assert matching.rows.tolist() == list(rows)
    assert matching.remark


def test_what_is_left_over_is_named():
    matching = match_impacts(FIRED_S[:4], impacts(4, fired_s=FIRED_S[[0, 2, 3, 4]]))
    assert matching.remark == "Shots without an impact: 2. Impacts without a shot: 4."
