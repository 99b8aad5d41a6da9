"""Models to store, those that earlier releases stored, and ways to compare two models."""

from pathlib import Path

from csrbm import DBM, DBN, RBM, SOM, CrossEntropy, DeepClassifier, Distortion, SparseGroup
from csrbm.estimators import storage

STORED = Path(__file__).parent / "models"
SHORT = {"n_iter": 3, "random_state": 0}
TRAINED_IN_EPOCHS = [
    RBM(8, penalty=CrossEntropy(), persistent=True, centered=True, dropout=0.2, **SHORT),
    RBM(8, penalty=SparseGroup(group_size=2, grouping="similarity", regroup_every=4), **SHORT),
    DBN((8, 4), **SHORT),
    DBM((8, 4), penalty=CrossEntropy(), joint_iter=2, **SHORT),
    DeepClassifier(DBM((8, 4), n_iter=2, joint_iter=1), distortion=Distortion(), **SHORT),
    DeepClassifier(DBM((8, 4)), pretrain=False, **SHORT),
    SOM(4, **SHORT),
    RBM(8, max_updates=7, visible_init="zeros", **SHORT),
    DBM((8, 4), max_updates=4, joint_iter=1, **SHORT),
]


def answers(model, X):
    for name in ("transform", "predict_proba", "decision_function"):
        if hasattr(model, name):
            return getattr(model, name)(X)


def assert_identical(first, second):
    arrays = {}, {}
    assert storage.encode(first, arrays[0]) == storage.encode(second, arrays[1])
    for name, array in arrays[0].items():
        assert array.tobytes() == arrays[1][name].tobytes()
