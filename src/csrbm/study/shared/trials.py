"""The two trials. Each trains the same methods, under its own set-up and into its own files."""

from dataclasses import dataclass, replace
from typing import Any

from csrbm.study.shared.work import Work

# What each trial's paths and targets begin with.
MATCHED, TUNED = "matched_", ""
PREFIXES = {"matched": MATCHED, "tuned": TUNED}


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

    def search(self, method: str, units: str | int) -> dict[str, Any]:
        """The values that tuning tries, on which seeds, and whether it may go past the largest."""
        config = self.config
        own = sorted(config.methods[method].grid)
        values = config.setups.grid(config, method) if self.is_matched else own
        return {"values": values, "seeds": config.tuning_seeds_at(units), "widen": self.is_matched}

    def fitting(self, units: str | int, n_fits: int = 1) -> Work:
        training = self.training
        passes = n_fits * training["gibbs_steps"]
        if self.is_matched:
            rows = max(self.config.matched.budgets) * training["batch_size"]
            return Work(0, int(units), rows_trained=passes * rows)
        return Work(passes * training["epochs"], int(units))

    def fitting_and_scoring(self, units: str | int, n_fits: int) -> Work:
        n_svms = n_fits * len(self.config.svm.kernels)
        return replace(self.fitting(units, n_fits), n_svms=n_svms, holds_features=True)

    def tuning(self, method: str, units: str | int) -> Work:
        search = self.search(method, units)
        return self.fitting_and_scoring(units, len(search["values"]) * len(search["seeds"]))
