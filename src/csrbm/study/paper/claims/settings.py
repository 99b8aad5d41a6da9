"""The config's `claims` section."""

from typing import Any

from pydantic import PositiveInt

from csrbm.study.shared.methods import BUILT_IN_RULE, PAPER_METHODS
from csrbm.study.shared.schema import MayBeEmpty, Name, Section


class Settings(Section):
    hidden_units: PositiveInt
    formulas: MayBeEmpty[Name]

    def check(self, config: Any) -> None:
        config.require_methods("claims.formulas", self.formulas)

    def two_sizes(self, config: Any) -> list[int]:
        """The controls and the other formulas run only at these."""
        return sorted({config.filters.hidden_units, self.hidden_units})

    def sizes(self, config: Any) -> list[int]:
        return sorted({*self.two_sizes(config), *config.sweep.hidden_units})

    def beyond_the_sweep(self, config: Any) -> list[tuple[str, int]]:
        """List each method and size that the claims or the controls need, and the sweep lacks."""
        sweep = config.sweep
        rivals = [*PAPER_METHODS, *{BUILT_IN_RULE} & set(sweep.methods)]
        pairs = [(method, units) for method in rivals for units in self.sizes(config)]
        for method in (*self.formulas, *config.controls):
            pairs += [(method, units) for units in self.two_sizes(config)]
        return [
            (method, units)
            for method, units in dict.fromkeys(pairs)
            if method not in sweep.methods or units not in sweep.hidden_units
        ]
