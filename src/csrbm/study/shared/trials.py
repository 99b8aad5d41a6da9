"""The two trials. Each trains the same methods, under its own set-up and into its own files."""

from dataclasses import dataclass, replace
from typing import Any

from csrbm.study.shared.work import Work

# What the paths and targets of the `matched` trial begin with. The `tuned` trial's have no prefix.
MATCHED = "matched_"
PREFIXES = {"matched": MATCHED, "tuned": ""}


@dataclass
class Trial:
    config: Any
    is_matched: bool

    @property
    def training(self) -> dict[str, Any]:
        """The matched trial's has no `epochs`: its budget comes from a rule."""
        config = self.config
        if self.is_matched:
            return config.setups.definitions[config.matched.setup].training(config)
        return config.training.model_dump()

    def search(self, method: str) -> dict[str, Any]:
        """The values that tuning tries, and whether it may go past the largest."""
        if self.is_matched:
            return {"values": self.config.setups.grid(self.config, method), "widen": True}
        return {"values": sorted(self.config.methods[method].grid), "widen": False}

    def frontier(self, method: str) -> list[float]:
        """Without momentum, a baseline needs larger values to cover the same range."""
        wide = self.config.setups.lambdas(self.config, method) if self.is_matched else []
        return sorted([*filter(None, wide)] or self.config.comparison.frontier.values[method])

    def fitting(self, units: str | int, n_fits: int = 1) -> Work:
        training = self.training
        passes = n_fits * training["gibbs_steps"]
        if self.is_matched:
            rows = max(self.config.matched.budgets) * training["batch_size"]
            return Work(0, int(units), rows_trained=passes * rows)
        return Work(passes * training["epochs"], int(units))

    def fitting_and_scoring(self, units: str | int, values: list[Any]) -> Work:
        n_svms = len(values) * len(self.config.svm.kernels)
        return replace(self.fitting(units, len(values)), n_svms=n_svms, holds_features=True)
