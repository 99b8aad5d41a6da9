"""A column of numbers as ordered bins, with a density and a way to draw within each."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from csrbm.core.arrays import Array
from csrbm.tables.density import fences

_MAX_POINTS, _MAX_BINS, MAX_DECIMALS = 4096, 24, 12
_BINS_PER_CUBE_ROOT = 3  # of the number of rows
_SPIKE_FRACTION, SPIKE_ROWS = 0.08, 10  # a spike is one value that so many rows have
_TAIL_POWER = 3  # the part of an outer bin that lies beyond a distance falls as this power of it
_TAIL_POINTS = 5  # the fewest in an outer bin, so that stray values do not set its scale
_STRAY_PROBABILITY = 0.01
ROUND_MULTIPLES = np.array([1, 5, 10, 50, 100, 500, 1000])  # of the step
_MAX_DIGITS = 14  # that float64 holds safely
# The prior variances of a line and of a curve through a column's weights, and of one weight alone.
_LINE, _CURVE, _ALONE = 16, 3, 0.03


def _decimals(values: Array) -> int | None:
    """Finds the fewest decimal places that hold all the values, allowing for float32's rounding."""
    for decimals in range(MAX_DECIMALS + 1):
        rounded = values.round(decimals)
        if ((rounded == values) | (rounded.astype(np.float32) == values)).all():
            return decimals
        if np.abs(values).max() >= 10.0 ** (_MAX_DIGITS - decimals - 1):
            break
    return None


def _quantiles(values: Array, counts: Array) -> Array:
    """Takes evenly spaced quantiles. With few rows, they are the sorted values themselves."""
    distinct, places = np.unique(values, return_inverse=True)
    ends = np.cumsum(np.bincount(places, counts))
    n_points = min(max(round(ends[-1]), len(distinct)), _MAX_POINTS)
    return distinct[np.searchsorted(ends, (np.arange(n_points) + 0.5) * ends[-1] / n_points)]


def _spread(points: Array) -> float:
    """Computes the median absolute deviation, leaving out the points that equal the median."""
    distances = np.abs(points - np.median(points))
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def smallest_step(points: Array, decimals: int | None) -> float:
    return 1e-6 * _spread(points) if decimals is None else 10.0**-decimals


def _step(points: Array, decimals: int | None) -> float:
    """Finds the greatest common divisor of the differences, such as 500 for prices in 500s."""
    step, differences = smallest_step(points, decimals), np.diff(np.unique(points))
    if decimals is None or len(differences) < 2:
        return step
    return step * math.gcd(*(round(difference / step) for difference in differences))


def _roundness(points: Array, step: float) -> Array:
    """Estimates the proportion of values that were rounded to each of `ROUND_MULTIPLES`."""
    steps = np.round(points / step)
    found = (steps[:, None] % ROUND_MULTIPLES == 0).mean(axis=0)
    # A value that was rounded to 10 is a multiple of 50 one time in five.
    by_chance = np.minimum(ROUND_MULTIPLES / ROUND_MULTIPLES[:, None], 1)
    proportions = np.linalg.solve(by_chance, found).clip(min=0)
    return proportions / proportions.sum()


def _edges_of_voids(points: Array, step: float) -> Array:
    """Far values get bins of their own, if they are too many to be dropped as strays."""
    sides = fences.sides(points, fences.find(points) or [-np.inf, np.inf])
    ends = points[sides == 0][[0, -1]]
    margin = step * (np.floor(np.ptp(ends) / 10 / step) + 0.5)
    has_group = [np.sum(sides == side) > _TAIL_POINTS / 2 for side in (-1, 1)]
    nearest = [points[sides < 0].max(initial=-np.inf), points[sides > 0].min(initial=np.inf)]
    return (ends + np.array([-margin, margin]))[has_group & (np.abs(nearest - ends) > margin)]


def _edges(points: Array, decimals: int | None, step: float, n_rows: float) -> Array:
    """Each spike gets a narrow bin. The rest are cut at quantiles, most finely in the tails.

    Edges lie half-way between two values that the column could hold.
    """
    distinct, counts = np.unique(points, return_counts=True)
    least = max(_SPIKE_FRACTION, SPIKE_ROWS / n_rows) if len(distinct) > 1 else 0
    spikes = distinct[counts >= least * len(points)]
    edges = [spikes - step / 2, spikes + step / 2]
    if len(rest := points[~np.isin(points, spikes)]):
        wanted = _BINS_PER_CUBE_ROOT * np.cbrt(n_rows * len(rest) / len(points))
        n_bins = int(np.clip(wanted, 2, _MAX_BINS))
        levels = np.sin(np.pi / 2 * np.arange(1, n_bins) / n_bins) ** 2
        margin = min(_TAIL_POINTS / len(rest), 0.25)
        levels = np.clip(levels, margin, 1 - margin)
        last = np.searchsorted(distinct, rest[(levels * (len(rest) - 1)).astype(int)])
        last = np.minimum(last, len(distinct) - 2)
        below, above = distinct[last], distinct[last + 1]
        middles = below + step * (np.floor((above - below) / step / 2 - 0.25) + 0.5)
        edges.append(middles[~np.isin(below, spikes) & ~np.isin(above, spikes)])
    ordered = np.unique(np.concatenate([*edges, _edges_of_voids(points, step)]))
    ordered = ordered if decimals is None else ordered.round(decimals + 1)
    return ordered[np.diff(ordered, prepend=-np.inf) > step / 4]


@dataclass
class Bins:
    """Bin k runs from edge k - 1 to edge k. The first and the last have no outer end.

    It keeps a summary of each bin, and none of the training values apart from the spikes.
    """

    edges: Array
    decimals: int | None
    step: float  # between the values that the column could hold
    counts: Array
    means: Array
    deviations: Array  # standard ones
    limits: Array  # of the draws, just inside the training range
    tail_scales: Array  # with these, about half of each outer bin lies beyond its median
    roundness: Array

    @classmethod
    def of(cls, values: Array, counts: Array) -> "Bins":
        decimals = _decimals(values)
        points = _quantiles(values if decimals is None else values.round(decimals), counts)
        step = _step(points, decimals)
        edges = _edges(points, decimals, step, counts.sum())
        # A slip of the pen must not move its bin's mean, or come back in samples.
        bins = cls.summarising(points, edges, decimals, step)
        least = _STRAY_PROBABILITY / bins.counts[bins.codes(points)]
        is_stray = bins.log_tail_probabilities(points) < np.log(least)
        bins = cls.summarising(points[~is_stray], edges, decimals, step)
        # A bin's middle counts as one more row, so that no mean is one person's value.
        low, high = bins._ends()
        blurred = (bins.counts * bins.means + (low + high) / 2) / (bins.counts + 1)
        return replace(bins, means=np.where(bins._is_narrow(), bins.means, blurred))

    @classmethod
    def summarising(cls, points: Array, edges: Array, decimals: int | None, step: float) -> "Bins":
        """`points` are sorted values, which each stand for equally many rows."""
        contents = np.split(points, np.searchsorted(points, edges, side="right"))
        counts = np.array([len(content) for content in contents], float)
        middles = np.convolve(np.pad(edges, 1, "edge"), [0.5, 0.5], "valid")
        for k in np.flatnonzero(counts == 0):  # an empty bin borrows the nearest point
            contents[k] = points[[np.abs(points - middles[k]).argmin()]]
        # Measured from a bin's first point, so that a spike's mean is exact and its deviation 0.
        means = np.array([content[0] + np.mean(content - content[0]) for content in contents])
        deviations = np.array([np.std(content - content[0]) for content in contents])

        outward, outer_edges, extremes = np.array([-1, 1]), edges[[0, -1]], points[[0, -1]]
        limits = extremes - outward * np.maximum(outward * (extremes - outer_edges), 0) / 10
        medians = np.array([np.median(contents[0]), np.median(contents[-1])])
        distances = np.maximum(outward * (medians - outer_edges), _spread(points) / 10)
        tail_scales = distances / (2 ** (1 / _TAIL_POWER) - 1)
        varied = [content for content in contents if np.ptp(content)]  # so without the spikes
        roundness = _roundness(np.concatenate(varied or contents), step)
        return cls(edges, decimals, step, counts, means, deviations, limits, tail_scales, roundness)

    def _ends(self) -> tuple[Array, Array]:
        ends = np.clip([-np.inf, *self.edges, np.inf], *self.limits)
        return ends[:-1], ends[1:]

    def _is_narrow(self) -> Array:
        """Tells whether each bin has room for only one value."""
        low, high = self._ends()
        return high - low < 1.25 * self.step

    @property
    def is_spike(self) -> Array:
        return (self.counts >= SPIKE_ROWS) & (self.deviations == 0)

    @property
    def is_skewed(self) -> bool:
        """Tells whether the column is like amounts of money: never negative, with a long tail."""
        return self.limits[0] >= 0 and fences.is_skewed(self.means.repeat(self.counts.astype(int)))

    def straightened(self, values: Array) -> Array:
        """Takes a skewed column to a log scale, and leaves any other as it is."""
        return np.log(np.maximum(values, 0) + self._offset) if self.is_skewed else values

    def unstraightened(self, values: Array) -> Array:
        return np.exp(values) - self._offset if self.is_skewed else values

    @property
    def _offset(self) -> float:
        return float(self.means[self.means > 0].min()) / 2

    def without_strays(self, values: Array) -> Array:
        return np.clip(values, *(self.limits + self.tail_scales * [-1, 1] / _TAIL_POWER))

    def codes(self, values: Array) -> Array:
        return np.where(np.isnan(values), -1, np.searchsorted(self.edges, values))

    def rounded(self, values: Array) -> Array:
        if self.decimals is None:
            return values
        return values.round(self.decimals) + 0.0  # which turns -0.0 into 0.0

    def on_step(self, values: Array, shifts: Array | float = 0.0) -> Array:
        """Finds the nearest values that the column could hold, within its range plus `shifts`."""
        low, high = (limit + shifts for limit in self.limits)
        values = np.clip(values, low, high).clip(min=0 if self.limits[0] >= 0 else -np.inf)
        origin = self.edges[0] + self.step / 2
        if self.decimals is None:
            return values
        return self.rounded(origin + self.step * np.round((values - origin) / self.step))

    def log_tail_probabilities(self, values: Array) -> Array:
        """Gives the log of the part of an outer bin beyond each value, or 0 in an inner bin."""
        low, high = self.tail_scales
        distances = np.maximum((self.edges[0] - values) / low, (values - self.edges[-1]) / high)
        return -_TAIL_POWER * np.log1p(np.maximum(distances, 0))

    def log_densities(self, values: Array) -> Array:
        """Given its bin, a value is uniform, or in the outer two bins has a Pareto tail."""
        low, high = self.tail_scales / _TAIL_POWER
        widths = np.concatenate([[low], np.diff(self.edges), [high]])
        falls = (1 + 1 / _TAIL_POWER) * self.log_tail_probabilities(values)
        return falls - np.log(widths)[self.codes(values)]

    def draw(self, codes: Array, rng: np.random.Generator) -> Array:
        """Draws from a beta distribution over each bin, with the bin's mean and deviation."""
        low, high = self._ends()
        widths = np.maximum(high - low, self.step)
        means = np.clip((self.means - low) / widths, 0.01, 0.99)
        variances = np.maximum(np.square(self.deviations / widths), 1e-12)
        # The fewer rows a bin has, the less closely its draws may gather around them.
        concentrations = np.clip(means * (1 - means) / variances - 1, 0.5, self.counts + 1)
        places = rng.beta((concentrations * means)[codes], (concentrations * (1 - means))[codes])
        drawn = low[codes] + widths[codes] * np.clip(places, 1e-6, 1 - 1e-6)
        if self.decimals is not None:
            coarse = self.step * rng.choice(ROUND_MULTIPLES, drawn.shape, p=self.roundness)
            rounder = coarse * np.round(drawn / coarse)
            drawn = np.where((coarse > self.step) & (self.codes(rounder) == codes), rounder, drawn)
        return self.on_step(np.where(self._is_narrow()[codes], self.means[codes], drawn))

    def covariance(self) -> Array:
        """Builds the prior covariance of a unit's weights, which is high for nearby bins."""
        centred = self.means - np.average(self.means, weights=self.counts)
        variance = np.average(centred**2 + self.deviations**2, weights=self.counts)
        values = np.clip(centred / np.sqrt(variance or 1), -4, 4)
        ranks = ndtri((np.cumsum(self.counts) - self.counts / 2 + 0.5) / (self.counts.sum() + 1))
        if self.is_skewed:  # a line through the values would hardly tell the lower bins apart
            values = ranks
        curve = np.exp(-np.square(ranks[:, None] - ranks) / 2)
        return _LINE * np.outer(values, values) + _CURVE * curve + np.diag(_ALONE + self.is_spike)
