"""Models that earlier releases stored, and ways to compare two models."""

from pathlib import Path

from csrbm.estimators import storage

STORED = Path(__file__).parent / "models"


def answers(model, X):
    for name in ("transform", "predict_proba", "decision_function"):
        if hasattr(model, name):
            return getattr(model, name)(X)


def assert_identical(first, second):
    arrays = {}, {}
    assert storage.encode(first, arrays[0]) == storage.encode(second, arrays[1])
    for name, array in arrays[0].items():
        assert array.tobytes() == arrays[1][name].tobytes()
