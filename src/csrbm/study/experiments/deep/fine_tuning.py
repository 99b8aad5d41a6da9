"""Step: fine-tune a deep model, and score it."""

from pathlib import Path

import numpy as np
from sklearn.frozen import FrozenEstimator

from csrbm.core.arrays import Array
from csrbm.core.training.distortion import Distortion
from csrbm.data.dataset import Dataset
from csrbm.estimators.classifier import DeepClassifier
from csrbm.estimators.deep import DBM
from csrbm.estimators.storage import load
from csrbm.study.shared import describe, records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec


def _sparseness(hidden: Array) -> Row:
    return describe.activity(hidden) | {"live_hoyer": describe.live_hoyer(hidden)}


def fine_tune(
    data: Path,
    stack: Path | None,
    model: Path,
    scores: Path,
    key: Row,
    recipe: Spec,
    architecture: Spec,
    checkpoints: Checkpoints,
) -> None:
    """Without a `stack`, the same network starts from random weights."""
    (X, y), (X_test, y_test) = Dataset.load(data).parts("test")
    distortion = recipe.pop("distortion")
    classifier = DeepClassifier(
        FrozenEstimator(load(stack)) if stack else DBM(**architecture),
        pretrain=stack is not None,
        n_iter=recipe.pop("epochs"),
        distortion=None if distortion is None else Distortion(**distortion),
        random_state=key["seed"],
        **recipe,
    )
    with checkpoints:
        classifier, _ = checkpoints.fit(classifier, X, y)
        tuned = _sparseness(classifier.hidden_activations(X_test))
        pretrained = dict.fromkeys(tuned, float("nan"))
        if stack:
            pretrained = _sparseness(np.hstack(classifier.estimator_.transform_layers(X_test)))
        row = key | {"accuracy": float(classifier.score(X_test, y_test)), "n_scored": len(y_test)}
        row |= pretrained | {f"{name}_fine_tuned": value for name, value in tuned.items()}
        classifier.save(model)
        records.write(scores, [row | describe.reading(classifier.estimator_)])
