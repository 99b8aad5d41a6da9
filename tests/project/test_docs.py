import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from projects import ROOT, TINY, Project, config

import csrbm
from csrbm import load


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_library_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = blocks("docs/library.md", "python"), {"__name__": __name__}
    assert examples
    for example in examples:
        exec(example, names)


def test_the_density_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("family.fasta").write_text(">one\nWA\nC\n>two\nWA-\n>three\nWXD\n>four\nfad\n")
    examples, names = blocks("docs/density.md", "python"), {}
    assert examples
    for example in examples:
        exec(example, names)


def test_the_own_data_example_is_a_valid_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("docs/own-data.md", "yaml")
    Path(yaml.safe_load(example)["data"]["path"]).touch()
    assert config(example).run == "trees"


@pytest.mark.slow
def test_the_own_rule_page_goes_from_a_class_to_a_table(tmp_path):
    project = Project(tmp_path)
    for name, language in (("rules.py", "python"), ("mine.yaml", "yaml")):
        (tmp_path / name).write_text(*blocks("docs/own-rule.md", language))
    project.run(*TINY, "mine.yaml", "--config", "sweep={methods: [variance]}")
    for table in ("fig2", "table1"):
        assert "Variance &" in (tmp_path / f"results/mine/tables/{table}.tex").read_text()


@pytest.mark.slow
def test_the_example_experiment_needs_only_what_the_page_says(tmp_path):
    project = Project(tmp_path, copy_sources=True)
    study = tmp_path / "src/csrbm/study"
    (study / "extras/lengths").mkdir()
    (study / "extras/lengths/__init__.py").touch()
    for block in blocks("docs/development.md", "(?:python|yaml|jinja)"):
        with (tmp_path / block.split()[1]).open("a") as file:
            file.write(block)
    page = (ROOT / "docs/development.md").read_text("utf-8")
    target, include = re.findall(r'`("lengths": .*?|include: .*?)`', page)
    for path, old, new in (
        (study / "experiments.py", '    "samples":', target),
        (tmp_path / "Snakefile", "# The page that shows", f"{include}\n"),
    ):
        path.write_text(path.read_text().replace(old, new + old))
    project.run(*TINY, "--config", "targets=[lengths]", "sweep={methods: [plain]}")
    filters = load(tmp_path / "results/tiny/models/plain/h8/seed0.npz").components_
    page = (tmp_path / "results/tiny/report.html").read_text("utf-8")
    assert "Filter lengths" in page and f"{np.linalg.norm(filters, axis=1).mean():.3f}" in page


def test_the_api_page_lists_every_public_name():
    first_cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/api.md").read_text("utf-8"), re.M)
    assert sorted(re.findall(r"\w+", " ".join(first_cells))) == csrbm.__all__


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor and target.suffix == ".md":
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in anchors, link


def test_the_docs_are_short():
    words = {page.name: len(page.read_text("utf-8").split()) for page in ROOT.glob("docs/*.md")}
    assert words["results.md"] <= 3000 and sum(words.values()) < 21_500
    assert len((ROOT / "README.md").read_text("utf-8").split()) <= 700


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    assert citation["version"] == csrbm.__version__


@pytest.mark.slow
def test_the_catalogues_snakefile_plans_the_same_jobs(tmp_path):
    project = Project(tmp_path)
    jobs = project.planned(*TINY)
    catalogues = project.planned("--snakefile", "workflow/Snakefile", *TINY)
    assert jobs["train"] > 0
    assert (list(jobs - catalogues), list(catalogues - jobs)) == (["all"], ["default"])
