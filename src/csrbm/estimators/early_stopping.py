"""Rows that an RBM holds out, and the layer that has scored best on them."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from csrbm.core.model.layer import Layer


def epochs_since_best(history: list[dict[str, Any]]) -> int:
    scores = [record["validation_score"] for record in history]
    return len(scores) - 1 - int(np.argmax(scores))


@dataclass
class EarlyStopping:
    seed: int  # picks the held-out rows
    best_layer: Layer | None = None

    def keep_if_best(self, layer: Layer, history: list[dict[str, Any]]) -> None:
        if epochs_since_best(history) == 0:
            self.best_layer = copy.deepcopy(layer)

    def has_stalled(self, history: list[dict[str, Any]], patience: int) -> bool:
        return self.best_layer is not None and epochs_since_best(history) >= patience
