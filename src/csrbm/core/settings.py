"""The base of small parameter objects that estimators hold, such as penalties."""

import math
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, ClassVar, Self


def is_built_in(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "csrbm"


@dataclass
class Settings:
    """A dataclass that follows scikit-learn's parameter protocol, so that grids can reach in."""

    # Every subclass by name: what a config may refer to. A user's never displaces csrbm's own.
    registry: ClassVar[dict[str, type["Settings"]]] = {}

    def __init_subclass__(cls) -> None:
        holder = Settings.registry.get(cls.__name__)
        if holder is None or is_built_in(cls) or not is_built_in(holder):
            Settings.registry[cls.__name__] = cls

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The dataclass's fields, so that scikit-learn can clone it and search over them."""
        params = {field.name: getattr(self, field.name) for field in fields(self)}
        if strays := sorted(vars(self).keys() - params.keys()):  # a clone would lose them
            raise TypeError(f"{type(self).__name__} must declare {strays} as dataclass fields")
        return params

    def set_params(self, **params: Any) -> Self:
        """Set fields by name. An unknown name is an error."""
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {name!r}; it has {sorted(known)}"
                )
            setattr(self, name, value)
        return self

    def validate(self) -> None:
        """Raise ValueError for a bad parameter. Estimators call this before they train."""

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            found = getattr(self, name)
            raise ValueError(f"{type(self).__name__}'s {name} must be {expected}, not {found!r}")

    def _require_range(self, name: str, low: float, high: float = math.inf) -> None:
        value = getattr(self, name)
        holds = isinstance(value, Real) and low <= float(value) <= high and math.isfinite(value)
        self._require(name, holds, f"a number from {low} to {high}")
