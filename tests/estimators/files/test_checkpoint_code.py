"""A checkpoint knows the user's own code that trained it."""

import os
import subprocess
import sys
from types import ModuleType

import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from stored import answers

from csrbm import fit_with_checkpoints

HELPERS = "def shrink(x):\n    return x / 21\n"
NOTEBOOK = """
import functools
from dataclasses import dataclass
import numpy as np
import own_helpers
from csrbm import DBN, RBM, DeepClassifier, Distortion, Penalty

SCALE, TABLE, WEIGHTS = 22, {"scale": 23}, np.array([24])

def inner(depth, by=25):
    return inner(depth - 1) if depth else by / 26

@functools.cache
def outer():
    return inner(1) * SCALE / TABLE["scale"] * WEIGHTS[0]

def scaled_by(factor):
    return lambda x: factor * x

enclosed = scaled_by(27)

@dataclass
class Base(Penalty):
    LEVEL = 28

    def signal(self, phase, memory):
        assert "a" in {"a", "b", "c", "d"}
        size = self.method() * self.static() / self.computed / self.LEVEL * outer()
        return own_helpers.shrink(enclosed(np.negative(phase.hidden))) * size / 29

    def method(self):
        return 31

    @staticmethod
    def static():
        return 32

    @property
    def computed(self):
        return 33

@dataclass
class Child(Base):
    pass

class Dim(Distortion):
    def __call__(self, rows, rng):
        return rows / 34

class Own(RBM):
    def fit_epochs(self, X, y=None, resume=False, sample_weight=None):
        return super().fit_epochs(X / 35, y, resume)

rbm = RBM(4, penalty=Child(), n_iter=2, random_state=0)
own = Own(4, n_iter=2, random_state=0)
stack = DBN((4,), penalty=Child(), n_iter=1)
classifier = DeepClassifier(stack, distortion=Dim(), n_iter=1, random_state=0)
"""
EDITS = {
    "inherited signal": ("rbm", "29"),
    "inherited signal in a stack": ("classifier", "29"),
    "method": ("rbm", "31"),
    "static method": ("rbm", "32"),
    "property": ("rbm", "33"),
    "class constant": ("rbm", "28"),
    "helper of a helper": ("rbm", "26"),
    "default argument": ("rbm", "25"),
    "closure": ("rbm", "27"),
    "global number": ("rbm", "22"),
    "global dict": ("rbm", "23"),
    "global array": ("rbm", "24"),
    "helper in another module": ("rbm", "21"),
    "distortion": ("classifier", "34"),
    "estimator subclass": ("own", "35"),
}

pytestmark = pytest.mark.filterwarnings("ignore:.*hardly learnt")


@pytest.mark.parametrize("edit", EDITS)
def test_a_checkpoint_is_resumed_until_the_code_changes(tmp_path, digits, monkeypatch, edit):
    def run(old="", new=""):
        for name, source in (("own_helpers", HELPERS), ("notebook", NOTEBOOK)):
            monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
            exec(source.replace(old, new), vars(module))
        model, epochs = getattr(module, variable), []
        fitted, _ = fit_with_checkpoints(
            model, X, y, path=tmp_path / "checkpoint.npz", observe=lambda *_: epochs.append(1)
        )
        assert_array_equal(answers(fitted, X), answers(clone(model).fit(X, y), X))
        return len(epochs)

    (variable, number), X, y = EDITS[edit], digits[0][:20], digits[1][:20]
    assert [run(), run(number, "77"), run(number, "77")] == [2, 2, 0]


def test_another_process_describes_the_same_code_alike(tmp_path):
    (tmp_path / "own_helpers.py").write_text(HELPERS)
    ending = "from csrbm.estimators.fingerprint import describe_code as d; print(d(Child), d(Own))"
    (tmp_path / "script.py").write_text(NOTEBOOK + ending)
    first, second = (
        subprocess.check_output(
            [sys.executable, tmp_path / "script.py"], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and b"shrink" in first
