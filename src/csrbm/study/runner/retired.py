"""The keys, targets and presets that 0.4.0 documented, and what to use in place of each."""

from typing import Any

_SPECIFICATIONS = "Use `specifications`, whose `choices` hold the starting values and the momentum."
_KEYS = {
    "matched": "The default run is the matched trial. Set `training.updates`, which the target "
    "`budget` calibrates.",
    "setups": f"{_SPECIFICATIONS} The grids of lambda are under `methods`.",
    "ranking": "Use the command `csrbm compare`.",
    "comparison.filter_units": "Use `filters.hidden_units`.",
    "comparison.hidden_units": "Use `claims.hidden_units`.",
    "comparison.further_readings": "Use `claims.formulas`.",
    "comparison.readings": "Name them in both `claims.formulas` and `sweep.methods`.",
    "comparison.baselines": "Name them in `sweep.methods`.",
    "comparison.frontier": "Name a method for each lambda in `sweep.methods`.",
    "specifications.readings": "Use `specifications.formulas`.",
}
_TARGETS = {
    "matched_budget": "Use `budget`.",
    "ranking": _KEYS["ranking"],
    "readings": "Use `claims`, with `--config rule=NAME` for each formula.",
    "frontier": "Use `fig2`, with a method for each lambda in `sweep.methods`.",
    "baselines": "Use `fig2`, with sparse_group, dropout and som in `sweep.methods`.",
    "setups": _SPECIFICATIONS,
}
_PRESETS = {
    "paper": "Use the target `paper` for the paper's four results, or the preset "
    "`thousand_epochs` for its longest schedule.",
    "second": "Run `verify --config run=second 'seeds=[24, 25, 26]'`.",
    "validation": "Add `--config run=validation 'data={evaluate_on: validation}'`.",
    "closest_search": "The preset `closest` has the settings that it chose: see docs/method.md.",
    "control_search": "The preset `control` has the settings that it chose: see docs/method.md.",
}
# A regular expression for the old targets, as rules and as files.
TARGET_PATTERN = "|".join([*_TARGETS, r"(figures/|tables/)?matched_.+"])


def refuse_keys(config: dict[str, Any]) -> None:
    for key, successor in _KEYS.items():
        section, _, inner = key.partition(".")
        if section in config and (not inner or inner in (config[section] or {})):
            raise ValueError(f"The config key `{key}` is gone. {successor}")
    for name, method in config["methods"].items():
        if isinstance(method, dict) and method.get("tune") == "reading":
            raise ValueError(
                f"methods.{name}: `tune: reading` is gone. Put each formula on trial with `rule`."
            )


def refuse_target(name: str) -> None:
    if name in _TARGETS:
        raise ValueError(f"The target `{name}` is gone. {_TARGETS[name]}")
    if "matched_" in name:
        raise ValueError(
            f"The target `{name}` is gone. The default run is the matched trial, so use "
            f"`{name.replace('matched_', '')}`. For the other trial, add `--preset tuned`."
        )


def refuse_preset(name: str) -> None:
    if name in _PRESETS:
        raise ValueError(f"The preset `{name}` is gone. {_PRESETS[name]}")
