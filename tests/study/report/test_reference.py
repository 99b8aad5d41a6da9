"""The committed reference, and what is built on it."""

import re
import runpy
import shutil

import pandas as pd
import pytest
import yaml
from projects import ROOT, TINY, Project

from csrbm.study.experiments.claims import present as claims
from csrbm.study.report import front, verify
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


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
def test_the_docs_quote_the_reference(refilled, page):
    text = (ROOT / page).read_text("utf-8")
    assert refilled(text) == text, "Run scripts/quote_reference.py"


def test_the_front_page_is_the_one_that_the_published_runs_give(tmp_path):
    shutil.copytree(REFERENCE, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["index.html"])
    front.write(tmp_path)
    is_current = (tmp_path / "index.html").read_bytes() == (REFERENCE / "index.html").read_bytes()
    assert is_current, "Run scripts/publish_reference.py"


def test_publishing_keeps_the_data_and_only_the_derived_files_that_the_docs_show(script, tmp_path):
    kept = ["figures/effects.png", "tables/sweep.csv", "control/tables/table1.md", "report.html"]
    dropped = ["control/figures/effects.png", "figures/effects.pdf", "tables/table1.tex"]
    for name in kept + dropped:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert script["unshown"](tmp_path) == [tmp_path / name for name in dropped]
    assert script["unshown"](REFERENCE) == []


def test_the_readme_is_short():
    assert len(re.findall(r"\S*\w\S*", (ROOT / "README.md").read_text("utf-8"))) <= 900


def test_the_readme_quotes_the_full_runs_time(refilled):
    minutes = re.search(r"\| full \|.* (\d+) \|", refilled("<!-- wall_times -->\n<!-- end -->"))[1]
    assert f"in {minutes} minutes" in prose_of("README.md")


def test_the_quoted_verdicts_are_the_papers_and_keep_the_trials_apart(refilled, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/verdicts.csv").write_text(
        "claim,origin,statement,matched,tuned\n"
        "C1,paper,Better,supported,contradicted\n"
        "C2,paper,Cleaner,inconclusive,untested\n"
        "C1,added,Ours,supported,supported\n"
    )
    heading, _, *rows = refilled("<!-- verdicts -->\n<!-- end -->", tmp_path).splitlines()[2:-2]
    assert heading.endswith("| Matched | Tuned |")
    assert rows == [
        "| C1 | Better | reproduced | not reproduced |",
        "| C2 | Cleaner | inconclusive | untested |",
    ]


def test_the_quoted_leads_over_the_controls_are_the_differences_of_the_accuracies(refilled):
    lines = refilled("<!-- controls_at_the_gain -->\n<!-- end -->").splitlines()[4:-2]
    rule, *rivals = ([cell.split(" ±")[0] for cell in line.split("|")[2:]] for line in lines)
    assert len(rivals) == 3
    for rival in rivals:
        for column in (0, 2):
            lead = float(rule[column]) - float(rival[column])
            assert float(rival[column + 1]) == pytest.approx(lead, abs=0.011)


def test_a_quoted_win_is_confirmed_and_stands_beside_the_best_plain_rbm_of_its_size(
    refilled, tmp_path
):
    shutil.copytree(REFERENCE / "provenance", tmp_path / "provenance")
    (tmp_path / "tables").mkdir()
    choices = "data,hidden_units,visible_init,momentum,initial_spread,batch_size,updates"
    short, long, large = (f"mnist,{n},zeros,0,0.1,1,{t}" for n, t in [(8, 5), (8, 50), (99, 5)])
    (tmp_path / "tables/specification_runs.csv").write_text(
        f"{choices},method,accuracy\n"
        f"{short},competitive,0.5\n{short},competitive,0.6\n{short},uniform_inhibition,0.4\n"
        f"{short},plain,0.3\n{long},plain,0.7\n{long},plain,0.8\n{large},plain,0.9\n"
    )
    (tmp_path / "tables/specification_leads.csv").write_text(
        f"{choices},method,rival,confirmed,fresh_lead,fresh_lead_ci95\n"
        f"{short},competitive,random_winner,True,0.02,0.01\n"
        f"{short},competitive,squared_error,False,0.02,0.03\n"
        f"{short},uniform_inhibition,squared_error,True,0.02,0.01\n"
    )
    (row,) = refilled("<!-- confirmed_wins -->\n<!-- end -->", tmp_path).splitlines()[4:-2]
    assert row.endswith("| Competitive | Random winner | 2.00 ± 1.00 | 55.0 | 40.0 | 30.0 | 75.0 |")


@pytest.mark.parametrize("run", [REFERENCE, REFERENCE / "fashion"], ids=["mnist", "fashion"])
def test_the_verdicts_follow_from_the_per_seed_tables(run):
    """The reference took its replicates for independent, and judged sparseness by stand-ins."""
    config = yaml.safe_load((run / "provenance/config.yaml").read_bytes())
    config["comparison"]["further_readings"] = []
    evidence = {path.stem: read_csv(path) for path in run.glob("tables/*.csv")}
    context = Context({"is_mnist": run == REFERENCE, "n_folds": 1}, config)
    judged = claims.parts(context, **evidence).query("not test.str.endswith('stand_in')")
    published = read_csv(run / "tables/claims.csv")
    as_trained = ~published["at_equal_accuracy"].to_numpy()
    judged, published = judged[as_trained], published[as_trained]
    assert judged["verdict"].tolist() == published["verdict"].tolist()
    expected = pytest.approx(published["measured"].tolist(), abs=1e-6, nan_ok=True)
    assert judged["measured"].tolist() == expected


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
    assert drawn == the_papers | {"effects", "dynamics", "memory", "samples"}
    assert len(drawn) == (REFERENCE / "report.html").read_text("utf-8").count("<img")
    assert not (tmp_path / "results/full/data.npz").exists()
    assert "needs the reference's rows" in project.run("verify", *TINY, cores=1, fails=True)
    assert not (tmp_path / "results/tiny/models").exists()
