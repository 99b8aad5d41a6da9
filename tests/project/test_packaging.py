"""The declared dependencies, and the scripts that install them."""

import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from projects import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NEEDS = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["study"]
RANGES = {need.name: need.specifier for need in map(Requirement, NEEDS)}


def test_every_library_that_the_package_imports_is_declared():
    code = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    imports = re.findall(r"^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)\S* import)", code, re.M)
    modules = {"".join(names) for names in imports} - {"csrbm", *sys.stdlib_module_names}
    modules.remove("polars")  # imported only for a caller who passes one of its frames
    owners = metadata.packages_distributions()
    assert "numpy" in modules
    assert {canonicalize_name(owners[module][0]) for module in modules} <= set(RANGES)


@pytest.mark.parametrize("name", ["llvmlite", "numba", "scikit-learn"])
def test_a_library_whose_private_names_are_used_has_an_upper_bound(name):
    assert "999" not in RANGES[name]


def test_the_library_needs_no_snakemake_and_the_study_names_its_extra():
    assert not [need for need in PROJECT["dependencies"] if "snakemake" in need]
    code = "import sys; sys.modules.update(snakemake=None, pydantic=None, yaml=None)\n"
    code += "from csrbm import *; from csrbm.cli import main; main(['reproduce'])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install '.[study]'" in result.stderr and "Traceback" not in result.stderr


def test_the_pins_lie_within_the_ranges():
    lines = re.findall(r"^(\S+)==(\S+)", (ROOT / "requirements.txt").read_text("utf-8"), re.M)
    pins = {canonicalize_name(name): version for name, version in lines}
    assert [name for name, allowed in RANGES.items() if pins[name] not in allowed] == []


def lowest_versions(folder, dependencies):
    (folder / "pyproject.toml").write_text(f"[project]\ndependencies = {dependencies}")
    command = [sys.executable, ROOT / "scripts/lowest_versions.py", folder / "pyproject.toml"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_lowest_versions_are_the_lower_bounds(tmp_path):
    assert lowest_versions(tmp_path, ["a-b>=1.2", "c >= 3, <4"]).stdout == "a-b==1.2\nc==3\n"
    result = lowest_versions(tmp_path, ["a>=1", "unbounded<2"])
    assert result.returncode and "unbounded" in result.stderr


# It reports any version, and only logs what it is asked to install.
FAKE_PYTHON = """#!{executable} -S
import pathlib, shutil, sys
if sys.argv[1] == "-c":
    import shlex, subprocess, sysconfig
    sysconfig.get_config_vars()
    sys.version_info = (3, {minor}, 0)
    exec(sys.argv[2])
elif sys.argv[2] == "venv":
    if "--clear" in sys.argv:
        shutil.rmtree(".venv", ignore_errors=True)
    if not pathlib.Path(".venv/bin/python").exists():
        pathlib.Path(".venv/bin").mkdir(parents=True)
        shutil.copy(sys.argv[0], ".venv/bin/python")
else:
    with open("installs", "a") as log:
        print({minor}, file=log)
"""


class Machine:
    """A checkout, and a PATH with no compiler, no `which` and no Python until one is added."""

    def __init__(self, folder):
        self.folder, self.programs = folder, folder / "programs"
        self.programs.mkdir()
        for name in ("bash", "cat", "chmod"):
            (self.programs / name).symlink_to(shutil.which(name))
        for name in ("requirements.txt", "pyproject.toml"):
            (folder / name).touch()

    def add(self, name, content):
        (self.programs / name).write_text(content)
        (self.programs / name).chmod(0o755)

    def add_python(self, name, minor):
        self.add(name, FAKE_PYTHON.format(executable=Path(sys.executable).resolve(), minor=minor))

    def set_up(self, **variables):
        environment = {"PATH": str(self.programs), "CC": "cc", **variables}
        script = ROOT / "scripts/setup-venv"
        return subprocess.run(
            script, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )

    @property
    def installed_with(self):
        log = self.folder / "installs"
        return int(log.read_text().split()[-1]) if log.exists() else None


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("minor", "cause"), [(10, "too old"), (14, "C compiler"), (15, "no wheels")]
)
def test_a_python_that_cannot_install_the_pins_is_refused_at_once(machine, minor, cause):
    machine.add_python("python3", minor)
    result = machine.set_up()
    assert result.returncode and cause in result.stderr and "PYTHON=" in result.stderr
    assert not (machine.folder / ".venv").exists()


@pytest.mark.parametrize(("status", "installed_with"), [(0, 14), (1, None)])
def test_python_3_14_will_do_if_a_compiler_finds_its_headers(machine, status, installed_with):
    machine.add_python("python3", 14)
    machine.add("cc", f"#!/bin/sh\nexit {status}")
    assert machine.set_up().returncode == status
    assert machine.installed_with == installed_with


def test_another_python_stands_in_unless_the_user_named_one(machine):
    machine.add_python("python3", 14)
    machine.add_python("python3.12", 12)
    assert machine.set_up(PYTHON="python3").returncode == 1
    assert machine.set_up().returncode == 0 and machine.installed_with == 12


def test_an_unfinished_environment_is_cleared_only_if_its_python_differs(machine):
    machine.add_python("python3", 13)
    machine.add_python("python3.12", 12)
    extra = machine.folder / ".venv/extra"
    machine.set_up()
    extra.touch()
    for python, minor in (("python3", 13), ("python3.12", 12)):
        (machine.folder / ".venv/installed").unlink()
        assert machine.set_up(PYTHON=python).returncode == 0
        assert machine.installed_with == minor and extra.exists() == (minor == 13)


def test_a_missing_which_is_supplied(machine):
    machine.add_python("python3", 11)
    assert machine.set_up().returncode == 0
    path = f"{machine.folder / '.venv/bin'}:{machine.programs}"
    for program, is_found in (("cat", True), ("sacct", False)):
        result = subprocess.run(["which", program], env={"PATH": path}, check=False)
        assert (result.returncode == 0) == is_found
