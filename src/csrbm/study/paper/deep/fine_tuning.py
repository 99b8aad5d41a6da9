"""Step: fine-tune a deep model, and score it."""

from pathlib import Path

import numpy as np
from sklearn.frozen import FrozenEstimator

from csrbm.core.arrays import Array
from csrbm.core.training.distortion import Distortion
from csrbm.estimators.classifier import DeepClassifier
from csrbm.estimators.deep import DBM, DBN
from csrbm.estimators.storage import load
from csrbm.study.shared import describe, records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.split import load_split
from csrbm.study.shared.store import Store


def _sparseness(hidden: Array) -> Row:
    return describe.activity(hidden) | {"live_hoyer": describe.live_hoyer(hidden)}


def new_classifier(
    stack: DBM | DBN, is_pretrained: bool, recipe: Spec, seed: int
) -> DeepClassifier:
    recipe = dict(recipe)
    distortion = recipe.pop("distortion")
    return DeepClassifier(
        FrozenEstimator(stack) if is_pretrained else stack,
        pretrain=is_pretrained,
        n_iter=recipe.pop("epochs"),
        distortion=None if distortion is None else Distortion(**distortion),
        random_state=seed,
        **recipe,
    )


def _fit_and_score(
    data: Path,
    stack: Path | None,
    model: Path,
    recipe: Spec,
    architecture: Spec,
    seed: int,
    checkpoints: Checkpoints,
) -> Row:
    X, y, X_test, y_test, fold, _ = load_split(data, seed)
    start = load(stack) if stack else DBM(**architecture)
    classifier = new_classifier(start, stack is not None, recipe, seed)
    classifier, _ = checkpoints.fit(classifier, X, y)
    classifier.save(model)
    fine_tuned = _sparseness(classifier.hidden_activations(X_test))
    pretrained = dict.fromkeys(fine_tuned, float("nan"))
    if stack:
        pretrained = _sparseness(np.hstack(classifier.estimator_.transform_layers(X_test)))
    return {
        "fold": fold,
        "accuracy": float(classifier.score(X_test, y_test)),
        "n_scored": len(y_test),
        **pretrained,
        **{f"{name}_fine_tuned": value for name, value in fine_tuned.items()},
        **describe.penalty(classifier.estimator_),
    }


def fine_tune(
    data: Path,
    stack: Path | None,
    model: Path,
    scores: Path,
    columns: Row,
    recipe: Spec,
    architecture: Spec,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    """Without a `stack`, the same network starts from random weights."""
    row = store.once(
        _fit_and_score,
        outputs={"model": model},
        data=data,
        stack=stack,
        recipe=recipe,
        architecture=architecture,
        seed=columns["seed"],
        checkpoints=checkpoints,
    )
    records.write(scores, [columns | row])
