"""The typed form of config.yaml: the shared sections, and each experiment's own."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self

from pydantic import NonNegativeFloat, ValidationError, create_model, model_validator

from csrbm import own_rules
from csrbm.core.training.penalties import READINGS
from csrbm.data.sources import without_credentials
from csrbm.study import experiments
from csrbm.study.runner import retired
from csrbm.study.runner.config_files import ConfigError
from csrbm.study.shared.methods import BUILT_IN_RULE, CONTROLS
from csrbm.study.shared.rule_on_trial import has_random_winner
from csrbm.study.shared.schema import Distinct, Maybe, Name, Section, Seed
from csrbm.study.shared.settings import SVM, Data, Method, Replicates, Training

_STRENGTH_FACTORS = 0, 0.1, 0.3, 1, 3


class _SharedConfig(Section):
    run: Name
    reuse: Maybe[Name]
    rule: Maybe[str]
    targets: Distinct[Name]
    seeds: Maybe[Distinct[Seed]]
    replicates: Replicates
    tuning_seed: Seed
    widen_grids: bool
    checkpoint_seconds: NonNegativeFloat
    data: Data
    training: Training
    methods: dict[Name, Method]
    svm: SVM

    @model_validator(mode="before")
    @classmethod
    def _rule_is_the_competitive_method(cls, raw: Any) -> Any:
        retired.refuse_keys(raw)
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
        self._expand_targets()
        if self.training.sample_visible is None:
            self.training.sample_visible = self.data.path is None
        for name, method in self.methods.items():
            if self.training.updates and {"n_iter", "max_updates"} & set(method.options):
                raise ValueError(f"methods.{name}: a length of its own needs training.epochs")
        self._fit_to_the_rule()
        self._match_the_random_winner()
        for _, section in self:
            if isinstance(section, Section):
                section.check(self)
        return self

    def _expand_targets(self) -> None:
        known, names = ["paper", *experiments.TARGETS], []
        for name in self.targets:
            if name not in known:
                retired.refuse_target(name)
                raise ValueError(f"targets: {name!r} is not among {known}")
            names += experiments.PAPER_TARGETS if name == "paper" else [name]
        self.targets = list(dict.fromkeys(names))

    def _fit_to_the_rule(self: Any) -> None:
        rule = self.methods["competitive"]
        if rule.is_users_own:
            cls = own_rules.find(str(rule.penalty))
            if rule.label == "Competitive":
                rule.label = cls.__name__
            # Its strength gets the same care as a baseline's, unless the config fixes it.
            strength = getattr(cls, "strength", None)
            if strength and not rule.tune and "strength" not in rule.options:
                rule.tune = "strength"
                rule.grid = [float(f"{strength * factor:.3g}") for factor in _STRENGTH_FACTORS]
        if not (rule.is_users_own or self.rule):
            return
        # Our other formulas say nothing about this one, so only the built-in one runs beside it.
        self.claims.formulas = [m for m in self.claims.formulas if not m.startswith("competitive_")]
        self.specifications.formulas = []
        if self.rule != "product":
            self.specifications.formulas = [BUILT_IN_RULE]
            self.sweep.methods = list(dict.fromkeys([*self.sweep.methods, BUILT_IN_RULE]))
            self.deep.repeat_arms("competitive", BUILT_IN_RULE)

    def _match_the_random_winner(self: Any) -> None:
        """That control must differ from the rule in its winner alone."""
        rule, control = self.methods["competitive"], self.methods.get("random_winner")
        if not control or control.penalty not in ("Competitive", rule.penalty):
            return
        if rule.penalty and has_random_winner(rule.model_dump()):
            control.penalty, control.tune, control.grid = rule.penalty, rule.tune, rule.grid
            control.options = rule.options | control.options
        else:
            del self.methods["random_winner"]
            self.sweep.methods = [name for name in self.sweep.methods if name != "random_winner"]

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

    def search(self, method: str, units: int | str) -> dict[str, Any]:
        """Return the values that tuning tries, its seeds, and whether it may pass the largest."""
        values, seeds = sorted(self.methods[method].grid), self.tuning_seeds_at(units)
        return {"values": values, "seeds": seeds, "widen": self.widen_grids}

    def n_tuning_fits(self, method: str, units: int | str) -> int:
        """Count them with room for a grid that widens twice."""
        n_values = len(self.methods[method].grid) + 2 * self.widen_grids
        return n_values * len(self.tuning_seeds_at(units))

    def require_methods(self, key: str, names: Iterable[str]) -> None:
        if unknown := [name for name in names if name not in self.methods]:
            raise ValueError(f"{key}: {unknown[0]!r} is not among {list(self.methods)}")


_OWN_SECTIONS: dict[str, Any] = experiments.config_sections()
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
