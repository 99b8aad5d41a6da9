"""Steps: score features with SVMs."""

from pathlib import Path
from typing import Any

from csrbm.core.arrays import Array
from csrbm.data.dataset import Dataset, Labelled
from csrbm.estimators.storage import load
from csrbm.estimators.svc import WorkingSetSVC
from csrbm.study.shared import describe, methods, records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.store import Store


def accuracies(learn: Labelled, held_out: Labelled, svm: Spec) -> list[Row]:
    rows = []
    for kernel in svm["kernels"]:
        classifier = WorkingSetSVC(kernel, C=svm["C"], gamma=svm["gamma"]).fit(*learn)
        accuracy = float(classifier.score(*held_out))
        rows.append({"kernel": kernel, "accuracy": accuracy, "n_scored": len(held_out[1])})
    return rows


def evaluate(
    learner: Any, parts: tuple[Labelled, Labelled], image_shape: Array, svm: Spec
) -> list[Row]:
    """A row for each kernel. The SVMs learn from the first part, and are scored on the second."""
    learn, scored = [(learner.transform(X), y) for X, y in parts]
    measured = describe.activity(scored[0]) | describe.filters(learner.components_, image_shape)
    return [row | measured for row in accuracies(learn, scored, svm)]


def _scores(data: Path, model: Path, seed: int, svm: Spec) -> list[Row]:
    learner, dataset = load(model), Dataset.load(data)
    rows = evaluate(learner, dataset.for_replicate(seed), dataset.image_shape, svm)
    return [{"fold": dataset.fold_of(seed)} | row | describe.penalty(learner) for row in rows]


def score_model(data: Path, model: Path, scores: Path, key: Row, svm: Spec, store: Store) -> None:
    rows = store.once(_scores, data=data, model=model, seed=key["seed"], svm=svm)
    records.write(scores, [key | row for row in rows])


def fit_and_score(
    data: Path,
    is_tuning: bool,
    method: Spec,
    training: Spec,
    units: int,
    seed: int,
    svm: Spec,
    checkpoints: Checkpoints,
) -> list[Row]:
    """A settled method, whose model is not kept."""
    dataset = Dataset.load(data)
    (X, _), _ = parts = dataset.for_tuning() if is_tuning else dataset.for_replicate(seed)
    learner = methods.feature_learner(method, training, None, units, seed, len(X))
    return evaluate(checkpoints.fit(learner, X)[0], parts, dataset.image_shape, svm)


def score_pixels(data: Path, scores: Path, svm: Spec) -> None:
    """On the first fold alone."""
    records.write(scores, accuracies(*Dataset.load(data).for_replicate(0), svm))
