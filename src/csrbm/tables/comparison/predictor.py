"""The winner of a comparison, for new rows."""

import json
import os
from dataclasses import dataclass, field, fields
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches
from tqdm.auto import tqdm

from csrbm.atomic import atomic_write
from csrbm.core.arrays import Array
from csrbm.data import features, in_memory, missing_codes
from csrbm.data.raw import PYTHON, DataError, Options
from csrbm.estimators.threads import one_blas_thread
from csrbm.tables.comparison.stages import Classifier, Features, Scaling, features_of

_HEADER, _FORMAT_VERSION = "csrbm_predictor", 2
_MIN_ROWS_OUTSIDE = 5  # fewer can all lie just outside a range by chance
_CHUNK_ROWS = 10_000
_STAGES: dict[str, Any] = {"scaling": Scaling, "transformer": Features, "classifier": Classifier}


@dataclass(eq=False)
class Predictor:
    """A method and its SVM, with all that it takes to encode and scale raw rows.

    `compare` makes one, as `best_estimator_`, and `Predictor.load` opens a saved one.

    Attributes
    ----------
    method : str
        Its name in the ranking.
    classes_ : array
        The labels that it can give, in order.

    Examples
    --------
    >>> import pandas as pd
    >>> from csrbm import compare
    >>> rows = pd.DataFrame({"price": ["$2", "$9"] * 10, "sold": ["yes", "no"] * 10})
    >>> model = compare(rows, "sold", max_updates=20, n_jobs=1, verbose=False).best_estimator_
    >>> model.predict(pd.DataFrame({"price": ["$8.50"]})).tolist()
    ['no']
    """

    method: str
    classes_: Array
    row_shape: tuple[int, ...] = field(repr=False)
    recipe: dict[str, Any] = field(repr=False)
    scaling: Scaling = field(repr=False)
    transformer: Any = field(repr=False)
    classifier: Classifier = field(repr=False)

    def predict(self, X: Any, *, missing: Any = None) -> Array:
        """The label of each row of X, which has the form that `compare` was given.

        A frame's columns are found by name, and further ones do no harm. An array's are found by
        position. A category that training lacked counts as none of the known ones, with a warning.
        A column that is wholly empty, or outside the training range, is an error. `missing` is as
        for `compare`, whose codes still hold.
        """
        options = Options(names=PYTHON, missing=missing_codes.of(missing))
        return self._predict(in_memory.rows(X), options)

    def _check_ranges(self, names: list[str], values: Array, options: Options) -> None:
        """Scaling clips each number, and so would hide a change of unit."""
        is_used, low, span = self.scaling.is_used, self.scaling.low, self.scaling.span
        names, values = list(compress(names, is_used)), values[:, is_used]
        missing_codes.ask(names, values, options, np.column_stack([low, low + span]))
        for i, scaled in enumerate(((values - low) / span).T):
            known = scaled[~np.isnan(scaled)]
            is_outside = len(known) >= _MIN_ROWS_OUTSIDE and ((known < 0) | (known > 1)).all()
            if is_outside or missing_codes.is_far(known, 0, 1).sum() > len(known) / 2:
                raise DataError(
                    f"The column {names[i]!r} has a median of {np.nanmedian(values[:, i]):g}, and "
                    f"ran from {low[i]:g} to {low[i] + span[i]:g} in training. Has its unit or "
                    f"its decimal mark changed? {features.REMEDY}"
                )

    def _predict(self, rows: pd.DataFrame | Array, options: Options) -> Array:
        """Predicts for cells or pictures that a reader has returned."""
        if not len(rows):
            return self.classes_[:0]
        is_table = "columns" in self.recipe
        if is_table and isinstance(rows, pd.DataFrame):
            names, values = features.read_new(rows, self.recipe, options)
            self._check_ranges(names, values, options)
        elif not is_table and rows.shape[1:] == self.row_shape:
            values = np.asarray(rows)
        else:
            form = "a table" if is_table else f"rows of the shape {self.row_shape}"
            raise DataError(f"The model needs {form}, and these rows' shape is {rows.shape[1:]}")
        chunks, codes = list(gen_batches(len(values), _CHUNK_ROWS)), []
        disable = True if options.names == PYTHON else None  # None: only on a terminal
        with one_blas_thread:
            for chunk in tqdm(chunks, "Predicting", delay=2, disable=disable):
                found = features_of(self.transformer, self.scaling.transform(values[chunk]))
                codes.append(self.classifier.predict(found))
        return self.classes_[np.concatenate(codes)]

    def score(self, X: Any, y: Any) -> float:
        """The proportion of rows whose label it predicts."""
        return float(np.mean(self.predict(X) == np.asarray(y).ravel()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz of plain arrays and JSON, without pickle.

        A label of a type that JSON lacks, such as an interval, is saved as its text.
        """
        if not isinstance(self.transformer, Features):
            raise TypeError(
                f"The method {self.method!r} is a {type(self.transformer).__name__}, which cannot "
                "be saved as plain arrays. Keep this predictor with pickle or joblib instead."
            )
        header = {
            "format_version": _FORMAT_VERSION,
            "method": self.method,
            "classes": self.classes_.tolist(),
            "row_shape": self.row_shape,
            "recipe": self.recipe,
        }
        arrays = {
            f"{stage}/{name}": value
            for stage in _STAGES
            for name, value in vars(getattr(self, stage)).items()
        }
        arrays[_HEADER] = np.frombuffer(json.dumps(header, default=str).encode(), np.uint8)
        with atomic_write(path) as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open what `save` or `csrbm compare` wrote. Nothing in the file is executed."""
        with Path(path).open("rb") as file:
            try:
                arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
                header = json.loads(arrays[_HEADER].tobytes())
                if header["format_version"] <= _FORMAT_VERSION:
                    return cls._from(header, arrays)
            except Exception as error:  # bad bytes make zipfile and NumPy raise every kind
                raise ValueError(
                    f"Cannot open {path}: it is damaged, or is not the winner of a comparison "
                    f"({type(error).__name__}: {error})"
                ) from error
        raise ValueError(f"Cannot open {path}: a newer release of csrbm wrote it")

    @classmethod
    def _from(cls, header: dict[str, Any], arrays: dict[str, Array]) -> Self:
        stages = {
            stage: kind(**{item.name: arrays[f"{stage}/{item.name}"] for item in fields(kind)})
            for stage, kind in _STAGES.items()
        }
        stages["transformer"].kind = str(stages["transformer"].kind)
        classes = pd.Series(header["classes"], dtype=object).infer_objects().to_numpy()
        row_shape = tuple(header["row_shape"])
        return cls(header["method"], classes, row_shape, header["recipe"], **stages)
