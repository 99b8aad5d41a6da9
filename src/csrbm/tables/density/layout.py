"""What an `RBMDensity` has learnt, as the `fitted` part of its file."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.training.negative import Tempered
from csrbm.estimators.files.layout import Layout, Reader, Writer, read_history
from csrbm.estimators.files.node import Node
from csrbm.estimators.files.parts import Tree
from csrbm.tables.density import frames
from csrbm.tables.density.bins import MAX_DECIMALS, ROUND_MULTIPLES, Bins, smallest_step
from csrbm.tables.density.variables import Variables
from csrbm.tables.relations.rules import Linear, Lookup, Relations


def _variables_tree(variables: Variables) -> Tree:
    def plain(value: Any) -> Any:
        if hasattr(value, "closed"):  # a pandas Interval
            return {"left": value.left, "right": value.right, "closed": value.closed}
        return value

    return {
        "categories": [list(map(plain, values)) for values in variables.categories],
        "dtypes": variables.dtypes,
        "labels": variables.labels,
        "numbers": [
            {"column": i, **{name: item for name, item in vars(bins).items() if name != "edges"}}
            for i, bins in variables.bins.items()
        ],
        "polars": variables.is_polars,
        "differences": variables.differences,
        "personal": variables.personal,
        "fences": [{"column": i, "ends": ends} for i, ends in variables.fences.items()],
        "powers": [{"column": i, "power": power} for i, power in variables.powers.items()],
    }


def _read_places(node: Node, n_columns: int, count: int | None = None) -> list[int]:
    return [item.integer(0, n_columns - 1) for item in node.items(count)]


def _read_floats(node: Node, reader: Reader, count: int | None = None) -> list[float]:
    return [float(reader.value(item)) for item in node.items(count)]


def _read_bins(node: Node, intervals: list[Any]) -> Bins:
    edges = np.array([interval.right for interval in intervals[:-1]], float)
    is_ordered = len(edges) and np.isfinite(edges).all() and (np.diff(edges) > 0).all()
    node.require(is_ordered, "have bins in order")
    decimals = node["decimals"].one_of([None, *range(MAX_DECIMALS + 1)])
    if "points" in node:  # release 0.3.0 stored the training values
        points = node["points"].array(np.float64, (None,))
        node.require((np.diff(points) >= 0).all(), "have points in order")
        return Bins.summarising(points, edges, decimals, smallest_step(points, decimals))
    lengths = dict.fromkeys(["counts", "means", "deviations"], len(intervals))
    lengths |= {"limits": 2, "tail_scales": 2, "roundness": len(ROUND_MULTIPLES)}
    arrays = {name: node[name].array(np.float64, (length,)) for name, length in lengths.items()}
    bins = Bins(edges, decimals, node["step"].number(), **arrays)
    is_positive = min(bins.step, bins.counts.sum(), *bins.tail_scales) > 0
    node.require(is_positive and bins.counts.min() >= 0, "have a positive step, counts and scales")
    return bins


def _read_variables(node: Node, n_columns: int, reader: Reader) -> Variables:
    pairs = node["differences"].items() if "differences" in node else []
    differences = [_read_places(pair, n_columns, 2) for pair in pairs]
    n_variables = n_columns + len(differences)
    categories = [
        [pd.Interval(**value) if isinstance(value, dict) else value for value in reader.value(item)]
        for item in node["categories"].items(n_variables)
    ]
    dtypes = [item.text() for item in node["dtypes"].items(n_variables)]
    for name in set(dtypes) - {frames.ORDERED, frames.DATE}:
        pd.api.types.pandas_dtype(name)  # raises if there is none such
    labels = (
        None if node["labels"].is_null else list(map(reader.value, node["labels"].items(n_columns)))
    )
    numbers = {}
    for item in node["numbers"].items() if "numbers" in node else []:
        i = item["column"].integer(0, n_variables - 1)
        numbers[i] = _read_bins(item, categories[i])
    is_polars = "polars" in node and node["polars"].one_of([False, True])
    node.require(numbers.keys() >= set(range(n_columns, n_variables)), "have bins for differences")
    variables = Variables(categories, dtypes, labels, numbers, is_polars, differences)
    if "personal" in node:  # files of 0.4.0 and before lack it
        variables.personal = _read_places(node["personal"], n_columns)
        for item in node["fences"].items():
            column = item["column"].one_of(variables.quantities)
            variables.fences[column] = _read_floats(item["ends"], reader, 2)
        for item in node["powers"].items():
            variables.powers[item["column"].one_of(numbers)] = item["power"].positive()
    return variables


def _read_relations(node: Node, n_variables: int, reader: Reader) -> Relations:
    columns = _read_places(node["columns"], n_variables)
    allowed = [None, *range(MAX_DECIMALS + 1)]
    relations = Relations(
        columns=columns,
        decimals=[item.one_of(allowed) for item in node["decimals"].items(len(columns))],
        limits=[_read_floats(item, reader, 2) for item in node["limits"].items(len(columns))],
    )
    for item in node["linear"].items():
        terms = _read_places(item["columns"], n_variables)
        signs = [sign.one_of([-1, 1]) for sign in item["signs"].items(len(terms))]
        low, high = (float(reader.value(item[end])) for end in ("low", "high"))
        relations.linear.append(Linear(terms, signs, low, high))
    for item in node["lookups"].items():
        key, column = (item[name].integer(0, n_variables - 1) for name in ("key", "column"))
        keys = _read_floats(item["keys"], reader)
        values = _read_floats(item["values"], reader, len(keys))
        catch_all = float(reader.value(item["catch_all"]))
        relations.lookups.append(Lookup(key, column, keys, values, catch_all))
    return relations


class DensityLayout(Layout):
    attributes = Layout.attributes | {
        *("history_", "rbm_", "_variables", "_seed", "_n_rows", "_fitted_recipe"),
        *("_bracket", "_r_hat", "_relations"),
    }
    fitted_if = "history_"

    def write(self, model: Any, writer: Writer) -> Tree:
        return {
            **super().write(model, writer),
            "history": writer.value(model.history_),
            "variables": writer.value(_variables_tree(model._variables)),
            "relations": writer.value(asdict(model._relations)),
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
        model._variables = _read_variables(node["variables"], model.n_features_in_, reader)
        model._relations = Relations()
        if "relations" in node:
            n_variables = len(model._variables.sizes)
            model._relations = _read_relations(node["relations"], n_variables, reader)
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
