"""The config's `budget` section."""

from typing import Any

from pydantic import PositiveInt

from csrbm.study.shared.published import PLAIN_BAD_FILTERS
from csrbm.study.shared.schema import Distinct, Section
from csrbm.study.shared.work import Work


class Settings(Section):
    updates: Distinct[PositiveInt]
    n_seeds: PositiveInt

    def search(self, config: Any) -> dict[str, Any]:
        seeds = [config.tuning_seed + i for i in range(self.n_seeds)]
        return {"goal": PLAIN_BAD_FILTERS, "updates": sorted(self.updates), "seeds": seeds}

    def work(self, config: Any) -> Work:
        rows = self.n_seeds * max(self.updates) * config.training.batch_size
        return Work(0, config.filters.hidden_units, rows_trained=rows)
