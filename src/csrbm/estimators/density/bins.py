"""A column of numbers as ordered bins, with a density and a way to draw within each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import ndtri

from csrbm.core.arrays import Array

_MAX_POINTS, _MAX_BINS, MAX_DECIMALS = 4096, 24, 6
_BINS_PER_CUBE_ROOT = 3  # of the number of rows
_SPIKE_SHARE, _SPIKE_ROWS = 0.08, 10  # a spike is one value that so many rows have
_TAIL_POWER = 3  # the share of an outer bin that lies beyond a distance falls as this power of it
_TAIL_POINTS = 5  # the fewest in an outer bin, so that stray values do not set its scale
_STRAY_CHANCE = 0.01
# The prior variances of a line and of a curve through a column's weights, and of one weight alone.
_LINE, _CURVE, _ALONE = 16, 3, 0.03


def _decimals(values: Array) -> int | None:
    """The fewest that write all the values, even if those have been through float32."""
    for decimals in range(MAX_DECIMALS + 1):
        rounded = values.round(decimals)
        if ((rounded == values) | (rounded.astype(np.float32) == values)).all():
            return decimals
    return None


def _quantiles(values: Array, counts: Array) -> Array:
    """Evenly spaced ones, which are the sorted values themselves if those are few enough."""
    distinct, places = np.unique(values, return_inverse=True)
    ends = np.cumsum(np.bincount(places, counts))
    n_points = min(max(round(ends[-1]), len(distinct)), _MAX_POINTS)
    return distinct[np.searchsorted(ends, (np.arange(n_points) + 0.5) * ends[-1] / n_points)]


def _spread(points: Array) -> float:
    """Neither a spike nor a stray value moves it much."""
    distances = np.abs(points - np.median(points))
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def _edges(points: Array, decimals: int | None, n_rows: float) -> Array:
    """A narrow bin around each spike. The rest are cut at quantiles, most finely in the tails.

    Edges lie half-way between two values that the column could hold.
    """
    step = 1e-6 * _spread(points) if decimals is None else 10.0**-decimals
    distinct, counts = np.unique(points, return_counts=True)
    least_share = max(_SPIKE_SHARE, _SPIKE_ROWS / n_rows) if len(distinct) > 1 else 0
    spikes = distinct[counts >= least_share * len(points)]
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
    ordered = np.unique(np.concatenate(edges))
    ordered = ordered if decimals is None else ordered.round(decimals + 1)
    return ordered[np.diff(ordered, prepend=-np.inf) > step / 4]


@dataclass
class Bins:
    """Bin k runs from edge k - 1 to edge k. The first and the last have no outer end."""

    edges: Array
    points: Array  # sorted training values, which each stand for the same share of the rows
    decimals: int | None

    @classmethod
    def of(cls, values: Array, counts: Array) -> "Bins":
        decimals = _decimals(values)
        points = _quantiles(values if decimals is None else values.round(decimals), counts)
        bins = cls(_edges(points, decimals, counts.sum()), points, decimals)
        # A slip of the pen must not move its bin's mean, or come back in samples.
        n_alike = np.diff(bins._starts)[bins.codes(points)]
        is_stray = bins.log_share_beyond(points) < np.log(_STRAY_CHANCE / n_alike)
        return cls(bins.edges, points[~is_stray], decimals)

    def codes(self, values: Array) -> Array:
        return np.where(np.isnan(values), -1, np.searchsorted(self.edges, values))

    def rounded(self, values: Array) -> Array:
        return values if self.decimals is None else values.round(self.decimals) + 0.0

    @cached_property
    def _starts(self) -> Array:
        """Of each bin's points, and their end."""
        return np.searchsorted(self.points, [-np.inf, *self.edges, np.inf], side="right")

    @cached_property
    def _contents(self) -> list[Array]:
        """Each bin's points. An empty bin borrows the nearest one."""
        middles = np.convolve(np.pad(self.edges, 1, "edge"), [0.5, 0.5], "valid")
        return [
            self.points[first:stop]
            if stop > first
            else self.points[[np.abs(self.points - middle).argmin()]]
            for (first, stop), middle in zip(pairwise(self._starts), middles, strict=True)
        ]

    @cached_property
    def means(self) -> Array:
        return np.array([points.mean() for points in self._contents])

    @cached_property
    def _tail_scales(self) -> Array:
        """With these, about half of each outer bin lies beyond its median point."""
        medians = [np.median(self._contents[k]) for k in (0, -1)]
        distances = np.maximum((medians - self.edges[[0, -1]]) * [-1, 1], _spread(self.points) / 10)
        return distances / (2 ** (1 / _TAIL_POWER) - 1)

    def log_share_beyond(self, values: Array) -> Array:
        """Of an outer bin: the share that lies further out than the value. Else 0."""
        low, high = self._tail_scales
        distances = np.maximum((self.edges[0] - values) / low, (values - self.edges[-1]) / high)
        return -_TAIL_POWER * np.log1p(np.maximum(distances, 0))

    def log_densities(self, values: Array) -> Array:
        """Within each value's bin: even in an inner one, and Pareto's in the outer two."""
        low, high = self._tail_scales / _TAIL_POWER
        widths = np.concatenate([[low], np.diff(self.edges), [high]])
        falls = (1 + 1 / _TAIL_POWER) * self.log_share_beyond(values)
        return falls - np.log(widths)[self.codes(values)]

    def draw(self, codes: Array, rng: np.random.Generator) -> Array:
        """A point of each bin. One that no other row shares moves toward a neighbour."""
        sizes = np.array([len(points) for points in self._contents])
        points = np.concatenate(self._contents)
        places = np.cumsum(sizes)[codes] - 1 - rng.integers(sizes[codes])
        padded = np.pad(self.points, 1, "edge")
        first, stop = (
            np.searchsorted(self.points, points[places], side) for side in ("left", "right")
        )
        neighbours = padded[first + 2 * rng.integers(2, size=len(codes))]
        moves = (stop - first == 1) * (neighbours - points[places]) * rng.random(len(codes)) / 2
        moved = self.rounded(points[places] + moves)
        return np.where(self.codes(moved) == codes, moved, points[places])

    def covariance(self) -> Array:
        """Of a hidden unit's weights from the bins, in the prior. It teaches their order."""
        values = np.clip((self.means - self.points.mean()) / (self.points.std() or 1), -4, 4)
        ranks = ndtri((self._starts[:-1] + self._starts[1:] + 1) / (2 * len(self.points) + 2))
        is_spike = np.array([len(p) >= _SPIKE_ROWS and p[0] == p[-1] for p in self._contents])
        curve = np.exp(-np.square(ranks[:, None] - ranks) / 2)
        return _LINE * np.outer(values, values) + _CURVE * curve + np.diag(_ALONE + is_spike)
