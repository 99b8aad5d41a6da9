"""The self-organising map, as a baseline feature learner."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from csrbm.core.arrays import Array, dense_rows, map_rows, shuffled_batches
from csrbm.core.model.units import GAUSSIAN, Units
from csrbm.core.training import som
from csrbm.estimators.base import FRACTION, POSITIVE_COUNT, EpochEstimator, TrainingSet, generator


@dataclass(eq=False, repr=False)
class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, EpochEstimator):
    """`n_components` prototypes on a square grid, whose neighbourhood shrinks over the epochs.

    `components_` holds the prototypes. `transform` says how much nearer than average each is.

    Parameters
    ----------
    n_components : int, default=100
        Prototypes.
    learning_rate : float, default=0.01
        How far a row pulls the nearest prototype toward itself.
    batch_size : int, default=100
        Rows per update.
    n_iter : int, default=10
        Epochs.
    verbose : int, default=0
        Show a progress bar.
    random_state : int, RandomState or None, default=None
        The seed.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from csrbm import SOM
    >>> SOM(9).fit_transform(load_digits().data).shape
    (1797, 9)
    """

    n_components: int = 100
    _: KW_ONLY
    learning_rate: float = 0.01
    batch_size: int = 100
    n_iter: int = 10
    verbose: int = 0
    random_state: Any = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **EpochEstimator._parameter_constraints,
        "n_components": [POSITIVE_COUNT],
        "learning_rate": [FRACTION],
    }

    @property
    def _units(self) -> Units:
        return GAUSSIAN  # any real values will do

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _check_resumable(self) -> None:
        self._require_unchanged("n_components", self.n_components, self._n_features_out)

    def _start(self, data: TrainingSet) -> None:
        self._rng = generator(self.random_state)
        self.components_ = dense_rows(data.X, self._rng.choice(data.X.shape[0], self.n_components))
        self.history_ = []

    def _epochs(self, data: TrainingSet) -> Iterator[dict[str, Any]]:
        X = data.X
        while self.n_iter_ < self.n_iter:
            progress = (self.n_iter_ + 1) / self.n_iter
            pull = som.neighbourhood(self.n_components, progress).astype(self._dtype)
            self.components_ = self.components_.copy()  # a user may have kept the last epoch's
            error = sum(
                som.update(self.components_, dense_rows(X, index), pull, self.learning_rate)
                for index in shuffled_batches(X.shape[0], self.batch_size, self._rng)
            )
            yield self._record(reconstruction_error=error / X.shape[0] / X.shape[1])

    def transform(self, X: Any) -> Array:
        """How much nearer than average each prototype is to each row."""
        X = self._check_input(X)
        return map_rows(lambda rows: som.features(rows, self.components_), X)
