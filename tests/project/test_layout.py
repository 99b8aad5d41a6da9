"""Imports point one way, and no folder is a heap."""

import ast
import re
import subprocess
import sys
from collections import Counter, defaultdict
from graphlib import TopologicalSorter

from projects import ROOT

from csrbm.study.runner.dependencies import imported_files

PACKAGE = ROOT / "src/csrbm"
# Each part may import those after it.
LAYERS = [
    "cli",
    "study/runner",
    "study/report",
    "study/experiments.py",
    "study/extras",
    "study/paper",
    "study/shared",
    "tables",
    "reporting",
    "plots",
    "own_rules.py",
    "estimators",
    "data",
    "atomic.py",
    "core",
]
# The root only forwards the public names.
FRONT = {"__init__.py", "__main__.py", "study/__init__.py"}


def imports():
    """Pairs of files, including the imports that stand inside functions."""
    for file in PACKAGE.rglob("*.py"):
        name = file.relative_to(PACKAGE)
        if name.as_posix() not in FRONT:
            package = ".".join(["csrbm", *name.parent.parts])
            for other in imported_files(ast.parse(file.read_bytes()), package):
                if (used := other.relative_to(PACKAGE)).as_posix() not in FRONT:
                    yield name, used


def test_no_part_imports_one_above_it():
    def depth(file):
        (found,) = (i for i, layer in enumerate(LAYERS) if file.is_relative_to(layer))
        return found

    pairs = list(imports())
    assert pairs and [f"{a} imports {b}" for a, b in pairs if depth(a) > depth(b)] == []


def test_folders_side_by_side_import_each_other_in_no_circle():
    uses = defaultdict(set)
    for file, used in imports():
        for ours, theirs in zip(reversed(file.parents), reversed(used.parents), strict=False):
            if ours != theirs:
                uses[ours.as_posix()].add(theirs.as_posix())
                break
    uses["core/model"].discard("core/sampling")  # a layer samples from itself
    assert "core" in TopologicalSorter(uses).static_order()


def test_no_folder_has_over_twenty_modules():
    files = [file for top in ("src", "tests") for file in (ROOT / top).rglob("*.py")]
    sizes = Counter(file.parent for file in files if file.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 20} == {}


def test_compare_needs_no_module_that_windows_lacks():
    code = "import sys; sys.modules['resource'] = None; from csrbm import compare, Comparison\n"
    code += "import csrbm; assert csrbm.compare is compare and callable(compare)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_each_job_has_its_own_key_and_either_asks_for_resources_or_is_local():
    text = "".join(path.read_text() for path in ROOT.glob("workflow/*/*.smk"))
    jobs = [rule for rule in re.split(r"(?m)^rule ", text) if "run_step(" in rule]
    assert len(jobs) > 40
    for job in jobs:
        assert f'key=key("{job.partition(":")[0]}")' in job
        assert ("resources:" in job) != ("localrule" in job)
