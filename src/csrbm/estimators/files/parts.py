"""The core's objects as trees, and back. A layer's fields may change, and these names may not."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from csrbm.core.arrays import Array, Matrix
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.model.stack import Stack
from csrbm.core.model.units import UNITS, Discrete, Units
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.joint import JointTrainer
from csrbm.core.training.negative import Persistent, Tempered
from csrbm.core.training.network import Network
from csrbm.core.training.optimisers import Adam, Momentum, Offsets, Optimiser
from csrbm.core.training.trainer import Epoch, Trainer
from csrbm.estimators.files.node import Node, Shape

Tree = dict[str, Any]
STEPS = ("weight_step", "visible_bias_step", "hidden_bias_step")


def generator_tree(rng: np.random.Generator) -> Tree:
    state: Any = rng.bit_generator.state
    if state["bit_generator"] != "PCG64":
        raise TypeError(f"A {state['bit_generator']} generator cannot go into a model file")
    return {**state["state"], "has_uint32": state["has_uint32"], "uinteger": state["uinteger"]}


def read_generator(node: Node) -> np.random.Generator:
    state = {name: node[name].integer(0, 2**128 - 1) for name in ("state", "inc")}
    node["inc"].require(state["inc"] % 2, "be odd")
    rng = np.random.Generator(np.random.PCG64())
    rng.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": state,
        "has_uint32": node["has_uint32"].integer(0, 1),
        "uinteger": node["uinteger"].integer(0, 2**32 - 1),
    }
    return rng


def random_state_tree(legacy: np.random.RandomState) -> Tree:
    _, key, position, has_gauss, gauss = legacy.get_state()
    return {"key": key, "pos": position, "has_gauss": has_gauss, "gauss": gauss}


def read_random_state(node: Node) -> np.random.RandomState:
    key, position = node["key"].array(np.uint32, (624,)), node["pos"].integer(0, 624)
    legacy = np.random.RandomState()
    legacy.set_state(
        ("MT19937", key, position, node["has_gauss"].integer(0, 1), node["gauss"].number())
    )
    return legacy


def read_data_means(node: Node, dtype: str, n_units: int, units: Units) -> Array:
    means = node.array(dtype, (n_units,))
    node.require(node.value.dtype == dtype, f"hold {dtype}")
    try:
        # Long sums in float32 can overshoot the data's own range a little.
        units.check_range(means.min() + 1e-3, means.max() - 1e-3)
    except ValueError:
        node.require(False, f"lie in the range of {units.name} units")
    return means


def rows_tree(rows: Matrix) -> Array | Tree:
    if isinstance(rows, np.ndarray):
        return rows
    starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
    return {"starts": starts, "columns": columns, "values": rows.data}


def read_rows(node: Node, n_rows: int, n_columns: int) -> Matrix:
    if not isinstance(node.value, dict):
        return node.floats((n_rows, n_columns))
    columns = node["columns"].array(np.int64, (None,), 0, n_columns - 1)
    starts = node["starts"].array(np.int64, (n_rows + 1,), 0, len(columns))
    rises = starts[0] == 0 and starts[-1] == len(columns) and (np.diff(starts) >= 0).all()
    node["starts"].require(rises, "rise from 0 to the number of values")
    values = node["values"].floats(columns.shape)
    return sparse.csr_matrix((values, columns, starts), (n_rows, n_columns))


def layer_tree(layer: Layer) -> Tree:
    return {
        "units": layer.units.name,
        **({"sizes": list(layer.units.sizes)} if isinstance(layer.units, Categorical) else {}),
        "weights": layer.weights,
        "visible_bias": layer.visible_bias,
        "hidden_bias": layer.hidden_bias,
        "up_gain": float(layer.up_gain),
        "down_gain": float(layer.down_gain),
    }


def _read_units(node: Node, n_visible: int) -> Units:
    if "sizes" not in node:
        return UNITS[node["units"].one_of(UNITS)]
    node["units"].one_of([Categorical.name])
    sizes = tuple(item.integer(1) for item in node["sizes"].items())
    node["sizes"].require(sum(sizes) == n_visible, f"add up to {n_visible}")
    return Categorical(sizes)


def read_layer(node: Node, dtype: str, n_visible: int) -> Layer:
    weights = node["weights"].array(dtype, (n_visible, None))
    return Layer(
        weights,
        node["visible_bias"].array(dtype, (n_visible,)),
        node["hidden_bias"].array(dtype, weights.shape[1:]),
        _read_units(node, n_visible),
        node["up_gain"].positive(),
        node["down_gain"].positive(),
    )


def trainer_tree(trainer: Trainer, penalty_memory: Any) -> Tree:
    """Without its layer. `penalty_memory` is the trainer's, already encoded."""
    persistent, tempered = map(trainer.negative_phases.get, (Persistent, Tempered))
    return {
        "generator": generator_tree(trainer.rng),
        "n_updates": trainer.n_updates,
        **_optimiser_tree(trainer.optimiser),
        "visible_offset": trainer.offsets.visible,
        "hidden_offset": trainer.offsets.hidden,
        "chains": persistent and persistent.hidden,
        "penalty_memory": penalty_memory,
        "cut_epoch": trainer.cut_epoch and _epoch_tree(trainer.cut_epoch),
        **({"ladder": _ladder_tree(tempered.ladder)} if tempered else {}),
    }


def read_trainer(node: Node, layer: Layer, penalty_memory: dict[str, Any]) -> Trainer:
    dtype, (n_visible, n_hidden) = layer.weights.dtype.name, layer.weights.shape
    offsets = Offsets(
        read_data_means(node["visible_offset"], dtype, n_visible, layer.units),
        read_data_means(node["hidden_offset"], dtype, n_hidden, UNITS["bernoulli"]),
    )
    negative_phases: dict[type, Any] = {}
    if not node["chains"].is_null:
        negative_phases[Persistent] = Persistent(node["chains"].bits(dtype, (None, n_hidden)))
    if "ladder" in node:
        negative_phases[Tempered] = Tempered(_read_ladder(node["ladder"], layer))
    return Trainer(
        layer,
        read_generator(node["generator"]),
        _read_optimiser(node, layer),
        offsets,
        negative_phases,
        penalty_memory,
        node["n_updates"].integer(),
        None if node["cut_epoch"].is_null else _read_epoch(node["cut_epoch"]),
    )


def _optimiser_tree(optimiser: Optimiser) -> Tree:
    if isinstance(optimiser, Adam):
        return {**dict(zip(STEPS, optimiser.means, strict=True)), "squares": optimiser.squares}
    assert isinstance(optimiser, Momentum)
    return dict(zip(STEPS, optimiser.steps, strict=True))


def _read_optimiser(node: Node, layer: Layer) -> Optimiser:
    dtype, shapes = layer.weights.dtype, [parameter.shape for parameter in layer.parameters]
    steps = [node[name].array(dtype, shape) for name, shape in zip(STEPS, shapes, strict=True)]
    if "squares" not in node:
        return Momentum(steps)
    return Adam(steps, node["squares"].arrays(dtype, shapes, 0), node["n_updates"].integer())


def _ladder_tree(ladder: Ladder) -> Tree:
    return {
        "visible": ladder.visible,
        "betas": ladder.betas,
        "base_bias": ladder.base_bias,
        "refusals": ladder.refusals,
        "n_steps": ladder.n_steps,
    }


def _read_ladder(node: Node, layer: Layer) -> Ladder:
    dtype, n_visible = layer.weights.dtype, len(layer.visible_bias)
    betas = node["betas"].array(np.float64, (None,), 0, 1)
    falls = betas[0] == 1 and betas[-1] == 0 and (np.diff(betas) <= 0).all()
    node["betas"].require(falls, "fall from 1 to 0")
    read_states = (
        node["visible"].bits if isinstance(layer.units, Discrete) else node["visible"].array
    )
    return Ladder(
        read_states(dtype, (len(betas), None, n_visible)),
        betas,
        node["base_bias"].array(dtype, (n_visible,)),
        node["refusals"].array(np.float64, (len(betas) - 1,), 0),
        node["n_steps"].integer(),
    )


def _epoch_tree(epoch: Epoch) -> Tree:
    is_permutation = np.array_equal(np.sort(epoch.order), np.arange(len(epoch.order)))
    return {
        "order" if is_permutation else "drawn_rows": epoch.order,
        "n_rows_done": epoch.n_rows_done,
        "squared_error": epoch.squared_error,
        "activation": epoch.activation,
    }


def _read_epoch(node: Node) -> Epoch:
    if "drawn_rows" in node:
        order = node["drawn_rows"].array(np.int64, (None,), 0)
    else:
        order = node["order"].permutation(None)
    n_rows_done = node["n_rows_done"].integer(1, len(order) - 1)
    return Epoch(order, n_rows_done, node["squared_error"].number(0), node["activation"].number(0))


def layer_sizes(layers: list[Layer]) -> list[int]:
    """From the visible layer up."""
    return [len(layers[0].visible_bias), *(len(layer.hidden_bias) for layer in layers)]


def stack_tree(stack: Stack) -> Tree:
    return {"units": stack.units.name, "weights": stack.weights, "biases": stack.biases}


def read_stack(node: Node, layers: list[Layer]) -> Stack:
    dtype, sizes, units = layers[0].weights.dtype, layer_sizes(layers), layers[0].units
    node["units"].one_of([units.name])
    weights = node["weights"].arrays(dtype, list(pairwise(sizes)))
    return Stack(weights, node["biases"].arrays(dtype, [(size,) for size in sizes]), units)


def joint_tree(joint: JointTrainer) -> Tree:
    return {
        "generator": generator_tree(joint.rng),
        "chains": joint.chains,
        "weight_steps": joint.weight_steps,
        "bias_steps": joint.bias_steps,
    }


def read_joint(node: Node, stack: Stack) -> JointTrainer:
    dtype, (first, *others) = stack.weights[0].dtype, node["chains"].items(len(stack.biases))
    read_visible = first.bits if stack.units.is_binary else first.array
    chains = [read_visible(dtype, (None, len(stack.biases[0])))]
    for item, bias in zip(others, stack.biases[1:], strict=True):
        chains.append(item.bits(dtype, (len(chains[0]), len(bias))))
    return JointTrainer(
        read_generator(node["generator"]),
        chains,
        node["weight_steps"].arrays(dtype, [weights.shape for weights in stack.weights]),
        node["bias_steps"].arrays(dtype, [bias.shape for bias in stack.biases]),
    )


def network_tree(network: Network) -> Tree:
    return {
        "input_weights": network.input_weights,
        "weights": network.weights,
        "biases": network.biases,
    }


def read_network(node: Node, dtype: str, sizes: list[int], has_feedback: bool) -> Network:
    """`sizes` runs from the features to the classes."""
    first, *others = pairwise(sizes)
    feedback: list[Shape] = [(sizes[2], sizes[1])] if has_feedback else []
    return Network(
        node["input_weights"].arrays(dtype, [first, *feedback]),
        node["weights"].arrays(dtype, others),
        node["biases"].arrays(dtype, [(size,) for size in sizes[1:]]),
    )


def adam_tree(adam: Adam) -> Tree:
    return {"n_steps": adam.n_steps, "means": adam.means, "squares": adam.squares}


def read_adam(node: Node, network: Network) -> Adam:
    dtype, shapes = network.biases[0].dtype, [array.shape for array in network.parameters]
    means, squares = node["means"].arrays(dtype, shapes), node["squares"].arrays(dtype, shapes, 0)
    return Adam(means, squares, node["n_steps"].integer())
