import pytest

from quietmark.reports.spreadsheet import inert


@pytest.mark.parametrize(
    ("cell", "written"),
    [("=1", "'=1"), (" @a", "' @a"), ("\tAna", "'\tAna"), ("a;+1", "a;'+1"), ("a", "a"), (-1, -1)],
)
def test_text_that_would_run_is_marked_as_text(cell, written):
    assert inert(cell) == written
