"""The config's `specifications` section."""

from itertools import product
from typing import Any, Literal

from pydantic import NonNegativeFloat, PositiveInt

from csrbm.study.shared.methods import SPARSE_BASELINES
from csrbm.study.shared.schema import Distinct, MayBeEmpty, Name, Section, Share
from csrbm.study.shared.work import Work

# The paper read word for word: zero biases, no momentum, the usual spread, one row at a time.
_LITERAL = ("zeros", 0, 0.01, 1, 16)
OWN_DATA = "data"  # stands for the run's own data, in the names of files


class Choices(Section):
    visible_init: Distinct[Literal["data", "zeros"]]
    momentum: Distinct[Share]
    initial_spread: Distinct[NonNegativeFloat]
    batch_size: Distinct[PositiveInt]
    hidden_units: Distinct[PositiveInt]


class Settings(Section):
    formulas: MayBeEmpty[Name]
    also_on: MayBeEmpty[Literal["mnist", "fashion-mnist", "digits"]]
    choices: Choices
    updates: dict[PositiveInt, Distinct[PositiveInt]]
    half: bool
    replicates: PositiveInt
    fresh_replicates: PositiveInt
    svm_rows: PositiveInt

    def check(self, config: Any) -> None:
        config.require_methods("specifications.formulas", self.formulas)
        if missing := set(self.choices.batch_size) - set(self.updates):
            raise ValueError(f"specifications.updates has no lengths for batches of {min(missing)}")

    def methods(self, config: Any) -> list[str]:
        names = ["plain", *SPARSE_BASELINES, *config.controls, "competitive", *self.formulas]
        return list(dict.fromkeys(names))

    def cells(self, config: Any) -> dict[str, dict[str, Any]]:
        """Return each combination of choices that runs, by the name of its folder.

        The half holds those whose places in their lists add up to an even number. With two values
        to each of six choices, any five then appear in all their combinations equally often.
        The paper's literal setting runs even if it lies in the other half.
        """
        others = [name for name in self.also_on if config.data.path or name != config.data.name]
        choices = {"data": [OWN_DATA, *others], **self.choices.model_dump()}
        cells = []
        for picks in product(*map(enumerate, choices.values())):
            places, values = zip(*picks, strict=True)
            if not self.half or sum(places) % 2 == 0 or values[1:] == _LITERAL:
                cells.append(dict(zip(choices, values, strict=True)))
        return {"_".join(map(str, cell.values())): cell for cell in cells}

    def columns(self, config: Any, cell: dict[str, Any]) -> dict[str, Any]:
        own = "own data" if config.data.path else config.data.name
        return cell | ({"data": own} if cell["data"] == OWN_DATA else {})

    def data_file(self, cell: dict[str, Any]) -> str:
        name = "own" if cell["data"] == OWN_DATA else f"further_{cell['data']}"
        return f"specifications/{name}.npz"

    def further_data(self, config: Any, name: str) -> dict[str, Any]:
        """Return the settings of a named data set without its test rows."""
        settings = config.data.model_dump(exclude={"dir", "mirrors"})
        of_own_data = dict.fromkeys(["path", "scale", "image_shape"])
        return settings | of_own_data | {"name": name, "evaluate_on": "validation"}

    def training(self, config: Any, cell: dict[str, Any]) -> dict[str, Any]:
        shared = config.training.without_length
        return {name: cell.get(name, value) for name, value in shared.items()}

    def lengths(self, cell: dict[str, Any]) -> list[int]:
        return sorted(self.updates[cell["batch_size"]])

    def seeds(self, config: Any) -> list[int]:
        return config.first_seeds(self.replicates)

    def fresh_seeds(self, config: Any) -> list[int]:
        """They follow all that have screened or tuned."""
        tuning = [s for units in self.choices.hidden_units for s in config.tuning_seeds_at(units)]
        first = max(*self.seeds(config), *tuning) + 1
        return list(range(first, first + self.fresh_replicates))

    def search(self, config: Any, cell: dict[str, Any], method: str) -> dict[str, Any]:
        return config.search(method, cell["hidden_units"]) | {"updates": self.lengths(cell)}

    def tuning_work(self, config: Any, cell: dict[str, Any], method: str) -> Work:
        return self.work(cell, config.n_tuning_fits(method, cell["hidden_units"]))

    def work(self, cell: dict[str, Any], n_fits: int) -> Work:
        # An update of one row costs about as much as a quarter of an update of 100.
        rows = max(self.lengths(cell)) * max(cell["batch_size"], 25)
        return Work(0, cell["hidden_units"], holds_features=True, rows_trained=n_fits * rows)
