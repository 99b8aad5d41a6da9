"""The config's `matched` section."""

from typing import Any

from pydantic import PositiveInt

from csrbm.study.shared.schema import Distinct, Name, Section


class Settings(Section):
    setup: Name
    budgets: Distinct[PositiveInt]
    n_seeds: PositiveInt

    def check(self, config: Any) -> None:
        config.setups.require("matched.setup", [self.setup])
