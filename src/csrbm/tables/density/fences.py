"""Where a column's ordinary numbers end, if a few others lie far off across an empty stretch."""

import numpy as np

from csrbm.core.arrays import Array

# The far ones are at most this proportion, or in a small table at most ten, and a tenth of it.
_MAX_PROPORTION, _FEW = 0.05, 10
_SKEWNESS = 1.5
_VOID = 0.75  # times the range of the ordinary values
_VOID_STEPS = 3  # times the smallest difference, since counts have a void at every step


def is_skewed(values: Array) -> bool:
    centred = values - values.mean()
    return bool(np.mean(centred**3) > _SKEWNESS * np.mean(centred**2) ** 1.5)


def _fence(ordered: Array, scaled: Array, n_far: int) -> float:
    """Finds the middle of the first void among the highest values, or else gives infinity."""
    places, steps = np.arange(len(ordered) - n_far - 1, len(ordered) - 1), np.diff(ordered)
    spans = scaled[places] - scaled[n_far]
    is_void = (np.diff(scaled)[places] > _VOID * spans) & (spans > 0)
    is_void &= steps[places] > _VOID_STEPS * steps.min(where=steps > 0, initial=np.inf)
    return float(np.min(ordered[places] + steps[places] / 2, where=is_void, initial=np.inf))


def find(values: Array) -> list[float] | None:
    """Returns the middles of the voids below and above, or None if there are none."""
    ordered = np.sort(values[~np.isnan(values)])
    n_far = int(max(_MAX_PROPORTION * len(ordered), min(_FEW, len(ordered) / 10)))
    if not n_far:
        return None
    # Only a log scale shows kilograms among grams. On any other, amounts of money have voids.
    core, scales = ordered[n_far:-n_far], [ordered]
    if ordered[0] >= 0 and is_skewed(core):
        scales = [np.log(np.maximum(ordered, ordered[ordered > 0][0]))]
    elif ordered[0] > 0:
        scales.append(np.log(ordered))
    low = max(-_fence(-ordered[::-1], -scaled[::-1], n_far) for scaled in scales)
    high = min(_fence(ordered, scaled, n_far) for scaled in scales)
    return [low, high] if np.isfinite([low, high]).any() else None


def sides(values: Array, ends: list[float]) -> Array:
    """Gives -1 for a value below the fences, 1 for one above, and 0 for any other."""
    return (values > ends[1]).astype(int) - (values < ends[0])
