"""The config's sections that several experiments read. config.yaml documents each key."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from csrbm import own_rules
from csrbm.data import own as own_data
from csrbm.data.raw import refuse_workbook
from csrbm.study.shared import methods, source_code
from csrbm.study.shared.schema import (
    Distinct,
    Grid,
    Maybe,
    Option,
    Section,
    Seed,
    Share,
    Size,
)

# Parameters that the tables state, and the keys that they come from.
_SET_BY_THE_STUDY = {
    "n_components": "hidden_units",
    "hidden_layer_sizes": "deep.hidden_layer_sizes",
    "random_state": "seeds",
    "penalty": "the method's own key `penalty`",
}


def _false_from_text(value: Any) -> Any:
    """--config gives nested values as text."""
    return False if value in ("false", "False") else value


class Data(Section):
    name: Literal["mnist", "fashion-mnist", "digits"]
    dir: Maybe[str]
    mirrors: Maybe[list[str]]
    path: Maybe[str]
    label_column: Maybe[str]
    scale: Maybe[Literal["none", "pixels", "global", "columns"]]
    image_shape: Maybe[tuple[PositiveInt, PositiveInt]]
    split: Literal["random", "official"]
    split_seed: Seed
    subset: Maybe[PositiveInt]
    test_size: Size
    validation_size: Size
    evaluate_on: Literal["test", "validation"]
    encode: bool
    ignore: list[str]
    encoding: Maybe[str]
    categorical: list[str]
    groups: Annotated[Literal[False] | Maybe[str], BeforeValidator(_false_from_text)]
    header: bool
    decimal: Maybe[Literal["point", "comma"]]
    na: Maybe[Literal["gap", "value"]]
    missing: Annotated[Literal[False] | Maybe[list[str] | str], BeforeValidator(_false_from_text)]

    @model_validator(mode="after")
    def _own_data_is_usable(self) -> Self:
        if self.path is None:
            if self.label_column is not None:
                raise ValueError("label_column names a column of your own table: set path too")
            return self
        self.path = str(Path(self.path).expanduser())
        path = Path(self.path)
        if "{" in self.path:
            raise ValueError("Snakemake reads braces in a path as wildcards: rename the file")
        if not path.exists():
            raise ValueError(f"path {self.path!r} does not exist")
        refuse_workbook(path)
        if not own_data.has_a_known_form(path):
            raise ValueError(f"path must be {own_data.FORMS}")
        if self.label_column is None and own_data.is_table(path):
            raise ValueError(f"name the label column of {self.path} in label_column")
        if self.scale is None:
            raise ValueError("your own data needs scale: none, pixels, global or columns")
        return self

    @property
    def folder(self) -> str | None:
        folder = self.dir or os.environ.get("CSRBM_DATA_DIR")
        return str(Path(folder).expanduser()) if folder else None


class Training(Section):
    learning_rate: PositiveFloat
    momentum: Share
    updates: Maybe[PositiveInt]
    epochs: Maybe[PositiveInt]
    batch_size: PositiveInt
    gibbs_steps: PositiveInt
    sample_visible: Maybe[bool]
    weight_decay: NonNegativeFloat
    tol: NonNegativeFloat
    visible_init: Literal["data", "zeros"]
    centered: bool
    initial_spread: NonNegativeFloat

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if self.epochs:
            self.updates = None
        elif not self.updates:
            raise ValueError("give a number of updates or of epochs")
        return self

    @property
    def without_length(self) -> dict[str, Any]:
        return self.model_dump(exclude={"updates", "epochs"})

    @property
    def spec(self) -> dict[str, Any]:
        """An epoch has at least one update, so a budget in updates is never cut short."""
        length = {"epochs": self.epochs or self.updates, "max_updates": self.updates}
        return self.without_length | length


class Method(Section):
    label: str | None = None
    model: Literal["rbm", "som"] = "rbm"
    penalty: Maybe[str] = None
    options: dict[str, Option] = Field(default_factory=dict)
    tune: Maybe[str] = None
    grid: Grid = Field(default_factory=list)

    @model_validator(mode="after")
    def _builds_an_estimator(self) -> Self:
        if self.penalty and self.model == "som":
            raise ValueError("a SOM takes no penalty")
        own = own_rules.options_of(own_rules.find(self.penalty)) if self.penalty else []
        if bool(self.tune) != bool(self.grid):
            raise ValueError("tune and grid go together")
        for name in {*self.options, self.tune} - set(own):
            if name in _SET_BY_THE_STUDY:
                raise ValueError(f"{name} is no option: {_SET_BY_THE_STUDY[name]} sets it")
        for value in self.grid or [0]:
            methods.feature_learner(self.spec, {}, value, 1, 0).check_parameters()
        return self

    @property
    def spec(self) -> dict[str, Any]:
        """Return all that training depends on."""
        code = {"code": source_code.penalty_digest(str(self.penalty))} if self.is_users_own else {}
        options = dict(sorted(self.options.items()))  # their order must rerun nothing
        return self.model_dump(exclude={"label", "grid"}) | {"options": options} | code

    @property
    def is_users_own(self) -> bool:
        return own_rules.is_users_own(self.penalty)


class Replicates(Section):
    by_size: dict[PositiveInt, PositiveInt]
    other_sizes: PositiveInt
    deep: PositiveInt
    checks: PositiveInt
    tuning: dict[PositiveInt, PositiveInt]


class SVM(Section):
    kernels: Distinct[Literal["linear", "rbf"]]
    C: PositiveFloat
    gamma: Literal["auto", "scale"] | PositiveFloat

    def linear(self, rows: int) -> dict[str, Any]:
        """Return the settings of a quicker test: the linear SVM alone, fitted on so many rows."""
        return self.model_dump() | {"kernels": ["linear"], "rows": rows}
