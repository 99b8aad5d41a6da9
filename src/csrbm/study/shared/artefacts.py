"""What every `present.py` uses to write its tables and figures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import matplotlib
from matplotlib.figure import Figure
from pandas import DataFrame, Series

from csrbm.atomic import atomic_write
from csrbm.plots import style
from csrbm.reporting import tables
from csrbm.reporting.typeset import Column, cells
from csrbm.study.shared import records
from csrbm.study.shared.records import Spec

DATA_LABELS = {"mnist": "MNIST", "fashion-mnist": "Fashion-MNIST"}
PLAIN_MODEL = "Validation chose lambda = 0, so this is the plain model."


@dataclass
class Context:
    """What a table or a figure may know beside its sources."""

    data: Spec  # as provenance/data.json
    config: Spec = field(default_factory=dict)

    @classmethod
    def read(cls, summary: Path, config: Spec) -> Self:
        return cls(records.read(summary), config)

    @property
    def labels(self) -> dict[str, str]:
        methods = self.config.get("methods", {})
        return {name: method["label"] or name for name, method in methods.items()}

    @property
    def data_label(self) -> str:
        name: str = self.data["name"]
        return DATA_LABELS.get(name, name)

    @property
    def description(self) -> str:
        training = self.config["training"]
        unit = "epochs" if training["epochs"] else "updates"
        momentum = "with momentum" if training["momentum"] else "without momentum"
        return f"{self.data_label}, {training[unit]:,} {unit} {momentum}"

    @property
    def accuracy_label(self) -> str:
        return f"{self.data['evaluate_on'].capitalize()} accuracy (%)"

    def is_plain_model(self, runs: DataFrame) -> Series:
        """Say of each row whether tuning switched its method's penalty off."""
        methods = self.config["methods"]
        tuned = [name for name, method in methods.items() if method["tune"] == "strength"]
        return runs["method"].isin(tuned) & (runs["strength"].isna() | runs["strength"].eq(0))

    def with_notes(self, runs: DataFrame) -> DataFrame:
        return runs.assign(note=self.is_plain_model(runs).map({True: PLAIN_MODEL, False: ""}))

    def write_table(
        self,
        files: list[Path],
        table: DataFrame,
        columns: dict[str, Column] | None = None,
        for_readers: Callable[[DataFrame], DataFrame] = DataFrame.copy,
    ) -> None:
        """The .csv, which is the first file, is left as it is by `columns` and `for_readers`."""
        if "note" in table:
            table = table[[*table.columns.drop("note"), "note"]]
        # Readers' numbers are rounded from the CSV's, so that whoever quotes it agrees with them.
        floats = table.select_dtypes("float").map(lambda value: float(tables.FLOAT_FORMAT % value))
        shown = for_readers(table.assign(**floats))
        if "note" in shown and not shown["note"].any():
            shown = shown.drop(columns="note")
        tables.write_table(table, cells(shown, self.labels, columns), files[0])


def write_figure(files: list[Path], draw: Callable[..., Figure], *arguments: Any) -> None:
    """Call `draw` under the project's style, and save its figure in each file's format."""
    with matplotlib.rc_context(style.RC):
        figure = draw(*arguments)
        for path in files:
            undated = {"CreationDate": None} if path.suffix == ".pdf" else None
            with atomic_write(path) as file:
                figure.savefig(file, format=path.suffix[1:], metadata=undated)
