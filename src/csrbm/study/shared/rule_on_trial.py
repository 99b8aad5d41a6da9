"""What the study can know of the rule on trial, which is the config's method `competitive`."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from csrbm import own_rules
from csrbm.core.training.penalties import Competitive, Penalty, Phase
from csrbm.study.shared import methods
from csrbm.study.shared.records import Spec

# The formulas that follow both of the paper's statements about the inhibition.
FAITHFUL_READINGS = ("product", "product_linear", "dissimilar")
NO_RANDOM_WINNER = 'The rule has no field "winner" whose value "random" changes its effect.'


def formulas(config: Spec) -> list[str]:
    """List the methods that are judged. The first is the rule on trial."""
    return list(dict.fromkeys(["competitive", *config["claims"]["formulas"]]))


def _penalty(method: Spec) -> Any:
    return methods.parameters(method, {}, max(method["grid"], default=None))["penalty"]


def coefficients(method: Spec) -> list[str]:
    """List the penalty's fields that hold a real number, or that tuning chooses."""
    return [
        name
        for name, value in _penalty(method).get_params().items()
        if isinstance(value, float) or name == method["tune"]
    ]


def acts_by_inhibition(penalty: Any) -> bool:
    """Say whether all its effect comes through `Competitive.inhibition`, which we can measure."""
    cls = type(penalty)
    return getattr(cls, "signal", None) is Competitive.signal and cls.gradient is Penalty.gradient


def has_random_winner(method: Spec) -> bool:
    """Try it on one batch, since a subclass can inherit the field and then ignore it."""
    if "winner" not in own_rules.options_of(own_rules.find(method["penalty"])):
        return False
    rng = np.random.default_rng(0)
    visible, weights = rng.random((100, 784)), rng.normal(0, 0.1, (784, 100))
    drive, effects = visible @ weights, []
    for penalty in (_penalty(method), replace(_penalty(method), winner="random")):
        phase = Phase(weights, drive, expit(drive), visible, np.random.default_rng(0))
        effects.append([penalty.signal(phase, {}), *penalty.gradient(phase, {})])
    return not all(map(np.array_equal, *effects))
