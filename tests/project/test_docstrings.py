"""The examples in the public docstrings run, and give what they show."""

import doctest
import inspect

import pytest

import csrbm

WITH_EXAMPLES = [name for name in csrbm.__all__ if ">>>" in getattr(csrbm, name).__doc__]


def test_every_estimator_has_an_example():
    estimators = {name for name in csrbm.__all__ if hasattr(getattr(csrbm, name), "save")}
    assert "RBM" in estimators and estimators - {"Predictor"} <= set(WITH_EXAMPLES)


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(csrbm, name).__doc__, {}, name, None, 0)
    assert not doctest.DocTestRunner().run(example).failed


@pytest.mark.parametrize("name", csrbm.__all__)
def test_every_public_method_has_a_docstring(name):
    item = getattr(csrbm, name)
    assert inspect.getdoc(item)
    for key, method in inspect.getmembers(item, inspect.isfunction):
        if not key.startswith("_") and method.__module__.startswith("csrbm."):
            assert inspect.getdoc(method), key
