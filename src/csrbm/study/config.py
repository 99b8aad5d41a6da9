"""The typed form of config.yaml, which documents each key."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from csrbm.core.distortion import Distortion
from csrbm.core.partition import MAX_ENUMERATED_UNITS
from csrbm.estimators.deep import DBN
from csrbm.study import methods

Item = TypeVar("Item")
_SCALAR: TypeAdapter[Any] = TypeAdapter(
    Annotated[int | float | bool | str, Field(union_mode="left_to_right")]
)
PAPER_METHODS = ("plain", "squared_error", "cross_entropy", "competitive")


class ConfigError(ValueError):
    """The message names each bad key."""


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
Maybe = Annotated[Item | None, BeforeValidator(_null)]
Option = Annotated[int | float | bool | str, BeforeValidator(_typed)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
Share = Annotated[float, Field(ge=0, lt=1)]
Size = Annotated[PositiveFloat, AfterValidator(_share_or_count)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Target = Literal[
    "fig2",
    "fig3",
    "table1",
    "table2",
    "baselines",
    "frontier",
    "readings",
    "dynamics",
    "likelihood",
    "memory",
    "samples",
    "claims",
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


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

    @model_validator(mode="after")
    def _own_data_is_usable(self) -> Self:
        if self.path is None:
            return self
        self.path = str(Path(self.path).expanduser())
        path = Path(self.path)
        if "{" in self.path:
            raise ValueError("Snakemake reads braces in a path as wildcards: rename the file")
        if not path.exists():
            raise ValueError(f"path {self.path!r} does not exist")
        if not path.is_dir() and path.suffix.lower() not in (".npz", ".csv", ".tsv", ".txt"):
            raise ValueError("path must be a folder of IDX files, an .npz, a .csv or a .tsv")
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
    epochs: PositiveInt
    batch_size: PositiveInt
    gibbs_steps: PositiveInt
    sample_visible: Maybe[bool]
    weight_decay: NonNegativeFloat
    tol: NonNegativeFloat


class Method(Section):
    label: str | None = None
    model: Literal["rbm", "som"] = "rbm"
    penalty: Maybe[str] = None
    options: dict[str, Option] = {}
    tune: Maybe[str] = None
    grid: Annotated[
        list[Annotated[int | float, BeforeValidator(_typed)]], AfterValidator(_distinct)
    ] = []

    @model_validator(mode="after")
    def _builds_an_estimator(self) -> Self:
        if self.penalty and self.model == "som":
            raise ValueError("a SOM takes no penalty")
        if self.penalty and self.penalty not in methods.penalty_classes():
            raise ValueError(f"penalty must be one of {sorted(methods.penalty_classes())}")
        if bool(self.tune) != bool(self.grid):
            raise ValueError("tune and grid go together")
        self.check_values([*self.grid] or [0])
        return self

    def check_values(self, values: list[float]) -> None:
        for value in values:
            methods.feature_learner(self.spec, {}, value, 1, 0).check_parameters()

    @property
    def spec(self) -> dict[str, Any]:
        """All that training depends on."""
        return self.model_dump(exclude={"label", "grid"})


class Sweep(Section):
    methods: Distinct[Name]
    hidden_units: Distinct[PositiveInt]


class SVM(Section):
    kernels: Distinct[Literal["linear", "rbf"]]
    C: PositiveFloat
    gamma: Literal["auto", "scale"] | PositiveFloat


class Frontier(Section):
    n_seeds: PositiveInt
    values: Annotated[dict[Name, Distinct[NonNegativeFloat]], Field(min_length=1)]


class Comparison(Section):
    hidden_units: PositiveInt
    filter_units: PositiveInt
    baselines: list[Name]
    readings: list[Name]
    frontier: Frontier


class Recipe(Section):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    batch_size: PositiveInt = 100
    weight_decay: NonNegativeFloat = 0.0
    dropout: Share = 0.0
    input_dropout: Share = 0.0
    label_smoothing: Share = 0.0
    adversarial: NonNegativeFloat = 0.0
    distortion: Maybe[dict[str, NonNegativeFloat]] = None

    @model_validator(mode="after")
    def _distortion_is_valid(self) -> Self:
        Distortion().set_params(**self.distortion or {}).validate()
        return self


class Arm(Section):
    method: Name = "plain"
    model: Literal["dbm", "dbn", "joint_dbm", "unpretrained"] = "dbm"
    recipe: Name = "standard"
    n_seeds: PositiveInt | None = None


class Joint(Section):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    chains: PositiveInt
    gibbs_steps: PositiveInt


class Deep(Section):
    hidden_layer_sizes: Annotated[list[PositiveInt], Field(min_length=1)]
    mean_field_steps: NonNegativeInt
    joint: Joint
    recipes: dict[Name, Recipe]
    arms: Distinct[Arm]


class Likelihood(Section):
    hidden_units: Annotated[int, Field(gt=0, le=MAX_ENUMERATED_UNITS)]
    epochs: PositiveInt


class Memory(Section):
    hidden_units: PositiveInt
    epochs: PositiveInt
    corruption: Share
    noise: Distinct[Share]
    trials: PositiveInt


class Samples(Section):
    hidden_units: PositiveInt
    epochs: PositiveInt
    count: PositiveInt
    steps: PositiveInt


class Config(Section):
    run: Name
    targets: Distinct[Target]
    seeds: Distinct[Seed]
    tuning_seed: Seed
    checkpoint_seconds: NonNegativeFloat
    data: Data
    training: Training
    methods: dict[Name, Method]
    sweep: Sweep
    svm: SVM
    comparison: Comparison
    deep: Deep
    likelihood: Likelihood
    memory: Memory
    samples: Samples

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        if self.run == "reference":
            raise ValueError("run: results/reference holds the published run; pick another name")
        uses = {
            "sweep.methods": self.sweep.methods,
            "comparison.baselines": self.comparison.baselines,
            "comparison.readings": self.comparison.readings,
            "comparison.frontier.values": list(self.comparison.frontier.values),
            "deep.arms": [arm.method for arm in self.deep.arms],
        }
        for key, names in uses.items():
            if unknown := [name for name in names if name not in self.methods]:
                raise ValueError(f"{key}: {unknown[0]!r} is not among {list(self.methods)}")
        for name, values in self.comparison.frontier.values.items():
            if not self.methods[name].tune:
                raise ValueError(f"comparison.frontier.values: {name!r} has no option to tune")
            self.methods[name].check_values(values)
        for arm in self.deep.arms:
            if arm.recipe not in self.deep.recipes:
                raise ValueError(f"deep.arms: the recipe {arm.recipe!r} is not in deep.recipes")
            if self.methods[arm.method].model != "rbm":
                raise ValueError(f"deep.arms: {arm.method!r} is no RBM, so it cannot be stacked")
            DBN().set_params(**methods.parameters(self.methods[arm.method].spec, {}, 0))
        return self

    @model_validator(mode="after")
    def _sampling_suits_the_data(self) -> Self:
        if self.training.sample_visible is None:
            self.training.sample_visible = self.data.path is None
        return self

    @property
    def labels(self) -> dict[str, str]:
        return {name: method.label or name for name, method in self.methods.items()}


def load_config(raw: dict[str, Any]) -> Config:
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        lines = []
        for problem in error.errors():
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                message = "unknown key"
            elif not isinstance(problem["input"], dict):
                message += f" (found {problem['input']!r})"
            key = ".".join(map(str, problem["loc"]))
            lines.append(f"  {key}: {message}" if key else f"  {message}")
        raise ConfigError("The config is not valid:\n" + "\n".join(lines)) from None
