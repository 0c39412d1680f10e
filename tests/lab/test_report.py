"""Wide tables, as Chromium lays them out."""

import io

from pypdf import PdfReader

from quietmark.reports.page import Section, render_page

A4_TEXT_WIDTH_PX = 700
WIDER_THAN_ITS_PLACE = "table => table.offsetWidth > table.parentNode.clientWidth"


def test_wide_tables_show_every_column_on_a_laptop_and_on_paper(browser):
    intervals = {f"candidate {number}": f"0.12{number} (0.101 to 0.145)" for number in range(9)}
    figures = {f"sample sensitivity {number}": f"0.9{number:03}" for number in range(16)}
    sections = [
        Section("Leaderboard", rows=[{"score": "onsets_within_100_ms"} | intervals]),
        Section("Athletes", rows=[{"athlete": "A01"} | figures]),
    ]
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.set_content(render_page("Wide", "", sections))
        tables = page.locator("table").all()
        assert [table.evaluate(WIDER_THAN_ITS_PLACE) for table in tables] == [False, False]

        page.emulate_media(media="print")
        page.set_viewport_size({"width": A4_TEXT_WIDTH_PX, "height": 1000})
        assert [table.evaluate(WIDER_THAN_ITS_PLACE) for table in tables] == [False, False]
        (printed,) = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    assert all(last in printed.extract_text() for last in ("0.128", "0.9015"))


def test_a_cell_with_a_bracket_is_still_escaped():
    page = render_page("", "", [Section("", rows=[{"name": "<b> (<i>)"}])])
    assert "<span>&lt;b&gt;</span> <span>(&lt;i&gt;)</span>" in page
