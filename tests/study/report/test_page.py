"""What the report shows, and in what order."""

import re
from itertools import pairwise

from csrbm.reporting import typeset
from csrbm.study.report import page as report


def test_the_report_opens_with_the_papers_four_results_and_then_the_verdicts(digits_run):
    page = (digits_run.results / "report.html").read_text("utf-8")
    marks = [f'id="{name}"' for name in ("fig2", "fig3", "table1", "table2", "claims")]
    places = [page.index(mark) for mark in (*marks, "too small to judge", 'class="section"')]
    assert places == sorted(places) and 'class="section" open' not in page
    assert page.index("<img") > places[0] and page.index("<table") > places[0]
    for start, stop in pairwise(places[:5]):
        assert page[start:stop].count("The paper says") == 1
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids)) and set(re.findall(r'href="#([^"]+)"', page)) <= set(ids)


def test_the_page_reads_a_table_back_as_it_was_written(tmp_path):
    cells = [["A | b", ""], ["", "\\ x_y \\| é"], ["<i>", "1 ± 2"]]
    (tmp_path / "t.md").write_text(typeset.markdown(cells), "utf-8")
    assert report._cells_of(tmp_path / "t.md") == cells
