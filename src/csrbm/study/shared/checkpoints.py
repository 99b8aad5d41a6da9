"""Training inside a job: logged, and checkpointed beside its log."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from csrbm.core.arrays import Array
from csrbm.estimators.checkpoint import Model, fit_with_checkpoints

_log = logging.getLogger(__name__)


@dataclass
class Checkpoints:
    """A job's own folder. It is no output of the rule, since Snakemake deletes those on failure."""

    folder: Path
    seconds: float

    def fit(
        self,
        model: Model,
        X: Array,
        y: Array | None = None,
        *,
        name: str = "model",
        observe: Callable[[Model, float], Any] = lambda model, seconds: None,
    ) -> tuple[Model, list[Any]]:
        def log_and_observe(model: Model, seconds: float) -> Any:
            _log.info("%s %s in %.2f s", name, model.history_[-1], seconds)
            return observe(model, seconds)

        path = self.folder / f"{name}.npz"
        return fit_with_checkpoints(
            model, X, y, path=path, interval=self.seconds, observe=log_and_observe
        )
