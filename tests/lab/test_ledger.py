"""The record of promotions, as clones with different clocks and knowledge write it."""

import datetime

import pytest

from quietmark.lab.registry.ledger import Ledger, Promotion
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
    assert Ledger(history={"m": history}).succession("m") == list(line)


def test_a_slow_clock_does_not_put_a_decision_before_an_earlier_one(tmp_path):
    ledger, workspace = Ledger(history={"m": [promotion("a", year=2999)]}), Workspace(tmp_path)
    ledger.record(workspace, "m", "b", "promoted", "")
    ledger.extend(workspace, "m", [promotion("old")])
    assert Ledger.read(workspace).succession("m") == ["old", "a", "b"]
