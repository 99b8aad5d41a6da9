"""The order of the report, and the reference's front page."""

import html
import re
import shutil

from csrbm.study.report import front


def test_the_report_opens_with_its_answer_and_folds_all_but_the_papers_own(digits_run):
    page = (digits_run.results / "report.html").read_text("utf-8")
    marks = ["too small to judge", "<img", 'class="summary"', "<nav"]
    marks += [f'id="{name}"' for name in ("fig2", "fig3", "table1", "table2")]
    places = [page.index(mark) for mark in (*marks, '<details class="section">')]
    assert places == sorted(places) and 'class="section" open' not in page
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids)) and set(re.findall(r'href="#([^"]+)"', page)) <= set(ids)


def test_the_front_page_quotes_each_run(digits_run, tmp_path):
    for name in (".", "fashion", "schedule", "specifications"):
        for folder in ("tables", "figures", "provenance"):
            shutil.copytree(digits_run.results / folder, tmp_path / name / folder)
    (tmp_path / "fashion/tables/findings.csv").write_text("topic,text\nconclusion,Not on <shoes>\n")
    front.write(tmp_path)
    page = (tmp_path / "index.html").read_text("utf-8")
    assert page.count("<img") == 4 and "Not on &lt;shoes&gt;" in page
    for phrase in (*front.answer(tmp_path), "after 300 and 1,000 updates", "0 of 8 contests"):
        assert phrase in html.unescape(page)
