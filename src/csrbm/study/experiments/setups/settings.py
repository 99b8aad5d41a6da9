"""The config's `setups` section."""

from typing import Any, Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from csrbm.study.shared.methods import PAPER_METHODS
from csrbm.study.shared.schema import Distinct, Maybe, Name, Section, Seed, Share
from csrbm.study.shared.work import Work


class Setup(Section):
    """What it leaves out is as in the config's `training`."""

    visible_init: Literal["data", "zeros"]
    momentum: Share
    centered: bool = False
    learning_rate: Maybe[PositiveFloat] = None
    batch_size: Maybe[PositiveInt] = None
    sample_visible: Maybe[bool] = None
    initial_spread: Maybe[NonNegativeFloat] = None
    standardise: bool = False  # the features, before the map's SVM

    def training(self, config: Any) -> dict[str, Any]:
        own = self.model_dump(exclude={"standardise"}, exclude_none=True)
        return config.training.model_dump(exclude={"epochs"}) | own


class Settings(Section):
    definitions: dict[Name, Setup]
    names: Distinct[Name]
    methods: Distinct[Name]
    hidden_units: Distinct[PositiveInt]
    updates: Distinct[PositiveInt]
    seeds: Maybe[Distinct[Seed]]
    svm_rows: PositiveInt
    grids: dict[Name, Distinct[NonNegativeFloat]]

    def check(self, config: Any) -> None:
        self.require("setups.names", self.names)
        config.require_methods("setups.methods", self.methods)
        config.require_methods("setups.grids", self.grids)
        if "plain" not in self.methods or not set(self.methods) - set(PAPER_METHODS[:3]):
            raise ValueError("setups.methods must hold plain, and a rule to set beside it")
        if soms := [name for name in self.methods if config.methods[name].model != "rbm"]:
            raise ValueError(f"setups.methods: {soms[0]!r} is no RBM, so it has no set-up")

    def require(self, key: str, names: list[str]) -> None:
        if unknown := [name for name in names if name not in self.definitions]:
            raise ValueError(f"{key}: {unknown[0]!r} is not among {list(self.definitions)}")

    def grid(self, config: Any, name: str) -> list[Any]:
        """A method's wide grid of lambdas, unless the config has fixed its value."""
        own = config.methods[name].grid
        return sorted((self.lambdas(config, name) or own) if len(own) > 1 else own)

    def lambdas(self, config: Any, name: str) -> list[float]:
        """None apply if an overlay has the method tune something else."""
        return self.grids.get(name, []) if config.methods[name].tune == "strength" else []

    def search(self, config: Any, name: str, units: str | int, updates: list[int]) -> Any:
        seeds = config.tuning_seeds_at(units)
        return {"values": self.grid(config, name), "updates": sorted(updates), "seeds": seeds}

    def n_tuning_fits(self, config: Any, name: str, units: str | int) -> int:
        """With room for a grid that widens."""
        return (len(self.grid(config, name)) + 2) * len(config.tuning_seeds_at(units))

    def scoring(self, config: Any, name: str) -> dict[str, Any]:
        return config.svm.linear(self.svm_rows, self.definitions[name].standardise)

    def work(self, config: Any, name: str, units: str, n_fits: int) -> Work:
        batch_size = self.definitions[name].training(config)["batch_size"]
        rows = n_fits * (max(self.updates) * batch_size + 30 * len(self.updates) * self.svm_rows)
        return Work(0, int(units), holds_features=True, rows_trained=rows)
