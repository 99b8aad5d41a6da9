"""The typed form of config.yaml: the shared sections, and each experiment's own."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import NonNegativeFloat, ValidationError, create_model, model_validator

from csrbm.data.sources import without_credentials
from csrbm.study.experiments import registry
from csrbm.study.runner.config_files import ConfigError
from csrbm.study.shared.schema import Distinct, Maybe, Name, Section, Seed
from csrbm.study.shared.settings import SVM, Comparison, Data, Method, Replicates, Training


class _SharedConfig(Section):
    run: Name
    reuse: Maybe[Name]
    targets: Distinct[Name]
    seeds: Maybe[Distinct[Seed]]
    replicates: Replicates
    tuning_seed: Seed
    checkpoint_seconds: NonNegativeFloat
    data: Data
    training: Training
    methods: dict[Name, Method]
    svm: SVM
    comparison: Comparison

    @model_validator(mode="after")
    def _sections_fit_together(self) -> Self:
        if self.run == "reference":
            raise ValueError("run: results/reference holds the published run; pick another name")
        if unknown := [name for name in self.targets if name not in registry.targets()]:
            raise ValueError(f"targets: {unknown[0]!r} is not among {list(registry.targets())}")
        if self.training.sample_visible is None:
            self.training.sample_visible = self.data.path is None
        for _, section in self:
            if isinstance(section, Section):
                section.check(self)
        return self

    def first_seeds(self, n_replicates: int) -> list[int]:
        """A list of `seeds` overrides every count."""
        return sorted(self.seeds or range(n_replicates))

    def seeds_at(self, units: int | str) -> list[int]:
        counts = self.replicates
        return self.first_seeds(counts.by_size.get(int(units), counts.other_sizes))

    def tuning_seeds_at(self, units: int | str) -> list[int]:
        return [self.tuning_seed + i for i in range(self.replicates.tuning.get(int(units), 1))]

    def require_methods(self, key: str, names: Iterable[str]) -> None:
        if unknown := [name for name in names if name not in self.methods]:
            raise ValueError(f"{key}: {unknown[0]!r} is not among {list(self.methods)}")

    def require_grids(self, key: str, grids: dict[str, list[float]]) -> None:
        self.require_methods(key, grids)
        for name, values in grids.items():
            if not self.methods[name].tune:
                raise ValueError(f"{key}: {name!r} has no option to tune")
            self.methods[name].check_values(values)


_OWN_SECTIONS: dict[str, Any] = registry.sections()
Config: Any = create_model("Config", __base__=_SharedConfig, **_OWN_SECTIONS)


def load_config(raw: dict[str, Any]) -> Config:
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                message = "unknown key"
            elif not isinstance(problem["input"], dict):
                message += f" (found {without_credentials(repr(problem['input']))})"
            key = ".".join(map(str, problem["loc"]))
            lines.append(f"  {key}: {message}" if key else f"  {message}")
        raise ConfigError("The config is not valid:\n" + "\n".join(lines)) from None
