"""The typed form of config.yaml: the shared sections, and each experiment's own."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self

from pydantic import NonNegativeFloat, ValidationError, create_model, model_validator

from csrbm import own_rules
from csrbm.core.training.penalties import READINGS
from csrbm.data.sources import without_credentials
from csrbm.study.experiments import registry
from csrbm.study.runner.config_files import ConfigError
from csrbm.study.shared.methods import CONTROLS
from csrbm.study.shared.rule_on_trial import has_random_winner
from csrbm.study.shared.schema import Distinct, Maybe, Name, Section, Seed
from csrbm.study.shared.settings import SVM, Comparison, Data, Method, Replicates, Training


class _SharedConfig(Section):
    run: Name
    reuse: Maybe[Name]
    rule: Maybe[str]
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

    @model_validator(mode="before")
    @classmethod
    def _rule_is_the_competitive_method(cls, raw: Any) -> Any:
        if raw.get("rule") in (None, "null", "None"):
            return raw
        raw = deepcopy(raw)
        method, name = raw["methods"]["competitive"], str(raw["rule"])
        if name in READINGS:
            method["options"] = method.get("options", {}) | {"reading": name}
        elif own_rules.is_users_own(name):
            method["penalty"] = name
        else:
            raise ValueError(f"rule: give your own as module:Class, or one of {list(READINGS)}")
        return raw

    @model_validator(mode="after")
    def _sections_fit_together(self) -> Self:
        if self.run == "reference":
            raise ValueError("run: results/reference holds the published run; pick another name")
        if unknown := [name for name in self.targets if name not in registry.targets()]:
            raise ValueError(f"targets: {unknown[0]!r} is not among {list(registry.targets())}")
        if self.training.sample_visible is None:
            self.training.sample_visible = self.data.path is None
        self._fit_to_the_rule()
        for _, section in self:
            if isinstance(section, Section):
                section.check(self)
        return self

    def _fit_to_the_rule(self) -> None:
        rule = self.methods["competitive"]
        if rule.is_users_own:
            cls = own_rules.find(str(rule.penalty))
            if rule.label == "Competitive":
                rule.label = cls.__name__
            # Its strength gets the same care as a baseline's, unless the config fixes it.
            strength = getattr(cls, "strength", None)
            if strength and not rule.tune and "strength" not in rule.options:
                rule.tune = "strength"
                rule.grid = [float(f"{strength * factor:.3g}") for factor in (0.1, 0.3, 1, 3)]
        if self.rule or rule.is_users_own:  # our other readings say nothing about this formula
            further = self.comparison.further_readings
            further[:] = [name for name in further if not name.startswith("competitive_")]
            self.specifications.readings = ["competitive"]  # type: ignore[attr-defined]

        # The random winner must differ from the rule in its winner alone.
        control = self.methods.get("random_winner")
        if control and control.penalty in ("Competitive", rule.penalty):
            if rule.penalty and has_random_winner(rule.model_dump()):
                control.penalty, control.tune, control.grid = rule.penalty, rule.tune, rule.grid
                control.options = rule.options | control.options
            else:
                del self.methods["random_winner"]
                for names in (self.sweep.methods, self.setups.methods):  # type: ignore[attr-defined]
                    names[:] = [name for name in names if name != "random_winner"]

    @property
    def controls(self) -> list[str]:
        return [name for name in CONTROLS if name in self.methods]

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
