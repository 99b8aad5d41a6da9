"""What each kind of estimator has learnt, as the `fitted` part of its file."""

from dataclasses import asdict
from typing import Any, ClassVar

import numpy as np
from sklearn.frozen import FrozenEstimator

from csrbm.core.arrays import Array, jumped
from csrbm.core.model.layer import Layer
from csrbm.core.settings import is_built_in
from csrbm.core.training.penalties import CrossEntropy, SparseGroup
from csrbm.core.training.trainer import StoppedLayer, Trainer
from csrbm.estimators.auto import Choices
from csrbm.estimators.early_stopping import EarlyStopping
from csrbm.estimators.files import parts
from csrbm.estimators.files.classes import built_in
from csrbm.estimators.files.layout import Layout, Reader, Writer, read_history
from csrbm.estimators.files.node import Node
from csrbm.estimators.files.parts import Tree


def read_classes(node: Node, reader: Reader) -> Array:
    classes = reader.value(node)
    node.require(isinstance(classes, np.ndarray) and classes.ndim == 1, "be a list of labels")
    is_finite = classes.dtype.kind != "f" or np.isfinite(classes).all()
    is_sorted = len(classes) and np.array_equal(classes, np.unique(classes))
    node.require(is_finite and is_sorted, "hold distinct labels in order")
    return classes


class _EpochLayout(Layout):
    attributes = Layout.attributes | {"_dtype", "history_"}
    fitted_if = "history_"

    def write(self, model: Any, writer: Writer) -> Tree:
        history = writer.value(model.history_)
        return {**super().write(model, writer), "dtype": model._dtype, "history": history}

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        model._dtype = node["dtype"].one_of(["float32", "float64"])
        model.history_ = read_history(node["history"], reader)
        for record in node["history"].items():
            error = record["loss" if "loss" in record.value else "reconstruction_error"]
            if error.value != {"$float": "inf"}:  # which a SOM records for huge float32 values
                error.number(0)
            if "mean_activation" in record.value:
                record["mean_activation"].number(0, 1.001)


def _trainer_tree(trainer: Trainer, writer: Writer) -> Tree:
    return parts.trainer_tree(trainer, writer.value(trainer.penalty_memory))


def _read_trainer(node: Node, layer: Layer, model: Any, reader: Reader) -> Trainer:
    stored, n_hidden = node["penalty_memory"], len(layer.hidden_bias)
    memory = reader.value(stored)
    stored.require(isinstance(memory, dict), "be a mapping")
    # What a user's own penalty remembers is its own affair.
    if type(model.penalty) is CrossEntropy and "mean" in memory:
        stored["mean"].array(layer.weights.dtype, (n_hidden,), 0, 1.001)
    if type(model.penalty) is SparseGroup and memory.keys() & {"order", "batches"}:
        stored["order"].permutation(n_hidden)
        stored["batches"].array(np.int64, (1,), 1)
    trainer = parts.read_trainer(node, layer, memory)
    node.require(model.history_ or not trainer.cut_epoch, "have a record of its cut epoch")
    return trainer


def _read_data_mean(node: Node, model: Any, layer: Layer) -> Array:
    return parts.read_data_means(node["data_mean"], model._dtype, model.n_features_in_, layer.units)


def _read_choices(node: Node, n_layers: int) -> list[Choices]:
    if "choices" not in node:
        return [Choices()] * n_layers
    return [
        Choices(
            learning_rate=item["learning_rate"].positive(),
            batch_size=item["batch_size"].integer(1),
            n_iter=item["n_iter"].integer(1),
            sample_visible=item["sample_visible"].one_of([False, True]),
            centered=item["centered"].one_of([False, True]),
        )
        for item in node["choices"].items(n_layers)
    ]


class _GenerativeLayout(_EpochLayout):
    attributes = _EpochLayout.attributes | {"data_mean_", "_trainer", "_gibbs_rng", "_choices"}

    def write(self, model: Any, writer: Writer) -> Tree:
        tree = {**super().write(model, writer), "data_mean": model.data_mean_}
        if set(model._choices) != {Choices()}:
            tree["choices"] = [asdict(choices) for choices in model._choices]
        return tree


class _RBMLayout(_GenerativeLayout):
    attributes = _GenerativeLayout.attributes | {"_early_stopping"}

    def write(self, model: Any, writer: Writer) -> Tree:
        tree = {
            **super().write(model, writer),
            "layer": parts.layer_tree(model.layer_),
            "training": _trainer_tree(model._trainer, writer),
            "gibbs_generator": parts.generator_tree(model._gibbs_rng),
        }
        if stopping := model._early_stopping:
            best = stopping.best_layer and parts.layer_tree(stopping.best_layer)
            tree["validation"] = {"seed": stopping.seed, "best_layer": best}
        return tree

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        layer = parts.read_layer(node["layer"], model._dtype, model.n_features_in_)
        model.data_mean_ = _read_data_mean(node, model, layer)
        model._trainer = _read_trainer(node["training"], layer, model, reader)
        model._gibbs_rng = parts.read_generator(node["gibbs_generator"])
        model._choices = _read_choices(node, 1)
        if "validation" in node:
            model._early_stopping = EarlyStopping(node["validation"]["seed"].integer())
            for record in node["history"].items():
                record["validation_score"].number()
            if not (stored := node["validation"]["best_layer"]).is_null:
                best = parts.read_layer(stored, model._dtype, len(layer.weights))
                model._early_stopping.best_layer = best
                is_alike = (best.units, best.weights.shape) == (layer.units, layer.weights.shape)
                stored.require(is_alike and model.history_, "be an earlier state of the layer")


class _DBNLayout(_GenerativeLayout):
    attributes = _GenerativeLayout.attributes | {"layers_", "_rng", "_stopped"}
    later_stages: ClassVar[list[str]] = []  # as the history labels them

    def write(self, model: Any, writer: Writer) -> Tree:
        tree = {
            **super().write(model, writer),
            "generator": parts.generator_tree(model._rng),
            "layers": [parts.layer_tree(layer) for layer in model._started_layers],
            "training": None if model._trainer is None else _trainer_tree(model._trainer, writer),
            "stopped": None,
        }
        if model._gibbs_rng.bit_generator.state != jumped(model._rng).bit_generator.state:
            tree["gibbs_generator"] = parts.generator_tree(model._gibbs_rng)
        if stopped := model._stopped:
            tree["stopped"] = {
                "level": stopped.level,
                "training": _trainer_tree(stopped.trainer, writer),
                "generator": parts.generator_tree(stopped.rng),
            }
        return tree

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        layers: list[Layer] = []
        for item in node["layers"].items():
            if layers:
                item["units"].one_of(["bernoulli"])
            n_visible = len(layers[-1].hidden_bias) if layers else model.n_features_in_
            layers.append(parts.read_layer(item, model._dtype, n_visible))
        node["layers"].require(layers, "hold a layer")
        for record in node["history"].items():
            record["layer"].one_of([*range(1, len(layers) + 1), *self.later_stages])
        model.data_mean_ = _read_data_mean(node, model, layers[0])
        model._rng = parts.read_generator(node["generator"])
        model._gibbs_rng = jumped(model._rng)
        if "gibbs_generator" in node:
            model._gibbs_rng = parts.read_generator(node["gibbs_generator"])
        model._choices = _read_choices(node, len(layers))
        model.layers_, model._trainer, model._stopped = layers, None, None
        if not node["training"].is_null:
            model._trainer = _read_trainer(node["training"], layers.pop(), model, reader)
        if not (stopped := node["stopped"]).is_null:
            level = stopped["level"].integer(0, len(layers) - 1)
            trainer = _read_trainer(stopped["training"], layers[level], model, reader)
            model._stopped = StoppedLayer(
                level, trainer, parts.read_generator(stopped["generator"])
            )


class _DBMLayout(_DBNLayout):
    attributes = _DBNLayout.attributes | {"stack_", "_joint"}
    later_stages: ClassVar[list[str]] = ["joint"]

    def write(self, model: Any, writer: Writer) -> Tree:
        return {
            **super().write(model, writer),
            "stack": parts.stack_tree(model.stack_) if model._trainer is None else None,
            "joint": None if model._joint is None else parts.joint_tree(model._joint),
        }

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        model._joint = None
        if model._trainer is None:
            model.stack_ = parts.read_stack(node["stack"], model.layers_)
        if any(record["layer"] == "joint" for record in model.history_):
            model._joint = parts.read_joint(node["joint"], model.stack_)
        else:
            node["joint"].one_of([None])


class _ClassifierLayout(_EpochLayout):
    attributes = _EpochLayout.attributes | {"classes_", "estimator_", "network_", "_adam", "_rng"}

    def write(self, model: Any, writer: Writer) -> Tree:
        is_frozen = model._is_frozen and model.estimator_ is model._template
        is_unrolled = hasattr(model, "network_")
        return {
            **super().write(model, writer),
            "classes": writer.value(model.classes_),
            "generator": parts.generator_tree(model._rng),
            "pretrained": None if is_frozen else writer.model(model.estimator_),
            "network": parts.network_tree(model.network_) if is_unrolled else None,
            "adam": parts.adam_tree(model._adam) if model._adam else None,
        }

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        model.classes_ = read_classes(node["classes"], reader)
        model._rng = parts.read_generator(node["generator"])
        stored = node["pretrained"]
        is_frozen = stored.is_null and isinstance(model.estimator, FrozenEstimator)
        model.estimator_ = stack = model.estimator.estimator if is_frozen else reader.model(stored)
        stored.require(hasattr(stack, "layers_"), "be a trained DBM or DBN")
        fits = (stack.n_features_in_, stack._dtype) == (model.n_features_in_, model._dtype)
        stored.require(fits, "have the classifier's features and dtype")
        model._adam = None
        if not node["network"].is_null or any("loss" in record for record in model.history_):
            stored.require(stack._trainer is None, "have finished its pretraining")
            sizes = [*parts.layer_sizes(stack.layers_), len(model.classes_)]
            network = parts.read_network(node["network"], model._dtype, sizes, model._has_feedback)
            model.network_ = network
            if not node["adam"].is_null:
                model._adam = parts.read_adam(node["adam"], network)


class _SOMLayout(_EpochLayout):
    attributes = _EpochLayout.attributes | {"components_", "_rng"}

    def write(self, model: Any, writer: Writer) -> Tree:
        return {
            **super().write(model, writer),
            "prototypes": model.components_,
            "generator": parts.generator_tree(model._rng),
        }

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        model.components_ = node["prototypes"].array(model._dtype, (None, model.n_features_in_))
        model._rng = parts.read_generator(node["generator"])


class _SVCLayout(Layout):
    _public = frozenset({"classes_", "support_", "n_support_", "support_vectors_", "n_iter_"})
    _private = frozenset({"_kernel", "_gamma", "_centre", "_coefficients", "_intercepts"})
    attributes = Layout.attributes | _public | _private
    fitted_if = "support_"

    def write(self, model: Any, writer: Writer) -> Tree:
        return {
            **super().write(model, writer),
            "classes": writer.value(model.classes_),
            "kernel": model._kernel,
            "gamma": model._gamma,
            "centre": model._centre,
            "n_support": model.n_support_,
            "support": model.support_,
            "support_vectors": parts.rows_tree(model.support_vectors_),
            "coefficients": model._coefficients,
            "intercepts": model._intercepts[np.triu_indices(len(model.classes_), 1)],
            "n_iter": getattr(model, "n_iter_", None),
        }

    def read(self, model: Any, node: Node, reader: Reader) -> None:
        super().read(model, node, reader)
        model.classes_ = read_classes(node["classes"], reader)
        n_classes, n_features = len(model.classes_), model.n_features_in_
        node["classes"].require(n_classes > 1, "hold at least two labels")
        model._kernel = node["kernel"].one_of(["rbf", "linear"])
        model._gamma = node["gamma"].positive()
        model._centre = node["centre"].floats((n_features,))
        model.n_support_ = node["n_support"].array(np.int64, (n_classes,), 0)
        n_vectors, pairs = int(model.n_support_.sum()), np.triu_indices(n_classes, 1)
        model.support_ = node["support"].array(np.int64, (n_vectors,), 0)
        model.support_vectors_ = parts.read_rows(node["support_vectors"], n_vectors, n_features)
        model._coefficients = node["coefficients"].array(np.float64, (n_vectors, n_classes - 1))
        model._intercepts = np.zeros((n_classes, n_classes))
        model._intercepts[pairs] = node["intercepts"].array(np.float64, pairs[0].shape)
        if not node["n_iter"].is_null:
            model.n_iter_ = node["n_iter"].array(np.int64, pairs[0].shape, 0)


_LAYOUTS: dict[str, Layout] = {
    "RBM": _RBMLayout(),
    "DBN": _DBNLayout(),
    "DBM": _DBMLayout(),
    "DeepClassifier": _ClassifierLayout(),
    "SOM": _SOMLayout(),
    "WorkingSetSVC": _SVCLayout(),
}
KINDS = [*_LAYOUTS, "RBMDensity"]


def layout_of(kind: str) -> Layout:
    """An estimator from outside this folder brings its own, so that no model here depends on it."""
    return _LAYOUTS.get(kind) or vars(built_in(kind))["_layout"]


def kind_of(cls: type) -> str | None:
    """The name of the csrbm estimator that `cls` is or extends."""
    names = (base.__name__ for base in cls.__mro__ if is_built_in(base))
    return next((name for name in names if name in KINDS), None)
