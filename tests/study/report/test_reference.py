"""The committed reference, and what is built on it."""

import re
import runpy

import pandas as pd
import pytest
from projects import ROOT, TINY, Project, config

from csrbm.study.paper.claims import present as claims
from csrbm.study.report import verify
from csrbm.study.report.redraw import context_of
from csrbm.study.shared.collect import read_csv, read_rbm_runs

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
    # Others' results, and Python's versions.
    known = {"99.75", "99.05", "3.11", "3.13"}
    for phrase in sorted(phrases, key=len, reverse=True):
        text = text.replace(phrase, "")
    assert set(re.findall(r"\d+\.\d+", text)) <= known


def test_publishing_keeps_the_data_and_only_the_derived_files_that_the_docs_show(script, tmp_path):
    kept = ["figures/fig2.png", "tables/sweep.csv", "tuned/figures/fig2.png", "report.html"]
    dropped = ["control/figures/effects.png", "figures/effects.pdf", "tables/table1.tex"]
    for name in kept + dropped:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert script["unshown"](tmp_path) == [tmp_path / name for name in dropped]
    assert script["unshown"](REFERENCE) == []


def test_the_readme_quotes_the_full_runs_time(refilled):
    minutes = re.search(r"\| full.* (\d+) \|", refilled("<!-- wall_times -->\n<!-- end -->"))[1]
    assert f" {minutes} minutes" in prose_of("README.md")


def test_the_quoted_verdicts_are_the_papers_and_keep_the_trials_apart(refilled, tmp_path):
    statements = (
        'C1,paper,"Better, at 8 units"',
        'C1,paper,"Better, at 9 units"',
        "C2,paper,Cleaner",
        "C5,paper,Deeper (recipe a)",
        "C5,paper,Deeper (recipe b)",
    )
    trials = {
        tmp_path: ["supported", "depends", "inconclusive", "supported", "supported"],
        tmp_path / "tuned": ["contradicted", "contradicted", "untested", "untested", "supported"],
    }
    for run, verdicts in trials.items():
        (run / "tables").mkdir(parents=True)
        lines = [
            "claim,origin,statement,verdict",
            *map(",".join, zip(statements, verdicts, strict=True)),
        ]
        (run / "tables/verdicts.csv").write_text("\n".join([*lines, "C1,added,Ours,supported"]))
    heading, _, *rows = refilled("<!-- verdicts -->\n<!-- end -->", tmp_path).splitlines()[2:-2]
    assert heading.endswith("| Matched trial | Tuned trial |")
    assert rows == [
        "| C1 | Better | Reproduced at 8. Depends on our formula at 9 "
        "| Not reproduced at 8 and 9 |",
        "| C2 | Cleaner | Inconclusive | Untested |",
        "| C5 | Deeper | Reproduced under a and b | Untested under a. Reproduced under b |",
    ]


@pytest.mark.parametrize("name", ["", "tuned", "fashion", "fashion_tuned"])
def test_the_verdicts_follow_from_the_per_seed_tables(name):
    folder = REFERENCE / name / "tables"
    files = {
        "deep": "deep",
        "epochs": "epochs",
        "inhibition": "inhibition_runs",
        "stand_ins": "stand_in_runs",
    }
    tables = {role: read_csv(folder / f"{file}.csv") for role, file in files.items()}
    tables["sweep"] = read_rbm_runs(folder / "sweep.csv", folder / "further_runs.csv")
    judged = claims.parts(context_of(folder.parent), tables)
    published = read_csv(folder / "claims.csv")
    assert judged["verdict"].tolist() == published["verdict"].tolist()
    for column in ("measured", "measured_ci95", "least", "greatest"):
        expected = pytest.approx(published[column].tolist(), abs=1e-6, nan_ok=True)
        assert judged[column].tolist() == expected


@pytest.mark.parametrize("name", ["closest", "control"])
def test_a_long_runs_preset_has_the_settings_of_its_published_run(name):
    now = config((ROOT / f"workflow/presets/{name}.yaml").read_bytes()).model_dump()
    then = context_of(REFERENCE / name).config
    assert then["training"].items() <= now["training"].items()
    for arm, published in zip(now["deep"]["arms"], then["deep"]["arms"], strict=True):
        assert arm.items() <= published.items()
        recipe = {"optimizer": "adam"} | then["deep"]["recipes"][arm["recipe"]]
        assert now["deep"]["recipes"][arm["recipe"]] == recipe
        assert now["methods"][arm["method"]] == then["methods"][arm["method"]]


@pytest.mark.parametrize("name", ["", "tuned"])
def test_verify_compares_a_trial_with_its_own_published_run(name):
    overlay = (ROOT / "workflow/presets/tuned.yaml").read_bytes() if name else "{}"
    training = config(overlay).training.model_dump()
    assert verify.published_run(REFERENCE, training) == REFERENCE / name
    assert context_of(REFERENCE / name).config["training"] == training


def verified(folder, sweep, reference):
    for name, table in (("yours", sweep), ("theirs", reference)):
        (folder / name).mkdir()
        table.to_csv(folder / name / "sweep.csv")
    tables = [folder / "yours/sweep.csv"], [folder / "theirs/sweep.csv"]
    verify.verify(None, *tables, [folder / "v.csv"], folder / "v.txt", {})
    return (folder / "v.txt").read_text("utf-8").splitlines()


def test_verify_names_the_one_result_that_was_changed(tmp_path):
    sweep = pd.read_csv(TABLES / "sweep.csv")
    changed = sweep.eval("method == 'plain' and hidden_units == 500 and kernel == 'rbf'")
    yours = sweep.assign(accuracy=sweep["accuracy"] - 0.01 * changed)
    summary, stray = verified(tmp_path, yours, sweep)
    assert summary.startswith("59 of 60") and "plain 500 rbf accuracy" in stray


@pytest.mark.slow
def test_redraw_needs_no_data_and_verify_needs_the_same_data(tmp_path):
    project = Project(tmp_path)
    project.run("redraw")
    for trial, run in (("matched", REFERENCE), ("tuned", REFERENCE / "tuned")):
        drawn = list(tmp_path.glob(f"results/full/redrawn/{trial}/*.png"))
        assert len(drawn) == (run / "report.html").read_text("utf-8").count("<img") == 5
    # The user's own labels and settings say nothing about the published data.
    figure, mine = "redrawn/matched/fig2.png", "methods={competitive: {label: Mine}}"
    project.run(figure, *TINY, "--config", "run=mine", mine)
    ours, theirs = (tmp_path / "results" / run / figure for run in ("full", "mine"))
    assert ours.read_bytes() == theirs.read_bytes()
    assert not (tmp_path / "results/full/data.npz").exists()
    assert "needs the reference's rows" in project.run("verify", *TINY, cores=1, fails=True)
    assert not (tmp_path / "results/tiny/models").exists()
