"""What an `RBMDensity` has learnt, as the `fitted` part of its file."""

from typing import Any

import numpy as np

from csrbm.core.training.negative import Tempered
from csrbm.estimators.files.layout import Layout, Reader, Writer, read_history
from csrbm.estimators.files.node import Node
from csrbm.estimators.files.parts import Tree


class DensityLayout(Layout):
    attributes = Layout.attributes | {
        *("history_", "rbm_", "_variables", "_seed", "_n_rows", "_fitted_recipe"),
        *("_bracket", "_r_hat"),
    }
    fitted_if = "history_"

    def write(self, model: Any, writer: Writer) -> Tree:
        return {
            **super().write(model, writer),
            "history": writer.value(model.history_),
            "variables": writer.value(model._variables.as_plain_values()),
            "seed": model._seed,
            "n_rows": model._n_rows,
            "recipe": writer.value(model._fitted_recipe),
            "rbm": writer.model(model.rbm_),
            "log_partition": model._bracket and list(model._bracket),
            "r_hat": model._r_hat,
        }

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        model.history_ = read_history(node["history"], reader)
        node["variables"]["categories"].items(model.n_features_in_)
        model._restore_variables(reader.value(node["variables"]))
        model._seed, model._n_rows = node["seed"].integer(), node["n_rows"].integer(1)
        model._fitted_recipe = {
            name: reader.value(node["recipe"][name]) for name in model._recipe()
        }
        model.rbm_ = reader.model(node["rbm"])
        node["rbm"].require(hasattr(model.rbm_, "layer_"), "be a trained RBM")
        variables, layer = model._variables, model.rbm_.layer_
        fits = layer.units == variables.units and layer.weights.dtype == np.float32
        fits = fits and layer.units.n_values(len(layer.weights)) == variables.sizes
        node["rbm"].require(fits, "have float32 units for the variables")
        model._bracket, model._r_hat = None, node["r_hat"].number(1)
        if not node["log_partition"].is_null:
            model._bracket = tuple(item.number() for item in node["log_partition"].items(2))
            node["rbm"].require(
                Tempered in model.rbm_._trainer.negative_phases, "have tempered chains"
            )
