"""The types from which the config's sections are built."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    TypeAdapter,
)

Item = TypeVar("Item")
_SCALAR: TypeAdapter[Any] = TypeAdapter(
    Annotated[int | float | bool | str, Field(union_mode="left_to_right")]
)


def _distinct(items: list[Item]) -> list[Item]:
    if any(item in items[:i] for i, item in enumerate(items)):
        raise ValueError("an entry is repeated")
    return items


def _typed(value: Any) -> Any:
    """`--config` passes nested values as text, and YAML does so with 1e-3."""
    return _SCALAR.validate_python(value) if isinstance(value, str) else value


def _share_or_count(size: float) -> float:
    if size > 1 and not size.is_integer():
        raise ValueError("give a share below 1, or a whole number of rows")
    return size


def _null(value: Any) -> Any:
    return None if value in ("null", "None") else value


Distinct = Annotated[list[Item], Field(min_length=1), AfterValidator(_distinct)]
MayBeEmpty = Annotated[list[Item], AfterValidator(_distinct)]
Maybe = Annotated[Item | None, BeforeValidator(_null)]
Option = Annotated[int | float | bool | str, BeforeValidator(_typed)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
Share = Annotated[float, Field(ge=0, lt=1)]
Size = Annotated[PositiveFloat, AfterValidator(_share_or_count)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Grid = MayBeEmpty[Annotated[int | float, BeforeValidator(_typed)]]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    def check(self, config: Any) -> None:
        """Raise ValueError if this section does not fit the rest of the config."""

    def check_data(self, rules: set[str], row_shape: tuple[int, ...]) -> None:
        """Raise ValueError if these rules, which are about to run, cannot use such rows."""
