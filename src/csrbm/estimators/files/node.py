"""Checked access to what a file holds. The compiled kernels trust whatever passes here."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from csrbm.core.arrays import Array
from csrbm.estimators.files.archive import ModelFileError

# None stands for any length above zero.
Shape = tuple[int | None, ...]


@dataclass
class Node:
    """A place in a file's tree. Each method returns what is there, or says what is wrong."""

    value: Any
    path: str = ""

    def require(self, holds: Any, expected: str) -> None:
        if not holds:
            raise ModelFileError(f"{self.path or 'its header'} must {expected}")

    def _child(self, key: str | int) -> "Node":
        return type(self)(self.value[key], f"{self.path}/{key}".lstrip("/"))

    def __getitem__(self, key: str) -> "Node":
        self.require(key in self, f"have {key!r}")
        return self._child(key)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    @property
    def is_null(self) -> bool:
        return self.value is None

    def entries(self) -> dict[str, "Node"]:
        self.require(isinstance(self.value, dict), "be a mapping")
        return {key: self._child(key) for key in self.value}

    def items(self, count: int | None = None) -> list["Node"]:
        self.require(isinstance(self.value, list), "be a list")
        self.require(count in (None, len(self.value)), f"have {count} items")
        return [self._child(i) for i in range(len(self.value))]

    def text(self) -> str:
        self.require(isinstance(self.value, str), "be text")
        return self.value

    def one_of(self, choices: Collection[Any]) -> Any:
        is_listed = any(type(self.value) is type(c) and self.value == c for c in choices)
        self.require(is_listed, f"be one of {list(choices)}")
        return self.value

    def integer(self, low: int = 0, high: float = math.inf) -> int:
        holds = type(self.value) is int and low <= self.value <= high
        self.require(holds, f"be an integer from {low} to {high}")
        return self.value

    def number(self, low: float = -math.inf, high: float = math.inf) -> float:
        holds = type(self.value) in (int, float) and math.isfinite(self.value)
        self.require(holds and low <= self.value <= high, f"be a number from {low} to {high}")
        return self.value

    def positive(self) -> float:
        self.require(self.number() > 0, "be positive")
        return self.value

    def array(self, dtype: Any, shape: Shape, low: float = -np.inf, high: float = np.inf) -> Array:
        """Finite and in C order. float64, which a user may have assigned, can stand for float32."""
        self.require(isinstance(self.value, np.ndarray), "be an array")
        found, dtype = self.value, np.dtype(dtype)
        is_wider = (found.dtype, dtype) == (np.float64, np.float32)
        self.require(found.dtype == dtype or is_wider, f"hold {dtype}, not {found.dtype}")
        fits = found.ndim == len(shape) and all(
            length > 0 if wanted is None else length == wanted
            for length, wanted in zip(found.shape, shape, strict=True)
        )
        self.require(fits, f"have shape {shape}, not {found.shape}".replace("None", "n"))
        with np.errstate(over="ignore"):
            array = np.ascontiguousarray(found, dtype)
        self.require(np.isfinite(array).all(), "be finite")
        self.require(((low <= array) & (array <= high)).all(), f"lie between {low} and {high}")
        return array

    def arrays(self, dtype: Any, shapes: list[Any], low: float = -np.inf) -> list[Array]:
        pairs = zip(self.items(len(shapes)), shapes, strict=True)
        return [item.array(dtype, shape, low) for item, shape in pairs]

    def floats(self, shape: Shape) -> Array:
        """Of either precision."""
        is_single = getattr(self.value, "dtype", None) == np.float32
        return self.array(np.float32 if is_single else np.float64, shape)

    def bits(self, dtype: Any, shape: Shape) -> Array:
        array = self.array(dtype, shape)
        self.require(((array == 0) | (array == 1)).all(), "hold 0s and 1s")
        return array

    def permutation(self, length: int | None) -> Array:
        array = self.array(np.int64, (length,))
        self.require((np.sort(array) == np.arange(len(array))).all(), "be a permutation")
        return array
