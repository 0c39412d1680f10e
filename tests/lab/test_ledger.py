"""The record of promotions, as clones with different clocks and knowledge write it."""

import datetime

import pytest

from quietmark.lab.registry.ledger import Promotion, merged, new_promotion, succession
from quietmark.workspace import Workspace


def promotion(model_hash, action="promoted", year=2026):
    at = datetime.datetime(year, 1, 1, tzinfo=datetime.UTC)
    return Promotion(hash=model_hash, action=action, by="Test", at=at, reason="")


@pytest.mark.parametrize(
    ("steps", "line"),
    [
        ("a b c", "abc"),
        ("a b c <b", "ab"),
        ("a b b", "ab"),
        ("a b c <b <b", "ab"),
        ("a b <a c", "ac"),
    ],
)
def test_a_decision_that_is_recorded_twice_counts_once(steps, line):
    history = [
        promotion(step[-1], "rolled back" if "<" in step else "promoted") for step in steps.split()
    ]
    assert succession(history) == list(line)


def test_a_slow_clock_does_not_put_a_decision_before_an_earlier_one(tmp_path):
    history = [promotion("a", year=2999)]
    history.append(new_promotion(Workspace(tmp_path), history, "b", "promoted", ""))
    assert succession(merged(history, [promotion("old")])) == ["old", "a", "b"]


def test_clones_agree_that_an_automatic_champion_outranks_no_person():
    first = promotion("a", "automatic", year=2020)
    ahead = [first, promotion("b", year=2021)]
    behind = [first, promotion("c", "automatic", year=2022)]
    assert merged(ahead, behind) == merged(behind, ahead) == ahead
