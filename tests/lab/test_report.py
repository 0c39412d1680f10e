from quietmark.lab.reporting.pages import _column_groups


def test_a_wide_table_goes_on_with_the_columns_that_name_its_rows():
    scores = {f"score {number}": "0.123 (0.101 to 0.145)" for number in range(9)}
    rows = [{"protocol": "clean", "model": name} | scores for name in ("svm", "unet")]
    groups = _column_groups(rows)
    assert len(groups) == 3
    assert all(group[:2] == ["protocol", "model"] for group in groups)
    assert [name for group in groups for name in group[2:]] == list(scores)
