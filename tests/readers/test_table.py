import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark.errors import Refusal
from quietmark.readers.tables.table import parse_table, read_table, write_table

PLAIN = "athlete,release_s,score\n007,7.58,9\nNA,1012.25,\nZoë,-0.5,10\n"
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "semicolons": PLAIN.replace(",", ";"),
    "decimal-commas": EUROPEAN,
    "tabs-and-decimal-commas": EUROPEAN.replace(";", "\t"),
    "quoted-decimal-commas": 'athlete,release_s,score\n007,"7,58",9\nNA,"1012,25",\nZoë,"-0,5",10',
    "thousands": EUROPEAN.replace("1012", "1.012"),
    "spaced-thousands": EUROPEAN.replace("1012", "1\u202f012"),
    "typeset-minus": PLAIN.replace("-", "\u2212"),
    "byte-order-mark": "\ufeff" + PLAIN,
    "windows-lines": PLAIN.replace("\n", "\r\n"),
    "old-mac-lines": PLAIN.replace("\n", "\r"),
    "headings-as-typed": PLAIN.replace("athlete,release_s", " ATHLETE ,Release (s)"),
    "empty-rows": "\n" + PLAIN.replace("\n", "\n,,\n \n"),
    "title": "Club session, hall 2, Monday, evening\n\n" + PLAIN,
    "padded-title": "Club session;;\nExported;2024;\n;;\n" + EUROPEAN,
    "separator-line": "sep=;\n" + EUROPEAN,
    "trailing-separators": PLAIN.replace("\n", ",\n"),
    "leading-empty-column": "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "comment-between-rows": PLAIN.replace("NA,", "# second end\nNA,"),
    "short-row": PLAIN.replace("1012.25,", "1012.25"),
    "spaces-after-separators": PLAIN.replace(",", ", "),
}


def assert_plain(table):
    assert len(table) == 3
    assert table.texts("athlete") == ["007", "NA", "Zoë"]
    assert table.numbers("release_s").tolist() == [7.58, 1012.25, -0.5]
    np.testing.assert_array_equal(table.numbers("score"), [9, np.nan, 10])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("required", [(), ("release_s",)], ids=["unaided", "required"])
@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_every_way_of_saving_gives_the_same_table(saved, text, required):
    assert_plain(read_table(saved(text), required))


def test_a_workbook_with_notes_a_title_and_a_number_typed_as_text(tmp_path):
    rows = [["Session"], [], ["Athlete", "Release_s", "Score"], ["007", 7.58, 9]]
    rows += [["NA", "1012,25", None], [], ["Zoë", -0.5, 10]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Windy"]], Shots=rows)
    assert_plain(read_table(path))
    assert_plain(read_table(path, ["release_s"]))


def test_two_fitting_sheets_are_refused(tmp_path):
    rows = [["release_s"], [1.5]]
    with pytest.raises(Refusal, match="several sheets: Monday, Friday"):
        read_table(workbook(tmp_path / "a.xlsx", Monday=rows, Friday=rows), ["release_s"])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a\n7.580\n8.300\n", [7.58, 8.3]),
        ("a\n7,580\n8,300\n", [7.58, 8.3]),
        ("Releases, Monday\na\n7,5\n8,25\n", [7.5, 8.25]),
        ("a;b\n7,580;1\n8;2\n", [7.58, 8]),
        ("a;b\n7.580;1\n8.300;2\n", [7.58, 8.3]),
        ("a\tb\n7,580\t0,5\n", [7.58]),
        ("a;b\n1.234;1.000,5\n987;2\n", [1234, 987]),
        ("a b\n1.5  2\n3 4\n", [1.5, 3]),
        ('a\n1\n""\nNaN\n\n2\n', [1, np.nan, np.nan, 2]),
        ("a;b\n1,5E-3;1\n", [0.0015]),
        ("a,\n7.581,\n8,\n", [7.581, 8]),
        ("a,b\n-,-\n1,2\n", [1]),
    ],
)
def test_numbers_that_the_table_itself_settles(saved, text, values):
    np.testing.assert_array_equal(read_table(saved(text), ["a"]).numbers("a"), values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b\n"1,234",1\n', "row 2: a '1,234' could be a fraction or 1234"),
        ("a\tb\n1,234\t1\n", "could be a fraction"),
        ("a;b\n987;1\n1.234;2\n", "row 3: a '1.234' could be"),
        ("a;b\n1,5;1\n1.234;2\n", "row 3: a '1.234' could be"),
        ("Title\n\na,b\n1,1\n\n,\nsoon,2\n", "row 7: a is 'soon', which is not a number"),
        ("a,b\ninf,1\n", "not a number"),
        ("a,b\nTRUE,1\n", "not a number"),
        ("a,b\n1_000,1\n", "not a number"),
        ("a,b\n1,5,2\n", "row 2 has more cells than the header"),
        ("a,b\n" + "1,2\n" * 300 + "1,5,2,5,7\n", "row 302 has more cells"),
        ("a,b,c\n" + "1,2,3\n" * 5 + "1,2", "cut short"),
        ('a,b\n1,"2\n3,4\n', "never closed"),
        ("name,a\nAnn,1\nBo,2\nTotal,3\n", "row of totals"),
        ("a,A\n1,2\n", "two columns named a"),
        ("b,c\n1,2\n", "no column a; its columns are b, c"),
        ("1,2\n3,4\n", "no header row"),
        ("", "is empty"),
        (" \n\n", "no header row"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not text"),
        (b'{"a": [1, 2], "b": [3, 4]}', "a JSON file"),
        (b'[{"a": 1, "b": 2}]', "a JSON file"),
        (b"%PDF-1.7\n", "is a PDF, not a table"),
        (b"PK\x03\x04 cut off", "cut short"),
        ("a," * 3000 + "\n" + "1," * 3000, "2,000 columns"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refusals_name_the_cause(saved, text, message):
    with pytest.raises(Refusal, match=message):
        read_table(saved(text), ["a"]).numbers("a")


def test_a_row_of_units_joins_the_headings(saved):
    table = read_table(saved("Time,EOG\nms,mV\n0,1.5\n"))
    assert table.columns == ["time (ms)", "eog (mv)"]
    assert table.numbers("time_ms").tolist() == [0]


def test_text_far_down_a_long_column_is_found(saved):
    with pytest.raises(Refusal, match="row 400002: a is 'x'"):
        read_table(saved("a,b\n" + "0.5,1\n" * 400_000 + "x,1\n")).numbers("a")


def test_oversized_files_are_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(600_000_000)
    with pytest.raises(Refusal, match="600 MB, and the limit is 500 MB"):
        read_table(tmp_path / "big.csv")


def test_a_workbook_with_one_far_off_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "a", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(Refusal, match="far-off cell"):
        read_table(tmp_path / "far.xlsx")


def test_another_archive_is_not_a_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", PLAIN)
    with pytest.raises(Refusal, match="an archive, not a table"):
        read_table(tmp_path / "a.zip")


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024-03-31"],
        ["2024/03/01", "2024-03-31 18:30:00"],
        ["01.03.2024", "31.3.2024"],
        ["01/03/2024", "31/03/2024"],
        ["3/1/2024", "3/31/2024"],
        ["1 March 2024", "Mar 31, 2024"],
        ["20240301", "2024-03-31T23:30:00+02:00"],
    ],
)
def test_dates(saved, cells):
    table = read_table(saved(f"file;date\na;{cells[0]}\nb;\nc;{cells[1]}\n"), ["date"])
    assert table.dates("date") == [datetime.date(2024, 3, 1), None, datetime.date(2024, 3, 31)]


def test_a_workbooks_own_dates(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Sheet=[["date"], [datetime.date(2024, 2, 1)]])
    assert read_table(path, ["date"]).dates("date") == [datetime.date(2024, 2, 1)]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("01/02/2024", "row 2: date '01/02/2024' could be 2 January or 1 February"),
        ("1/2/24", "not a date"),
        ("March 2024", "not a date"),
        ("45352", "not a date"),
        ("2024-02-30", "not a date"),
        ("2024-31-03", "not a date"),
    ],
)
def test_doubtful_dates_are_refused(saved, cell, message):
    with pytest.raises(Refusal, match=message):
        read_table(saved(f"file,date\na,{cell}\n"), ["date"]).dates("date")


@pytest.mark.parametrize(
    "resave",
    [
        str,
        str.upper,
        lambda text: "\ufeffTitle\n" + text.replace("\n", ";;\r\n").replace(",", ";"),
        lambda text: '"' + text.replace("\n", '",\n', 1),
    ],
)
def test_the_simulators_tag_survives_saving(tmp_path, saved, resave):
    write_table(tmp_path / "a.csv", pd.DataFrame({"a": [0.12345], "b": [1]}), True, 2)
    table = read_table(saved(resave((tmp_path / "a.csv").read_text())))
    assert table.simulated
    assert table.numbers("a").tolist() == [0.12]


def test_the_tag_in_a_cell_tags_nothing(saved):
    assert not read_table(saved("a,note\n1,quietmark: simulated\n")).simulated


@given(
    st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(-1, 1)), min_size=1, max_size=20),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
)
def test_numbers_come_back_in_any_dialect(rows, dialect):
    frame = pd.DataFrame(rows, columns=["a", "b"])
    text = frame.to_csv(sep=dialect[0], decimal=dialect[1], index=False, float_format="%.5f")
    table = parse_table("a.csv", text.encode())
    np.testing.assert_allclose(table.number_columns("a", "b"), frame, atol=1e-5)
