"""Steps: score features with SVMs."""

from pathlib import Path
from typing import Any

from csrbm.data.dataset import Labelled
from csrbm.estimators.storage import load
from csrbm.estimators.svc import WorkingSetSVC
from csrbm.study.shared import describe, methods, records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.split import Split, load_split
from csrbm.study.shared.store import Store


def accuracies(learn: Labelled, held_out: Labelled, svm: Spec) -> list[Row]:
    """Return a row for each kernel."""
    rows = []
    for kernel in svm["kernels"]:
        classifier = WorkingSetSVC(kernel, C=svm["C"], gamma=svm["gamma"]).fit(*learn)
        accuracy = float(classifier.score(*held_out))
        rows.append({"kernel": kernel, "accuracy": accuracy, "n_scored": len(held_out[1])})
        if kernel == "rbf" and svm.get("also_gamma_scale"):
            classifier.set_params(gamma="scale").fit(*learn)
            rows[-1][records.GAMMA_SCALE] = float(classifier.score(*held_out))
    return rows


def measure(model: Any, split: Split, svm: Spec | None) -> list[Row]:
    """Measure a model's filters, and its features on the held-out rows. Each SVM gets a row.

    `svm["rows"]` limits the rows that they learn from.
    """
    features = model.transform(split.X_held_out)
    measured = describe.activity(features) | describe.filters(model.components_, split.image_shape)
    scores: list[Row] = [{}]
    if svm:
        first = slice(svm.get("rows"))
        learn = model.transform(split.X[first]), split.y[first]
        scores = accuracies(learn, (features, split.y_held_out), svm)
    return [{"fold": split.fold} | row | measured | describe.penalty(model) for row in scores]


def fit_and_measure(
    data: Path,
    is_tuning: bool,
    method: Spec,
    training: Spec,
    units: int,
    seed: int,
    svm: Spec | None,
    checkpoints: Checkpoints | None = None,
    updates: list[int] | None = None,
) -> list[Row]:
    """Train a model that is not kept, and measure it at the end or at each of `updates`."""
    split = load_split(data, seed, is_tuning)
    model = methods.feature_learner(method, training, None, units, seed, len(split.X))
    if updates:
        pauses = methods.pauses(model, split.X, updates)
        return [{"updates": stop} | row for stop in pauses for row in measure(model, split, svm)]
    model = checkpoints.fit(model, split.X)[0] if checkpoints else model.fit(split.X)
    return measure(model, split, svm)


def _measure_saved(data: Path, model: Path, seed: int, svm: Spec) -> list[Row]:
    return measure(load(model), load_split(data, seed), svm)


def score_model(
    data: Path, model: Path, scores: Path, columns: Row, svm: Spec, store: Store
) -> None:
    rows = store.once(_measure_saved, data=data, model=model, seed=columns["seed"], svm=svm)
    records.write(scores, [columns | row for row in rows])


def score_pixels(data: Path, scores: Path, svm: Spec) -> None:
    """Score the raw input on the first fold alone."""
    split = load_split(data, seed=0)
    held_out = split.X_held_out, split.y_held_out
    records.write(scores, accuracies((split.X, split.y), held_out, svm))
