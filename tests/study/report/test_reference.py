"""The committed reference, and what is built on it."""

import re
import runpy

import pandas as pd
import pytest
import yaml
from projects import ROOT, TINY, Project

from csrbm.study.experiments.claims import present as claims
from csrbm.study.report import verify
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv

REFERENCE = ROOT / "results" / "reference"
TABLES = REFERENCE / "tables"


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "scripts/quote_reference.py"))


@pytest.fixture
def refilled(script):
    return script["refilled"]


def prose_of(page):
    return re.sub(r"<!-- .*?<!-- end -->", "", (ROOT / page).read_text("utf-8"), flags=re.DOTALL)


@pytest.mark.parametrize("page", ["docs/results.md", "docs/study.md"])
def test_the_docs_quote_the_reference(refilled, page):
    text = (ROOT / page).read_text("utf-8")
    assert refilled(text) == text, "Run scripts/quote_reference.py"


@pytest.mark.parametrize(
    ("page", "name"), [("README.md", "readme"), ("docs/results.md", "article")]
)
def test_every_measured_number_in_a_sentence_comes_from_a_table(page, name):
    phrases = runpy.run_path(str(ROOT / "scripts/quoted_numbers.py"))[name]()
    text = " ".join(re.sub(r"10\.11772/[\w.-]+|]\(.*?\)", "", prose_of(page)).split())
    assert [phrase for phrase in phrases if phrase not in text] == []
    # Others' results, Python's versions, and the speed from docs/performance.md.
    known = {"99.75", "99.05", "3.11", "3.13", "2.5"}
    for phrase in sorted(phrases, key=len, reverse=True):
        text = text.replace(phrase, "")
    assert set(re.findall(r"\d+\.\d+", text)) <= known


def test_publishing_keeps_the_data_and_only_the_derived_files_that_the_docs_show(script, tmp_path):
    kept = ["figures/effects.png", "tables/sweep.csv", "figures/mechanism.png", "report.html"]
    dropped = ["control/figures/effects.png", "figures/effects.pdf", "tables/table1.tex"]
    for name in kept + dropped:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert script["unshown"](tmp_path) == [tmp_path / name for name in dropped]
    assert script["unshown"](REFERENCE) == []


def test_the_readme_quotes_the_full_runs_time(refilled):
    minutes = re.search(r"\| full \|.* (\d+) \|", refilled("<!-- wall_times -->\n<!-- end -->"))[1]
    assert f"in {minutes} minutes" in prose_of("README.md")


def test_the_quoted_verdicts_are_the_papers_and_keep_the_trials_apart(refilled, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/verdicts.csv").write_text(
        "claim,origin,statement,matched,tuned\n"
        'C1,paper,"Better, at 8 units",supported,contradicted\n'
        'C1,paper,"Better, at 9 units",depends,contradicted\n'
        "C2,paper,Cleaner,inconclusive,untested\n"
        "C1,added,Ours,supported,supported\n"
    )
    heading, _, *rows = refilled("<!-- verdicts -->\n<!-- end -->", tmp_path).splitlines()[2:-2]
    assert heading.endswith("| Matched trial | Tuned trial |")
    assert rows == [
        "| C1 | Better | Reproduced at 8. Depends on our formula at 9 "
        "| Not reproduced at 8 and 9 |",
        "| C2 | Cleaner | Inconclusive | Untested |",
    ]


@pytest.mark.parametrize("run", [REFERENCE, REFERENCE / "fashion"], ids=["mnist", "fashion"])
def test_the_verdicts_follow_from_the_per_seed_tables(run):
    config = yaml.safe_load((run / "provenance/config.yaml").read_bytes())
    context = Context(records.read(run / "provenance/data.json"), config)
    tables = {path.stem: read_csv(path) for path in run.glob("tables/*.csv")}
    judged = claims.parts(context, **tables)
    published = tables["claims"]
    assert judged["verdict"].tolist() == published["verdict"].tolist()
    for column in ("measured", "measured_ci95", "least", "greatest"):
        expected = pytest.approx(published[column].tolist(), abs=1e-6, nan_ok=True)
        assert judged[column].tolist() == expected


@pytest.mark.parametrize(
    ("name", "search_name", "times_as_long"),
    [
        ("closest", "closest_search", 5),
        ("control", "control_search", 4),
    ],
)
def test_a_long_run_has_the_settings_that_its_search_chose(name, search_name, times_as_long):
    final = yaml.safe_load((ROOT / f"workflow/presets/{name}.yaml").read_bytes())
    search = yaml.safe_load((ROOT / f"workflow/presets/{search_name}.yaml").read_bytes())
    run = REFERENCE / search_name
    data = yaml.safe_load((run / "provenance/config.yaml").read_bytes())["data"]
    assert (data["split"], data["evaluate_on"]) == ("official", "validation")
    scores = read_csv(run / "tables/table1.csv")
    is_pretraining = scores["recipe"] == scores["recipe"][0]
    pretraining = scores.loc[scores["accuracy"][is_pretraining].idxmax()]
    assert final["deep"].get("joint") == search["deep"].get("joint")
    for arm in final["deep"]["arms"]:
        assert (arm["model"], arm["method"]) == (pretraining["model"], pretraining["method"])
        assert final["methods"][arm["method"]] == search["methods"][arm["method"]]
        # `closest` has one recipe of each kind, and `control` one in all.
        is_rival = scores["recipe"].str.startswith(arm["recipe"] if name == "closest" else "")
        best = search["deep"]["recipes"][scores["recipe"][scores["accuracy"][is_rival].idxmax()]]
        longer = best | {"epochs": times_as_long * best["epochs"]}
        assert final["deep"]["recipes"][arm["recipe"]] == longer


def verified(folder, sweep, reference):
    for name, table in (("yours", sweep), ("theirs", reference)):
        (folder / name).mkdir()
        table.to_csv(folder / name / "sweep.csv")
    tables = [folder / "yours/sweep.csv"], [folder / "theirs/sweep.csv"]
    verify.verify(*tables, folder / "v.csv", folder / "v.txt", {})
    return (folder / "v.txt").read_text("utf-8").splitlines()


def test_verify_names_the_one_result_that_was_changed(tmp_path):
    sweep = pd.read_csv(TABLES / "sweep.csv")
    changed = sweep.eval("method == 'plain' and hidden_units == 500 and kernel == 'rbf'")
    yours = sweep.assign(accuracy=sweep["accuracy"] - 0.01 * changed)
    summary, stray = verified(tmp_path, yours, sweep)
    assert summary.startswith("59 of 60") and "plain 500 rbf accuracy" in stray


def test_redraw_needs_no_data_and_verify_needs_the_same_data(tmp_path):
    project = Project(tmp_path)
    project.run("redraw")
    drawn = {path.stem for path in tmp_path.glob("results/full/redrawn/*.png")}
    the_papers = {"fig2", "fig3", "matched_fig2", "matched_fig3"}
    assert drawn == the_papers | {"effects", "mechanism", "dynamics", "memory", "samples"}
    assert len(drawn) == (REFERENCE / "report.html").read_text("utf-8").count("<img")
    assert not (tmp_path / "results/full/data.npz").exists()
    assert "needs the reference's rows" in project.run("verify", *TINY, cores=1, fails=True)
    assert not (tmp_path / "results/tiny/models").exists()
