"""Model files that name a user's own penalty or estimator."""

import sys
from types import ModuleType

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_altered_files import STORED, pack, replaced, resealed, unpack

import csrbm
from csrbm.core.settings import Settings

PENALTY = """
from dataclasses import dataclass
import csrbm

@dataclass
class {name}(csrbm.Penalty):
    strength: float = 0.5
    target: float = 0.1
    decay: float = 0.9

    def signal(self, phase, memory):
        memory["odd/key"], memory["mean"] = phase.hidden[:2], phase.hidden[0, :1]
        return -self.strength * phase.hidden
"""
SUBCLASS = """
import csrbm

class {name}(csrbm.RBM):
    def __init__(self, n_components=4, *, scale=2.0, random_state=0):
        super().__init__(n_components, momentum=0.5, n_iter=1, random_state=random_state)
        self.scale = scale

    def fit(self, X, y=None):
        self.peak_ = X.max(axis=0)
        return super().fit(X)

    def transform(self, X):
        return self.scale * super().transform(X * self.peak_)
"""


@pytest.fixture
def define(monkeypatch):
    """Run source as a module of its own, and forget it after the test."""
    monkeypatch.setattr(Settings, "registry", dict(Settings.registry))
    classes = []

    def define(source, name, module="own_module"):
        monkeypatch.setitem(sys.modules, module, ModuleType(module))
        exec(source.format(name=name), vars(sys.modules[module]))
        classes.append(getattr(sys.modules[module], name))
        return classes[-1]

    yield define
    for cls in classes:  # which can outlive their module
        cls.__name__ = "Forgotten"


@pytest.fixture
def X(digits):
    return digits[0][:30]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.mark.parametrize("name", ["CrossEntropy", "Distortion", "RBM", "Layer", "FrozenEstimator"])
def test_a_penalty_named_like_a_built_in_class_is_kept_apart_from_it(define, X, path, name):
    for kind in (csrbm.CrossEntropy, define(PENALTY, name)):
        rbm = csrbm.RBM(4, penalty=kind(), n_iter=1).fit(X)
        rbm.save(path)
        loaded = csrbm.load(path)
        assert type(loaded) is csrbm.RBM and type(loaded.penalty) is kind
        assert_array_equal(loaded.partial_fit(X).components_, rbm.partial_fit(X).components_)


def test_a_config_still_gets_the_built_in_penalty(define):
    built_in = csrbm.Competitive
    define(PENALTY, "Competitive")
    assert Settings.registry["Competitive"] is built_in


def test_a_format_1_name_that_fits_two_classes_warns_and_can_be_settled(define):
    built_in, stored = csrbm.CrossEntropy, STORED / "checkpoints-0.1.0" / "rbm.npz"
    own = define(PENALTY, "CrossEntropy")
    with pytest.warns(UserWarning, match="own_module, and csrbm's is used"):
        assert type(csrbm.load(stored)["model"].penalty) is built_in
    assert type(csrbm.load(stored, classes=[own])["model"].penalty) is own


def test_two_penalties_of_one_name_are_told_apart_by_their_modules(define, X, path):
    first = define(PENALTY, "Mine", "first_module")
    csrbm.RBM(4, penalty=first(), n_iter=1).fit(X).save(path)
    define(PENALTY, "Mine", "second_module")
    assert type(csrbm.load(path).penalty) is first
    again = define(PENALTY, "Mine", "first_module")  # as when a notebook's cell runs again
    assert type(csrbm.load(path).penalty) is again


def test_a_class_from_a_script_is_found_in_the_module_that_it_moved_to(define, X, path):
    kind = define(PENALTY, "Mine")
    csrbm.RBM(4, penalty=kind(), n_iter=1).fit(X).save(path)
    header, arrays = unpack(path)
    header = replaced(header, ("parameters", "penalty", "$settings", "module"), "__main__")
    assert type(csrbm.load(pack(path, resealed(header, arrays), arrays)).penalty) is kind


@pytest.mark.parametrize("name", ["Scaled", "RBM"])
def test_a_subclass_comes_back_with_its_own_parameters_and_attributes(define, X, path, name):
    model = define(SUBCLASS, name)(scale=3.0).fit(X)
    model.save(path)
    loaded = csrbm.load(path)
    assert type(loaded) is type(model) and loaded.get_params() == model.get_params()
    assert_array_equal(loaded.partial_fit(X).transform(X), model.partial_fit(X).transform(X))


def test_a_subclass_that_release_0_1_saved_opens(define, X, path):
    kind = define("import csrbm\nclass {name}(csrbm.RBM): pass", "Plain")
    header, arrays = unpack(STORED / "v1" / "rbm.npz")
    loaded = csrbm.load(pack(path, replaced(header, ("content", "class"), "Plain"), arrays))
    assert type(loaded) is kind
    assert_array_equal(loaded.transform(X), csrbm.load(STORED / "v1" / "rbm.npz").transform(X))


def test_a_module_that_a_file_names_is_never_imported(define, X, path, monkeypatch):
    path.with_name("not_imported.py").write_text(SUBCLASS.format(name="Scaled"))
    monkeypatch.syspath_prepend(path.parent)
    kind = define(SUBCLASS, "Scaled")
    kind().fit(X).save(path)
    header, arrays = unpack(path)
    pack(path, resealed({**header, "module": "not_imported"}, arrays), arrays)
    with pytest.raises(ValueError, match=r"Scaled of the module not_imported.*import it first"):
        csrbm.load(path)
    assert "not_imported" not in sys.modules
    assert type(csrbm.load(path, classes=[kind])) is kind


@pytest.mark.parametrize(("name", "module"), [("Path", "pathlib"), ("DBM", None), ("load", None)])
def test_a_file_can_name_only_a_subclass_of_its_kind(path, name, module):
    header, arrays = unpack(STORED / "v2" / "rbm.npz")
    pack(path, resealed({**header, "class": name, "module": module}, arrays), arrays)
    with pytest.raises(ValueError, match=f"needs the class {name}"):
        csrbm.load(path)


def test_attributes_that_a_user_adds_are_kept_or_refused_at_once(X, path):
    rbm = csrbm.RBM(4, n_iter=1, random_state=np.random.RandomState(0)).fit(X)
    rbm.notes = {1: (np.inf, None), "$array": ["x"], "rows": X[:2, ::2].tolist()}
    rbm.history_[0]["validation"] = 0.5
    rbm.set_output(transform="pandas").save(path)
    loaded = csrbm.load(path)
    assert (loaded.notes, loaded.history_) == (rbm.notes, rbm.history_)
    assert loaded.transform(X).equals(rbm.transform(X))
    assert loaded.random_state.rand() == rbm.random_state.rand()
    rbm.notes = path
    with pytest.raises(TypeError, match="cannot go into a model file"):
        rbm.save(path)
