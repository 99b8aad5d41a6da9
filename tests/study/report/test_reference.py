"""The committed reference, and what is built on it."""

import re
import runpy

import pandas as pd
import pytest
import yaml
from projects import ROOT, TINY, Project

from csrbm.study.experiments.claims import present as claims
from csrbm.study.report import verify
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv

REFERENCE = ROOT / "results" / "reference"
TABLES = REFERENCE / "tables"


@pytest.fixture(scope="module")
def refilled():
    return runpy.run_path(str(ROOT / "scripts/quote_reference.py"))["refilled"]


def prose_of(page):
    return re.sub(r"<!-- .*?<!-- end -->", "", (ROOT / page).read_text("utf-8"), flags=re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
def test_the_docs_quote_the_reference(refilled, page):
    text = (ROOT / page).read_text("utf-8")
    assert refilled(text) == text, "Run scripts/quote_reference.py"


def test_the_readme_is_short():
    assert len(re.findall(r"\S*\w\S*", (ROOT / "README.md").read_text("utf-8"))) <= 900


def at_16_units(run, measure, method):
    """The matched trial's mean under each SVM."""
    runs = read_csv(run / "tables/matched_reading_runs.csv").query("hidden_units == 16")
    return runs[runs["method"] == method].groupby("kernel")[measure].mean()


def test_the_readme_quotes_one_formula_on_both_data_sets():
    readme, found = " ".join(prose_of("README.md").split()), []
    for run in (REFERENCE, REFERENCE / "fashion"):
        (plain, ours), (before, after) = (
            [at_16_units(run, measure, method) for method in ("plain", "competitive_cosine_log")]
            for measure in ("accuracy", "near_duplicates")
        )
        found.append(100 * (ours - plain))
        assert f"from {before.mean():.1f} to {after.mean():.1f}" in readme
    assert f"gains {found[0].min():.1f} to {found[0].max():.1f} points" in readme
    assert f"accuracy falls by {-found[1].mean():.0f} points" in readme
    deep = read_csv(TABLES / "table1.csv").query("model == 'dbm'").set_index("method")
    for row in deep.loc[["competitive", "plain"]].itertuples():
        assert f"{100 * row.accuracy:.2f} ± {100 * row.accuracy_ci95:.2f}%" in readme


def test_the_quoted_verdicts_keep_trials_and_data_apart_and_mark_the_gaps(refilled, tmp_path):
    def write(folder, verdicts, parts):
        tables = tmp_path / folder / "tables"
        tables.mkdir(parents=True)
        (tables / "verdicts.csv").write_text("claim,origin,statement,matched,tuned\n" + verdicts)
        (tables / "claims.csv").write_text("setup,claim,statement,is_testable\n" + parts)

    write(
        ".",
        "C1,paper,Better,supported,contradicted\n"
        "C2,paper,Cleaner,inconclusive,inconclusive\n"
        "C1,added,Ours,supported,supported\n",
        "matched,C2,Cleaner,True\ntuned,C2,Cleaner,False\n",
    )
    write("fashion", "C2,paper,Cleaner,contradicted,supported\n", "tuned,C2,Cleaner,True\n")
    heading, _, *rows = refilled("<!-- verdicts -->\n<!-- end -->", tmp_path).splitlines()[2:-2]
    assert heading.endswith("| MNIST, matched | MNIST, tuned | Fashion, matched | Fashion, tuned |")
    assert rows == [
        "| C1 | Better | reproduced | not reproduced | not run | not run |",
        "| C2 | Cleaner | inconclusive | untested | not reproduced | reproduced |",
    ]


def test_the_pooled_leads_are_measured_as_the_claims_are(refilled):
    rows = refilled("<!-- leads_at_16 -->\n<!-- end -->").splitlines()[4:-2]
    _, _, full, second, both = zip(*(row.strip("| ").split(" | ") for row in rows), strict=True)
    parts = read_csv(TABLES / "claims.csv").query(
        "setup == 'matched' & claim == 'C1' & hidden_units == 16"
    )
    assert set(full) == {
        f"{100 * part.measured:+.2f} ± {100 * (part.adjusted_high - part.measured):.2f}"
        for part in parts.itertuples()
    }
    for cells in zip(full, second, both, strict=True):
        first, other, pooled = (float(cell.split()[0]) for cell in cells)
        assert pooled == pytest.approx((first + other) / 2, abs=0.011)


def test_the_prose_quotes_the_map():
    cells = read_csv(TABLES / "setups.csv").query("hidden_units == 16 & updates == 6000")
    accuracy = cells.set_index(["setup", "method"])["accuracy"]
    expected = [
        accuracy["textbook", "plain"],
        accuracy["textbook", "competitive_cosine_log"],
        accuracy["tuned", "plain"],
        accuracy["centred", "plain"],
    ]
    section = prose_of("docs/results.md").split("## Where each formula helps")[1].split("\n## ")[0]
    assert re.findall(r"\d+\.\d+%", section) == [f"{value:.1%}" for value in expected]


@pytest.mark.parametrize("run", [REFERENCE, REFERENCE / "fashion"], ids=["mnist", "fashion"])
def test_the_verdicts_follow_from_the_per_seed_tables(run):
    if not (run / "tables/claim_runs.csv").exists():
        assert "release 0.2.0" in prose_of("README.md")
        assert "release 0.2.0" in prose_of("docs/results.md")
        pytest.skip("Release 0.2.0's criteria judged this run, as the docs say")
    config = yaml.safe_load((run / "provenance/config.yaml").read_bytes())
    evidence = {
        role: read_csv(run / "tables" / name) for role, name in claims.evidence_files().items()
    }
    judged = claims.parts(Context({"is_mnist": run == REFERENCE}, {}, config), **evidence)
    published = read_csv(run / "tables/claims.csv")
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
    sweep = pd.read_csv(TABLES / "sweep.csv").assign(fold=0)
    changed = sweep.eval("method == 'plain' and hidden_units == 500 and kernel == 'rbf'")
    yours = sweep.assign(accuracy=sweep["accuracy"] - 0.01 * changed)
    summary, stray = verified(tmp_path, yours, sweep)
    assert summary.startswith("59 of 60") and "plain 500 rbf accuracy" in stray


def test_a_reference_of_one_split_verifies_only_plain_models_on_that_split(tmp_path):
    sweep = pd.read_csv(TABLES / "sweep.csv").drop(columns="fold", errors="ignore")
    yours = pd.concat([sweep.assign(fold=0), sweep.assign(fold=1, seed=9, accuracy=0, hoyer=0)])
    (summary,) = verified(tmp_path, yours, sweep)
    assert summary.startswith("15 of 15") and "only plain models on fold 0" in summary
    table = pd.read_csv(tmp_path / "v.csv")
    assert table["yours"].tolist() == table["reference"].tolist()


def test_redraw_needs_no_data_and_verify_needs_the_same_data(tmp_path):
    project = Project(tmp_path)
    project.run("redraw")
    drawn = {path.stem for path in tmp_path.glob("results/full/redrawn/*.png")}
    assert drawn == {path.stem for path in REFERENCE.glob("figures/*.png")}
    assert not (tmp_path / "results/full/data.npz").exists()
    assert "needs the reference's rows" in project.run("verify", *TINY, cores=1, fails=True)
    assert not (tmp_path / "results/tiny/models").exists()
