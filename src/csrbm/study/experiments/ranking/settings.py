"""The config's `ranking` section."""

from typing import Any

from pydantic import PositiveInt

from csrbm.comparison.candidates import BUILT_IN, YARDSTICKS
from csrbm.study.shared.schema import Distinct, Maybe, Name, Section, Seed


class Settings(Section):
    methods: Distinct[Name]
    hidden_units: Maybe[PositiveInt]
    updates: Maybe[PositiveInt]
    seed: Seed
    with_own_data: bool

    def check(self, config: Any) -> None:
        config.require_methods("ranking.methods", set(self.methods) - {*BUILT_IN, *YARDSTICKS})
        if config.data.path and self.with_own_data and "ranking" not in config.targets:
            config.targets = ["ranking", *config.targets]

    def candidates(self, config: Any) -> list[str]:
        """The yardsticks always take part, and so does a user's own penalty."""
        own = [name for name, method in config.methods.items() if method.is_users_own]
        return list(dict.fromkeys([*YARDSTICKS, *self.methods, *own]))

    def method(self, config: Any, name: str) -> dict[str, Any] | None:
        """None for one that the race defines itself."""
        method = config.methods.get(name)
        if name in (*BUILT_IN, *YARDSTICKS) and not (method and method.is_users_own):
            return None
        return method.spec | {"grid": method.grid}
