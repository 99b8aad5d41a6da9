"""A table's file with an `RBMDensity` of it. Each command gives cells to write, and a summary."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from csrbm.data import columns, table
from csrbm.data.raw import DataError, Options
from csrbm.estimators.density import RBMDensity
from csrbm.estimators.density.variables import Variables

_N_SHOWN_ROWS = 5


def _values(column: columns.Column, cells: pd.Series) -> pd.Series:
    """A blank tick box is an answer, and no gap."""
    if column.is_tick_box:
        return pd.Series(~column.is_gap(cells), cells.index)
    return column.read(cells)


def _with_columns(cells: pd.DataFrame, **added: Any) -> pd.DataFrame:
    for name, values in added.items():
        while name in cells:
            name += "_"
        cells = cells.assign(**{name: values})
    return cells


class ModelledTable:
    def __init__(self, path: Path, options: Options, settings: dict[str, Any]) -> None:
        self.sheet = table.read(path, options)
        self.cells, self.settings = self.sheet.cells, settings
        self.columns = columns.describe(self.cells, options, self.sheet.separator)
        used = columns.used(self.columns, f"{path} has no column of numbers or categories.")
        self.used = {column.name: column for column in used}
        self.values = pd.DataFrame(
            {name: _values(column, self.cells[name]) for name, column in self.used.items()}
        )

    def _fit(self) -> RBMDensity:
        for column in self.columns:
            if column.is_tick_box:
                print(f"{column.name!r} has one value, so blank means no", file=sys.stderr)
            elif not column.is_used:
                print(f"{column.name!r} is {column.treatment}", file=sys.stderr)
        return RBMDensity(verbose=1, **self.settings).fit(self.values)

    def _spelt(self, name: str, values: pd.Series) -> list[str]:
        if self.used[name].is_tick_box:
            tick = self.cells[name][self.values[name]].iloc[0]
            return [tick if is_ticked else "" for is_ticked in values]
        return list(map(self.used[name].spell, values))

    def impute(self, draws: int | None) -> tuple[pd.DataFrame, str]:
        is_gap = self.values.isna()
        if not is_gap.any(axis=None):
            versions = [self.values] * (draws or 1)
        elif draws:
            versions = self._fit().draw_imputations(self.values, draws)
        else:
            versions = [self._fit().impute(self.values)]
        copies = []
        for number, filled in enumerate(versions, start=1):
            cells = self.cells.copy()
            for name in is_gap.columns[is_gap.any()]:
                cells.loc[is_gap[name], name] = self._spelt(name, filled.loc[is_gap[name], name])
            copies.append(_with_columns(cells, draw=str(number)) if draws else cells)
        counts = is_gap.sum()
        summary = f"Gaps filled: {counts.sum():,}. Rows with one: {is_gap.any(axis=1).sum():,}."
        others = [column for column in self.columns if not counts.get(column.name)]
        if left := [c.name for c in others if c.is_gap(self.cells[c.name]).any()]:
            summary += f" Blanks stay in {', '.join(map(repr, left))}."
        return pd.concat(copies), summary

    def _conditions(self, given: list[tuple[str, str]]) -> dict[str, Any]:
        conditions: dict[str, Any] = {}
        for typed, text in given:
            name = columns.find(typed, self.cells.columns, "--given")
            if name not in self.used or name in conditions:
                problem = "named twice" if name in conditions else "not modelled"
                raise DataError(f"--given: {name!r} is {problem}")
            place = pd.Index([len(conditions) + 1], name="--given, value")
            column, cells = self.used[name], pd.Series([text], place, name=name)
            value = column.read(cells).iloc[0]
            if column.is_tick_box and (pd.notna(value) or column.is_gap(cells)[0]):
                value = pd.notna(value)
            elif pd.isna(value):
                raise DataError(f"--given: {name!r} cannot be {text!r} ({column.treatment})")
            conditions[name] = value
        # What the model would refuse, before the wait for it.
        Variables.of(self.values, np.ones(len(self.values)), None, False).fixed_entries(conditions)
        return conditions

    def sample(self, rows: int, given: list[tuple[str, str]]) -> tuple[pd.DataFrame, str]:
        conditions = self._conditions(given)
        drawn = self._fit().sample(rows, given=conditions)
        cells = pd.DataFrame(index=drawn.index)
        for column in self.columns:
            if column.is_used:
                cells[column.name] = self._spelt(column.name, drawn[column.name])
            elif column.kind == "constant":
                cells[column.name] = self.cells[column.name].iloc[0]

        real = self.values.dropna()
        known = set(real.itertuples(index=False, name=None))
        copied = np.mean([row in known for row in drawn.itertuples(index=False, name=None)])
        summary = "Each real row has a gap, so copies of them cannot be counted."
        if len(real):
            summary = (
                f"{copied:.1%} of the {rows:,} synthetic rows copy a real row. Among the "
                f"{len(real):,} complete real rows, {real.duplicated(keep=False).mean():.1%} copy "
                "another."
            )
        return cells, f"{summary}\nSynthetic rows can reveal real ones: this promises no privacy."

    def outliers(self) -> tuple[pd.DataFrame, str]:
        ranking = self._fit().outliers(self.values)
        decimal = next((c.decimal for c in self.used.values() if c.kind == "number"), "point")
        surprise = columns.Column("surprise", "number", decimal=decimal, places=2)
        cells = _with_columns(
            self.cells.loc[ranking.index],
            line=ranking.index.astype(str),
            surprise=list(map(surprise.spell, ranking["surprise"])),
            odd_column=ranking["column"].fillna(""),
        )
        lines = [
            f"  line {line}: {name!r} is {self.cells.loc[line, name]!r} (surprise {value:.1f})"
            for line, _, value, name in ranking.dropna()[:_N_SHOWN_ROWS].itertuples()
        ]
        usual = f"Chance alone can give the first a surprise of about {np.log(len(cells)):.0f}."
        return cells, "\n".join(["The oddest rows:", *lines, usual])
