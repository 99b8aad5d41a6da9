"""What a config asks for: which files each table needs, and each job's settings."""

import json
from collections.abc import Iterable
from typing import Any

from csrbm.study.config import PAPER_METHODS, Arm, Config


def as_json(**settings: Any) -> str:
    """Key-sorted, so that a job reruns when a value changes, and never for a new key order."""
    return json.dumps(settings, sort_keys=True, default=lambda model: model.model_dump())


def _unique(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.root = f"results/{config.run}"
        comparison = config.comparison
        # The claims speak of the paper's four methods, whatever else the sweep holds.
        self.judged = _unique([*PAPER_METHODS, *comparison.readings])

    def _per_model(self, kind: str, methods: Iterable[str], sizes: Iterable[int]) -> list[str]:
        return [
            f"{self.root}/{kind}/{method}/h{size}/seed{seed}.json"
            for method in _unique(methods)
            for size in sorted(sizes)
            for seed in sorted(self.config.seeds)
        ]

    def scores(self, table: str) -> list[str]:
        """The files whose rows make up a per-seed table."""
        config, comparison = self.config, self.config.comparison
        sizes, one_size = config.sweep.hidden_units, [comparison.hidden_units]
        everyone = [*self.judged, *config.sweep.methods]
        tuned = [(m, size) for m in config.sweep.methods for size in sorted(sizes)]
        if "baselines" in config.targets:
            tuned += [(method, comparison.hidden_units) for method in comparison.baselines]
        return {
            "sweep": self._per_model("scores", config.sweep.methods, sizes),
            "reading_runs": self._per_model("scores", self.judged, sizes),
            "filter_runs": self._per_model("scores", everyone, [comparison.filter_units]),
            "baseline_runs": self._per_model(
                "scores", [*everyone, *comparison.baselines], one_size
            ),
            "epochs": self._per_model("histories", everyone, one_size),
            "pixels": [f"{self.root}/scores/pixels.json"],
            "tuning": _unique(path for m, size in tuned for path in self.choice(m, size)),
            "frontier_runs": [
                *(
                    f"{self.root}/frontier/{method}/h{one_size[0]}/seed{seed}.json"
                    for method in sorted(comparison.frontier.values)
                    for seed in self.first_seeds(comparison.frontier.n_seeds)
                ),
                *(
                    f"{self.root}/scores/{method}/h{one_size[0]}/seed{seed}.json"
                    for method in _unique(["plain", "competitive", *comparison.readings])
                    for seed in self.first_seeds(comparison.frontier.n_seeds)
                ),
            ],
            "deep": _unique(path for arm in config.deep.arms for path in self._arm_scores(arm)),
            "likelihood_runs": [
                f"{self.root}/likelihood/seed{seed}.json" for seed in sorted(config.seeds)
            ],
            "memory_runs": [f"{self.root}/scores/memory.json"],
        }[table]

    def first_seeds(self, count: int | None) -> list[int]:
        return sorted(self.config.seeds)[:count]

    def _arm_scores(self, arm: Arm) -> list[str]:
        stem = f"{self.root}/deep/{arm.model}/{arm.method}"
        return [f"{stem}/seed{seed}/{arm.recipe}.json" for seed in self.first_seeds(arm.n_seeds)]

    def choice(self, method: str, size: int | str) -> list[str]:
        """The file that holds a method's tuned value, if it has one."""
        is_tuned = self.config.methods[method].tune
        return [f"{self.root}/tuning/{method}/h{size}.json"] if is_tuned else []

    def architecture(self, model: str) -> dict[str, Any]:
        """The estimator's parameters for one kind of deep model."""
        deep, joint = self.config.deep, self.config.deep.joint
        result: dict[str, Any] = {"hidden_layer_sizes": deep.hidden_layer_sizes}
        if model != "dbn":
            result["mean_field_steps"] = deep.mean_field_steps
        if model == "joint_dbm":
            result["joint_iter"], result["joint_learning_rate"] = joint.epochs, joint.learning_rate
            result["n_chains"], result["joint_gibbs_steps"] = joint.chains, joint.gibbs_steps
        return result

    @property
    def table_context(self) -> dict[str, Any]:
        config = self.config
        is_published = (config.likelihood.hidden_units, config.likelihood.epochs) == (16, 100)
        return {
            "readings": _unique(["competitive", *config.comparison.readings]),
            "is_published_setting": is_published and config.data.evaluate_on == "test",
        }
