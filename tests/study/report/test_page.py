"""The order of the report."""

import re


def test_the_report_opens_with_its_answer_and_folds_all_but_the_papers_own(digits_run):
    page = (digits_run.results / "report.html").read_text("utf-8")
    marks = ["too small to judge", "<img", 'class="summary"', "<nav"]
    marks += [f'id="{name}"' for name in ("fig2", "fig3", "table1", "table2")]
    places = [page.index(mark) for mark in (*marks, '<details class="section">')]
    assert places == sorted(places) and 'class="section" open' not in page
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids)) and set(re.findall(r'href="#([^"]+)"', page)) <= set(ids)
