"""What the layouts of all kinds of estimator share."""

from typing import Any, ClassVar, Protocol

import numpy as np

from csrbm.estimators.files.node import Node
from csrbm.estimators.files.parts import Tree


class Writer(Protocol):
    def value(self, value: Any) -> Any: ...

    def model(self, model: Any) -> Tree: ...


class Reader(Protocol):
    def value(self, node: Node) -> Any: ...

    def model(self, node: Node) -> Any: ...


class Layout:
    """`read` sets on a new estimator what `write` took from a fitted one."""

    # The estimator's attributes that these two stand for. Any other is saved under its own name.
    attributes: ClassVar[set[str]] = {"n_features_in_", "feature_names_in_"}
    fitted_if: ClassVar[str]

    def write(self, model: Any, writer: Writer) -> Tree:
        names = getattr(model, "feature_names_in_", None)
        return {
            "n_features": model.n_features_in_,
            "feature_names": None if names is None else list(names),
        }

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        model.n_features_in_ = node["n_features"].integer(1)
        if not node["feature_names"].is_null:
            names = [item.text() for item in node["feature_names"].items(model.n_features_in_)]
            model.feature_names_in_ = np.array(names, dtype=object)


def read_history(node: Node, reader: Reader) -> list[dict[str, Any]]:
    history = reader.value(node)
    for number, record in enumerate(node.items(), start=1):
        record["epoch"].one_of([number])
    return history
