"""The config's `sweep` section."""

from typing import Any

from pydantic import PositiveInt

from csrbm.study.shared.schema import Distinct, Name, Section


class Settings(Section):
    methods: Distinct[Name]
    hidden_units: Distinct[PositiveInt]

    def check(self, config: Any) -> None:
        config.require_methods("sweep.methods", self.methods)
