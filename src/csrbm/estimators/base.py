"""What the estimators share: input checks, seeding, saving and the epoch loop."""

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm.auto import tqdm

from csrbm.core.arrays import Array, Matrix, in_own_memory, map_rows
from csrbm.core.model.units import Units
from csrbm.core.settings import Settings
from csrbm.estimators import storage, threads
from csrbm.estimators.files import pickles
from csrbm.estimators.weights import check_weights

COUNT = Interval(Integral, 0, None, closed="left")
POSITIVE_COUNT = Interval(Integral, 1, None, closed="left")
POSITIVE = Interval(Real, 0, None, closed="neither")
NON_NEGATIVE = Interval(Real, 0, None, closed="left")
FRACTION = Interval(Real, 0, 1, closed="left")
AUTO = StrOptions({"auto"})


def generator(random_state: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31, size=4))


def split(rng: np.random.Generator) -> np.random.Generator:
    """A new generator, seeded from the state of `rng`. A model file does not keep `spawn`'s."""
    return np.random.default_rng(rng.integers(2**63, size=2))


def check_values(X: Matrix, units: Units) -> None:
    low, high = X.min(), X.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        values = X.data if sparse.issparse(X) else X
        finite = values[np.isfinite(values)]
        span = f" (the rest range from {finite.min():g} to {finite.max():g})" if finite.size else ""
        raise ValueError(
            f"X contains {'NaN' if np.isnan(low) else 'infinity'}{span}. "
            f"{units.missing_value_advice}"
        )
    units.check_range(low, high)


@dataclass
class TrainingSet:
    X: Matrix
    labels: Any = None
    weights: Any = None


class Saveable(BaseEstimator):
    """A subclass that is a dataclass sets eq=False and repr=False, to keep scikit-learn's own."""

    def __getstate__(self) -> dict[str, Any]:
        return pickles.state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        pickles.restore(self, state)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, with its training state, to an .npz that `csrbm.load` opens."""
        check_is_fitted(self)
        storage.write(self, path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class EpochEstimator(Saveable):
    """An estimator that learns epoch by epoch, and whose whole state lies in its attributes.

    So a copy saved between two epochs carries on exactly as the original would.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "learning_rate": [POSITIVE],
        "batch_size": [POSITIVE_COUNT],
        "n_iter": [COUNT],
        "weight_decay": [NON_NEGATIVE],
        "verbose": ["verbose"],
        "random_state": ["random_state"],
    }
    history_: list[dict[str, Any]]
    n_iter: Any
    verbose: int
    random_state: Any
    n_jobs: int | None = None  # for an estimator that has no such parameter

    @property
    def _units(self) -> Units:
        """The kind of the visible units."""
        raise NotImplementedError

    @property
    def _fitted_units(self) -> Units:
        """The kind that the model was trained with, whatever `set_params` has done since."""
        return self._units

    def _check_resumable(self) -> None:
        """Raise ValueError if the parameters now describe another model than the fitted one."""
        self._require_unchanged("visible", self._units.name, self._fitted_units.name)

    def _require_unchanged(self, name: str, now: Any, fitted: Any) -> None:
        if now != fitted:
            raise ValueError(
                f"{name} is now {now!r}, but this {type(self).__name__} was trained with "
                f"{fitted!r}. Set it back to train on, or call fit to start anew."
            )

    def _start(self, data: TrainingSet) -> None:
        """Set up the state of an untrained model."""
        raise NotImplementedError

    def _epochs(self, data: TrainingSet) -> Iterator[dict[str, Any]]:
        """Run the epochs that remain, and yield each one's record."""
        raise NotImplementedError

    def _planned_epochs(self) -> int:
        return self.n_iter

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train from scratch."""
        for _ in self.fit_epochs(X, y):
            pass
        return self

    def fit_epochs(self, X: Any, y: Any = None, resume: bool = False) -> Iterator[dict[str, Any]]:
        """`fit` as an iterator, which yields each epoch's record.

        An RBM can be used between epochs, and a stack once its pretraining is over.
        With `resume`, an interrupted model carries on where it stopped.
        """
        return self._fit_epochs(TrainingSet(X, labels=y), resume)

    def _fit_epochs(self, given: TrainingSet, resume: bool) -> Iterator[dict[str, Any]]:
        with self._undone_on_error(in_place=resume):
            data = self._check_training_set(given, reset=not resume)
            if not resume:
                self._start(data)
            bar = tqdm(
                total=self._planned_epochs(),
                initial=self.n_iter_,
                desc=type(self).__name__,
                unit="epoch",
                disable=None if self.verbose else True,  # None draws it only on a terminal
            )
            with bar:
                for record in self._in_threads(self._epochs(data)):
                    bar.set_postfix(record, refresh=False)
                    bar.update()
                    yield record

    def _in_threads(self, epochs: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """No thread outlives an epoch, so the caller may fork or stop between two."""
        while True:
            with threads.in_kernels(self.n_jobs):
                record = next(epochs, None)
            if record is None:
                return
            yield record

    def _generator_for(self, random_state: Any) -> np.random.Generator:
        """For a call whose `random_state` defaults to the model's."""
        return generator(self.random_state if random_state is None else random_state)

    def _map_rows(
        self, function: Callable[[Matrix], Array], X: Matrix, takes_csr: bool = False
    ) -> Array:
        with threads.one_blas_thread:
            return map_rows(function, X, n_threads=threads.count(self.n_jobs), takes_csr=takes_csr)

    @property
    def n_iter_(self) -> int:
        """Epochs run so far."""
        return len(self.history_)

    def _record(self, **record: Any) -> dict[str, Any]:
        self.history_.append({"epoch": self.n_iter_ + 1, **record})
        return self.history_[-1]

    @contextmanager
    def _undone_on_error(self, in_place: bool) -> Iterator[None]:
        """An error leaves the model as it was. `in_place`: its arrays are about to change."""
        if in_place:
            self._prepare_to_change()
        before = dict(vars(self))
        if in_place:
            # Records never change, and copying each would slow a long stream of chunks.
            history = list(before.pop("history_"))
            before = {**copy.deepcopy(before), "history_": history}
        try:
            yield
        except (ValueError, TypeError):
            self.__dict__ = before
            raise

    def _prepare_to_change(self) -> None:
        """joblib hands large arrays to its workers as read-only maps of a file."""
        if not hasattr(self, "history_"):
            raise NotFittedError(f"This {type(self).__name__} has no training to resume. Call fit.")
        for name in vars(self).keys() - {"history_"}:
            setattr(self, name, in_own_memory(getattr(self, name)))

    def check_parameters(self) -> None:
        """Raise ValueError for a bad parameter, as `fit` would."""
        self._validate_params()
        for value in self.get_params().values():
            if isinstance(value, Settings):
                value.validate()

    def _check_training_set(self, given: TrainingSet, reset: bool) -> TrainingSet:
        self.check_parameters()
        if not reset:
            self._check_resumable()
        X = self._validate(given.X, reset)
        return TrainingSet(X, given.labels, check_weights(given.weights, X.shape[0]))

    def _check_input(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._validate(X, reset=False)

    def _validate(self, X: Any, reset: bool) -> Matrix:
        """Also converts to the model's dtype. Integers train a float32 model."""
        dtype = (np.float32, np.float64) if reset else self._dtype
        X = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=dtype, ensure_all_finite=False
        )
        check_values(X, self._units if reset else self._fitted_units)
        if reset:
            self._dtype: str = X.dtype.name
        return X

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "history_")
