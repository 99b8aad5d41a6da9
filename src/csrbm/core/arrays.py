"""The array type of the package's signatures, and ways to walk through rows."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A dense array or a SciPy matrix in CSR form.
Matrix = Any

_CHUNK_ROWS = 256
_MAX_CSR_DENSITY = 0.03


def dense_rows(data: Matrix, index: Array | slice) -> Array:
    rows = data[index]
    return np.ascontiguousarray(rows if isinstance(rows, np.ndarray) else rows.toarray())


def jumped(rng: np.random.Generator) -> np.random.Generator:
    """An independent generator, made without a draw from `rng`."""
    bits: Any = rng.bit_generator
    return np.random.Generator(bits.jumped())


def shuffled_rows(n_rows: int, row_weights: Array | None, rng: np.random.Generator) -> Array:
    """Row numbers, as many as there are positive weights. Equal weights give each of them once."""
    if row_weights is None:
        return rng.permutation(n_rows)
    return drawn_rows(row_weights, int(np.count_nonzero(row_weights)), rng)


def drawn_rows(row_weights: Array, n_draws: int, rng: np.random.Generator) -> Array:
    """Shuffled row numbers, each in proportion to its weight, rounded up or down at random."""
    rows = rng.permutation(
        np.flatnonzero(row_weights)
    )  # or periodic weights would all round one way
    ends = np.cumsum(row_weights[rows] / row_weights.max())
    points = (np.arange(n_draws) + rng.random()) * (ends[-1] / n_draws)
    return rng.permutation(rows[np.searchsorted(ends[:-1], points, side="right")])


def shuffled_batches(n_rows: int, batch_size: int, rng: np.random.Generator) -> Iterator[Array]:
    order = rng.permutation(n_rows)
    for start in range(0, n_rows, batch_size):
        yield order[start : start + batch_size]


def is_very_sparse(data: Matrix) -> bool:
    """Whether making its rows dense would cost more than working on them as they are."""
    return not isinstance(data, np.ndarray) and data.nnz < _MAX_CSR_DENSITY * math.prod(data.shape)


def map_rows(
    function: Callable[[Matrix], Array],
    data: Matrix,
    *,
    n_threads: int = 1,
    takes_csr: bool = False,
    chunk_rows: int = _CHUNK_ROWS,
) -> Array:
    """Apply a row-wise function in chunks, so that its temporaries stay small."""
    stays_sparse = takes_csr and is_very_sparse(data)

    def apply(start: int) -> Array:
        chunk = slice(start, start + chunk_rows)
        return function(data[chunk] if stays_sparse else dense_rows(data, chunk))

    def fill(start: int) -> None:
        result[start : start + chunk_rows] = apply(start)

    first = apply(0)
    result = np.empty((data.shape[0], *first.shape[1:]), first.dtype)
    result[:chunk_rows] = first
    map_in_threads(fill, range(chunk_rows, len(result), chunk_rows), n_threads)
    return result


def map_in_threads(
    function: Callable[[Any], Any], items: Iterable[Any], n_threads: int
) -> list[Any]:
    if n_threads == 1:
        return list(map(function, items))
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))


def column_means(data: Matrix, row_weights: Array | None = None) -> Array:
    """Summed in the same order for dense and sparse data, so that both train the same model."""
    total = np.zeros(data.shape[1])
    if row_weights is None:
        row_weights = np.ones(data.shape[0], data.dtype)
    for start in range(0, data.shape[0], _CHUNK_ROWS):
        chunk = slice(start, start + _CHUNK_ROWS)
        total += row_weights[chunk] @ dense_rows(data, chunk)
    return (total / row_weights.sum(dtype=np.float64)).astype(data.dtype)


def replacement_for(old: Array, value: Any, name: str) -> Array:
    """A new C-ordered array like `old` that holds `value`: one number, or an array of its shape."""
    new = np.array(value, old.dtype, order="C")
    if new.shape not in (old.shape, ()):
        raise ValueError(f"{name} must have shape {old.shape}, not {new.shape}")
    if not np.isfinite(new).all():
        raise ValueError(f"{name} must be finite")
    return new if new.shape else np.full(old.shape, new)


def in_own_memory(value: Any) -> Any:
    """`value`, with a copy in place of each read-only or memory-mapped array within it."""
    if isinstance(value, np.ndarray):
        is_borrowed = isinstance(value, np.memmap) or not value.flags.writeable
        return np.array(value) if is_borrowed else value
    if isinstance(value, list):
        value[:] = map(in_own_memory, value)
    elif isinstance(value, dict):
        value.update({key: in_own_memory(item) for key, item in value.items()})
    elif is_dataclass(value) and hasattr(value, "__dict__"):
        in_own_memory(vars(value))
    return value
