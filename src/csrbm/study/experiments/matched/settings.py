"""The config's `matched` section."""

from typing import Any

from pydantic import PositiveInt

from csrbm.study.shared.published import PLAIN_BAD_FILTERS
from csrbm.study.shared.schema import Distinct, Name, Section


class Settings(Section):
    setup: Name
    budgets: Distinct[PositiveInt]
    n_seeds: PositiveInt

    def check(self, config: Any) -> None:
        config.setups.require("matched.setup", [self.setup])

    def search(self, config: Any) -> dict[str, Any]:
        seeds = [config.tuning_seed + i for i in range(self.n_seeds)]
        return {"goal": PLAIN_BAD_FILTERS, "budgets": sorted(self.budgets), "seeds": seeds}
