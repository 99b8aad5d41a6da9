"""Training that survives being killed.

No reading of a user's code could tell all that it depends on. So a checkpoint has to prove itself:
two of its epochs are run again, and must give the same bits.
"""

import copy
import logging
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import joblib
from scipy import sparse
from sklearn.base import clone

from csrbm.core.settings import Settings
from csrbm.estimators import storage
from csrbm.estimators.base import EpochEstimator, Saveable, generator

Model = TypeVar("Model", bound=EpochEstimator)
_log = logging.getLogger(__name__)


@dataclass
class _Run:
    """A fit under way, and what has been observed of it."""

    model: Any
    observations: list[Any]
    data: dict[str, Any]  # the arguments of `fit_epochs`
    observe: Callable[[Any, float], Any] | None

    def __post_init__(self) -> None:
        self._epochs = self.model.fit_epochs(**self.data, resume=hasattr(self.model, "history_"))

    def advance(self, seconds: float | None = None) -> bool:
        """Run an epoch, if one is left. A replay gives the `seconds` that it took at first."""
        started = time.perf_counter()
        if next(self._epochs, None) is None:
            return False
        self._seconds = time.perf_counter() - started if seconds is None else seconds
        if self.observe is not None:
            self.observations.append(self.observe(self.model, self._seconds))
        return True

    def proof(self) -> dict[str, Any]:
        """Of the epoch that has just ended."""
        arrays: dict[str, Any] = {}
        storage.encode(self.model, arrays)
        return {"seconds": self._seconds, "digest": storage.digest([arrays, self.observations])}

    def repeats(self, proof: dict[str, Any]) -> bool:
        return self.advance(proof["seconds"]) and self.proof() == proof


def _n_jobs(model: EpochEstimator) -> dict[str, int | None]:
    """The model's own and its stack's, which change no result."""
    return {name: value for name, value in model.get_params().items() if name.endswith("n_jobs")}


def _stamp(model: EpochEstimator, data: dict[str, Any]) -> dict[str, Any]:
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("core/**/*.py"), *package.glob("estimators/**/*.py")])
    if sparse.issparse(data["X"]):  # which notes on itself whether it has been sorted
        X = data["X"].tocsr().sorted_indices()
        data = data | {"X": [X.shape, X.data, X.indices, X.indptr]}
    return {
        "settings": storage.digest(clone(model).set_params(**dict.fromkeys(_n_jobs(model)))),
        "data": joblib.hash(data, "sha1", coerce_mmap=True),
        "code": storage.digest([path.read_text("utf-8") for path in sources]),
    }


def _open(path: Path, model: EpochEstimator, stamp: dict[str, Any]) -> dict[str, Any] | None:
    """The checkpoint of an unfinished fit with this stamp, if `path` holds one."""
    if not path.exists():
        return None
    parts = [model, *model.get_params().values()]
    try:
        saved = storage.load(
            path, classes=[type(part) for part in parts if isinstance(part, Settings | Saveable)]
        )
    except storage.ModelFileError as error:
        _log.warning("Ignoring the checkpoint. %s", error)
        return None
    saved_stamp = saved.get("stamp", {}) if isinstance(saved, dict) else {}
    if differences := [key for key in stamp if saved_stamp.get(key) != stamp[key]]:
        _log.warning("Ignoring the checkpoint %s: other %s", path, ", ".join(differences))
        return None
    return saved if "next_epoch" in saved_stamp else None


def fit_with_checkpoints(
    model: Model,
    X: Any,
    y: Any = None,
    *,
    path: str | os.PathLike[str],
    interval: float = 60.0,
    observe: Callable[[Model, float], Any] | None = None,
    sample_weight: Any = None,
) -> tuple[Model, list[Any]]:
    """Fit a clone of `model`, and save it to `path` at an epoch's end every `interval` seconds.

    The same call after an interruption carries on from that file, and gives the same model, bit
    for bit. It first repeats two epochs, and starts anew if they turn out otherwise. The file ends
    up with the finished model, from which no call resumes. Delete it once the result is safe.

    `observe(model, seconds)` is called after each epoch, the repeated ones too, and its result
    should depend on its arguments alone. Returns the fitted model and those results.
    """
    path, data = Path(path), {"X": X, "y": y}
    if sample_weight is not None:
        data["sample_weight"] = sample_weight
    stamp = _stamp(model, data)
    saved, seeded = _open(path, model, stamp), clone(model)
    if model.random_state is None:  # a replay needs a seed
        stamp["seed"] = saved["stamp"]["seed"] if saved else int(generator(None).integers(2**31))
        seeded.set_params(random_state=stamp["seed"])

    run = _Run(clone(seeded), [], data, observe)
    if saved:
        later = _Run(
            saved["model"].set_params(**_n_jobs(model)), saved["observations"], data, observe
        )
        proofs = saved["stamp"]
        if run.repeats(proofs["first_epoch"]) and later.repeats(proofs["next_epoch"]):
            _log.info("Resuming from %s after epoch %d", path, later.model.n_iter_)
            run, stamp["first_epoch"] = later, proofs["first_epoch"]
        else:
            _log.warning("Ignoring the checkpoint %s: its epochs now give other results", path)
            run = _Run(clone(seeded), [], data, observe)

    path.parent.mkdir(parents=True, exist_ok=True)
    last_save = time.perf_counter()
    earlier = None  # the state one epoch ago, if it is due to be saved
    while run.advance():
        if "first_epoch" not in stamp:
            stamp["first_epoch"] = run.proof()
        if earlier:  # it is saved with the proof of where it leads
            storage.write_checkpoint(earlier | {"stamp": stamp | {"next_epoch": run.proof()}}, path)
            last_save, earlier = time.perf_counter(), None
        if time.perf_counter() - last_save >= interval:
            earlier = {"model": copy.deepcopy(run.model), "observations": list(run.observations)}
    if model.random_state is None:
        run.model.set_params(random_state=None)
    storage.write_checkpoint(
        {"model": run.model, "observations": run.observations, "stamp": stamp}, path
    )
    return run.model, run.observations
