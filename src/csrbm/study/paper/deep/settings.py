"""The config's `deep` section."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from csrbm.core.training.distortion import Distortion
from csrbm.estimators.deep import DBN
from csrbm.study.shared import methods
from csrbm.study.shared.schema import Maybe, MayBeEmpty, Name, Section, Share
from csrbm.study.shared.work import Work, fitting


class Recipe(Section):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    optimizer: Literal["adam", "sgd"] = "adam"
    batch_size: PositiveInt = 100
    weight_decay: NonNegativeFloat = 0.0
    dropout: Share = 0.0
    input_dropout: Share = 0.0
    label_smoothing: Share = 0.0
    adversarial: NonNegativeFloat = 0.0
    distortion: Maybe[dict[str, NonNegativeFloat]] = None

    @model_validator(mode="after")
    def _distortion_is_valid(self) -> Self:
        Distortion().set_params(**self.distortion or {}).validate()
        return self


class Arm(Section):
    method: Name = "plain"
    model: Literal["dbm", "dbn", "joint_dbm", "unpretrained"] = "dbm"
    recipe: Name = "standard"
    n_seeds: PositiveInt | None = None

    @property
    def is_papers(self) -> bool:
        return self.model == "dbm" and self.method in methods.PAPER_METHODS

    def seeds(self, config: Any) -> list[int]:
        return config.first_seeds(config.replicates.deep)[: self.n_seeds]


class Joint(Section):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    chains: PositiveInt
    gibbs_steps: PositiveInt


class Settings(Section):
    hidden_layer_sizes: Annotated[list[PositiveInt], Field(min_length=1)]
    mean_field_steps: NonNegativeInt
    joint: Joint
    recipes: dict[Name, Recipe]
    arms: MayBeEmpty[Arm]

    def check(self, config: Any) -> None:
        self._require_arms(config.targets)
        config.require_methods("deep.arms", [arm.method for arm in self.arms])
        for arm in self.arms:
            if arm.recipe not in self.recipes:
                raise ValueError(f"deep.arms: the recipe {arm.recipe!r} is not in deep.recipes")
            method = config.methods[arm.method]
            if method.model != "rbm":
                raise ValueError(f"deep.arms: {arm.method!r} is no RBM, so it cannot be stacked")
            DBN().set_params(**methods.parameters(method.spec, {}, 0))

    def _require_arms(self, targets: Iterable[str]) -> None:
        if not self.arms and {"table1", "table2"} & set(targets):
            raise ValueError("deep.arms is empty, so there can be no Table 1 or Table 2")

    def check_data(self, rules: set[str], row_shape: tuple[int, ...]) -> None:
        self._require_arms(rules)  # a target on the command line is known only now
        side = math.isqrt(math.prod(row_shape))
        if "fine_tune" not in rules or row_shape in ((side, side), (side * side,)):
            return
        for arm in self.arms:
            if self.recipes[arm.recipe].distortion is not None:
                raise ValueError(
                    f"deep.recipes.{arm.recipe}.distortion needs square images, and rows have "
                    f"{' by '.join(map(str, row_shape))} values"
                )

    def architecture(self, model: str) -> dict[str, Any]:
        """Return the estimator's parameters for one kind of deep model."""
        result: dict[str, Any] = {"hidden_layer_sizes": self.hidden_layer_sizes}
        if model != "dbn":
            result["mean_field_steps"] = self.mean_field_steps
        if model == "joint_dbm":
            result["joint_iter"] = self.joint.epochs
            result["joint_learning_rate"] = self.joint.learning_rate
            result["joint_gibbs_steps"] = self.joint.gibbs_steps
            result["n_chains"] = self.joint.chains
        return result

    def repeat_arms(self, method: str, other: str) -> None:
        """Give the other method each of the paper's arms that this one has."""
        for arm in list(self.arms):
            twin = arm.model_copy(update={"method": other})
            if arm.method == method and arm.is_papers and twin not in self.arms:
                self.arms.append(twin)

    def pretraining_work(self, config: Any, model: str) -> Work:
        work = fitting(config, sum(self.hidden_layer_sizes))
        joint = 3 * self.joint.epochs if model == "joint_dbm" else 0
        return replace(work, epochs=work.epochs + joint, holds_features=True)

    def fine_tuning_work(self, name: str) -> Work:
        recipe = self.recipes[name]
        passes = 1 + 2 * bool(recipe.distortion) + 3 * bool(recipe.adversarial)
        return Work(recipe.epochs * passes, sum(self.hidden_layer_sizes), holds_features=True)

    def search(self, config: Any, model: str, method: str) -> dict[str, Any]:
        """Return the values that tuning tries, under the recipes that this model's arms use."""
        used = [arm.recipe for arm in self.arms if (arm.model, arm.method) == (model, method)]
        return {
            "values": sorted(config.methods[method].grid),
            "widen": config.widen_grids,
            "seed": config.tuning_seed,
            "recipes": {name: self.recipes[name].model_dump() for name in used or ["standard"]},
        }

    def tuning_work(self, config: Any, model: str, method: str) -> Work:
        search, work = self.search(config, model, method), self.pretraining_work(config, model)
        epochs = work.epochs + sum(self.fine_tuning_work(name).epochs for name in search["recipes"])
        n_values = len(search["values"]) + 2 * search["widen"]
        return replace(work, epochs=n_values * epochs, rows_trained=n_values * work.rows_trained)
