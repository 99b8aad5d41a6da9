"""Finds columns that add up, by a forward regression of each column on the others."""

from collections.abc import Iterator, Mapping

import numpy as np

from csrbm.core.arrays import Array
from csrbm.tables.relations.rules import Linear

_MAX_ROWS, _MAX_PARTS, _SPARE_ROWS = 400, 30, 5
_MIN_F = 4  # the statistic that a further column needs to enter
_FLOAT32_ERROR, _FLOAT64_ERROR = 3e-7, 1e-13


def _most_helpful(basis: Array, residuals: Array, others: Array) -> int | None:
    """Picks the column that explains most of the residuals, each on the rows that know it.

    `basis` is orthonormal, and spans the columns that were chosen before.
    """
    is_known, (n_rows, size) = ~np.isnan(others), basis.shape
    products = (basis[:, :, None] * basis[:, None]).reshape(n_rows, -1)
    grams = (is_known.T @ products).reshape(-1, size, size) + 1e-14 * np.eye(size)

    def unexplained(columns: Array) -> Array:
        slopes = np.linalg.solve(grams, (columns.T @ basis)[..., None])[..., 0]
        return (columns - basis @ slopes.T) * is_known

    x, y = unexplained(np.nan_to_num(others)), unexplained(residuals[:, None] * is_known)
    xx, xy, yy = (np.sum(a * b, axis=0) for a, b in ((x, x), (x, y), (y, y)))
    n_spare = is_known.sum(axis=0) - size - 1
    is_new = (n_spare >= _SPARE_ROWS) & (xx > 1e-18) & (yy > 0)
    explained = xy**2 / np.where(is_new, xx * yy, np.inf)
    statistics = n_spare * explained / np.maximum(1 - explained, 1e-12)
    return int(statistics.argmax()) if statistics.max() > _MIN_F else None


def _checked(numbers: Array, signs: dict[int, int], errors: Mapping[int, float]) -> Linear | None:
    """Returns the sum, if it holds in all rows to within its columns' rounding errors."""
    terms = numbers[:, list(signs)] * list(signs.values())
    terms = terms[~np.isnan(terms).any(axis=1)]
    totals, tolerance = terms.sum(axis=1), sum(errors[i] for i in signs)
    for constant in (0.0, round(np.median(totals)), float(np.median(totals))):
        is_close = np.abs(totals - constant).max() <= tolerance
        if is_close and terms.std(axis=0).min() > 5 * totals.std():
            return Linear(list(signs), list(signs.values()), constant, constant)
    return None


def _sum_for(
    target: int, others: list[int], numbers: Array, errors: Mapping[int, float]
) -> Linear | None:
    rows = numbers[~np.isnan(numbers[:, target])][:_MAX_ROWS]
    centres, spreads = np.nanmean(numbers, axis=0), np.nanstd(numbers, axis=0)
    scaled, chosen = (rows - centres) / np.where(spreads > 0, spreads, 1), list[int]()
    while True:
        predictors = np.column_stack([np.ones(len(scaled)), scaled[:, chosen]])
        basis, triangle = np.linalg.qr(predictors)
        projections = basis.T @ scaled[:, target]
        slopes = np.linalg.lstsq(triangle, projections)[0][1:] * spreads[target] / spreads[chosen]
        signs = {i: -round(slope) for i, slope in zip(chosen, slopes, strict=True) if round(slope)}
        is_sum = signs and set(signs.values()) <= {-1, 1}
        if is_sum and (found := _checked(numbers, {target: 1} | signs, errors)):
            return found
        others = [i for i in others if i not in chosen]
        if not others or len(chosen) == _MAX_PARTS:
            return None
        best = _most_helpful(basis, scaled[:, target] - basis @ projections, scaled[:, others])
        if best is None:
            return None
        chosen.append(others[best])
        scaled = scaled[~np.isnan(scaled[:, others[best]])]


def candidates(
    numbers: Array, targets: list[int], decimals: Mapping[int, int | None]
) -> Iterator[Linear]:
    """Yields sums that hold in all rows. The columns that have `decimals` can be parts."""
    # The most complete rows come first, and in no order that the table may be sorted by.
    shuffled = np.random.default_rng(0).permutation(numbers)
    numbers = shuffled[np.argsort(np.isnan(shuffled).sum(axis=1), kind="stable")]
    errors = {}
    for i, places in decimals.items():
        known = numbers[~np.isnan(numbers[:, i]), i]
        is_single = places != 0 and (known.astype(np.float32) == known).all()
        rounding = 0.5 * 10.0**-places if places else 0
        errors[i] = rounding + np.abs(known).max() * (
            _FLOAT32_ERROR if is_single else _FLOAT64_ERROR
        )
    # A total tends to be wider than its parts, and a sum is easiest to find from its total.
    others, seen = list(decimals), np.zeros((0, numbers.shape[1]))
    for target in sorted(targets, key=lambda i: -np.nanstd(numbers[:, i])):
        if found := _sum_for(target, [i for i in others if i != target], numbers, errors):
            row = np.bincount(found.columns, found.signs, numbers.shape[1])
            if np.linalg.matrix_rank(both := np.vstack([seen, row])) > len(seen):
                seen = both
                yield found
