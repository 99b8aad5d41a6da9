"""A table from a file, with an `RBMDensity` that fills it, imitates it or finds its odd rows."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches
from tqdm.auto import tqdm

from csrbm.data import columns, missing_codes, spelling, table
from csrbm.data.raw import DataError, Options
from csrbm.data.table import with_columns
from csrbm.tables import disclosure
from csrbm.tables.density import RBMDensity
from csrbm.tables.density.variables import Variables

_N_SHOWN_ROWS, _CHUNK_ROWS = 5, 2000
_HIDDEN = 0.2  # of a column's known cells, to test the fillings on


def _note(text: str) -> None:
    print(text, file=sys.stderr)


def _in_chunks(work: Callable[[slice], pd.DataFrame], n_rows: int, title: str) -> pd.DataFrame:
    chunks = list(gen_batches(n_rows, _CHUNK_ROWS))
    return pd.concat([work(chunk) for chunk in tqdm(chunks, title, unit="chunk", disable=None)])


def _imputed(model: RBMDensity, values: pd.DataFrame) -> pd.DataFrame:
    return _in_chunks(lambda rows: model.impute(values.iloc[rows]), len(values), "Filling")


def _values(column: columns.Column, cells: pd.Series) -> pd.Series:
    """A blank tick box is an answer, and not a missing value."""
    if column.is_tick_box:
        return pd.Series(~column.is_gap(cells), cells.index)
    return column.read(cells)


def _accuracy(truth: pd.Series, guesses: pd.Series, known: pd.Series) -> str:
    if truth.empty:
        return "Too few cells are known for a test."
    if truth.dtype == "category":
        ours, simple = (guesses == truth).mean(), (truth == known.mode()[0]).mean()
        return f"Of {len(truth):,} hidden cells, {ours:.0%} right (commonest value: {simple:.0%})."
    ours, simple = (guesses - truth).abs().mean(), (known.mean() - truth).abs().mean()
    return f"On {len(truth):,} hidden cells, off by {ours:.3g} (the column's mean: {simple:.3g})."


class ModelledTable:
    """Each command is a method, which returns the cells to write and a summary."""

    def __init__(self, path: Path, options: Options, settings: dict[str, Any]) -> None:
        self.sheet, self.settings = table.read(path, options), settings
        options = self.sheet.options
        self.cells = missing_codes.blanked(self.sheet.cells, options)
        self.columns = columns.describe(self.cells.drop(self.sheet.empty_rows), options)
        used = columns.used(self.columns, f"{path} has no column of numbers or categories.")
        self.used = {column.name: column for column in used}
        self.values = pd.DataFrame({c.name: _values(c, self.cells[c.name]) for c in used})
        numbers = self.values.select_dtypes("number")
        missing_codes.ask(numbers.columns, numbers.to_numpy(), options)
        for column in self.columns:
            if column.is_tick_box:
                _note(f"{column.name!r} has one value, so blank means no. If not, type each no.")
            elif column.kind in ("identifier", "text", "date", "row number"):
                _note(f"{column.name!r} is {column.treatment}. --categorical would model it.")
            elif not column.is_used:
                _note(f"{column.name!r} is {column.treatment}.")

    def _fit(self, values: pd.DataFrame) -> RBMDensity:
        return RBMDensity(verbose=1, **self.settings).fit(values.drop(self.sheet.empty_rows))

    def _spelt(self, name: str, values: pd.Series) -> list[str]:
        if self.used[name].is_tick_box:
            tick = spelling.escaped(self.used[name].categories[0])
            return [tick if is_ticked else "" for is_ticked in values]
        return list(map(self.used[name].spell, values))

    def mask(self) -> pd.DataFrame:
        """1 for each cell that `impute` fills, and 0 for the others."""
        return self.values.isna().reindex(columns=self.cells.columns, fill_value=False).astype(int)

    def _test_fillings(self, counts: pd.Series) -> list[str]:
        """A model has seen its training cells, so a second one learns without some of them."""
        _note("Fitting again with some known cells hidden, to test the fillings")
        rng, rest = np.random.default_rng(self.settings["random_state"]), self.values.copy()
        hidden = {x: rest[x].dropna().sample(frac=_HIDDEN, random_state=rng) for x in counts.index}
        for name, truth in hidden.items():
            rest.loc[truth.index, name] = np.nan
        guesses = _imputed(self._fit(rest), rest)
        return [
            f"  {name!r}: {counts[name]:,} filled. "
            + _accuracy(truth, guesses.loc[truth.index, name], rest[name])
            for name, truth in hidden.items()
        ]

    def impute(self, draws: int | None) -> tuple[pd.DataFrame, str]:
        is_gap = self.values.isna()
        counts = is_gap.sum()[is_gap.any()]
        lines = [f"Gaps filled: {counts.sum():,}. Rows with one: {is_gap.any(axis=1).sum():,}."]
        if counts.empty:
            versions = [self.values] * (draws or 1)
        elif draws:
            model = self._fit(self.values)
            _note(f"Drawing {draws:,} copies")
            versions = model.draw_imputations(self.values, draws)
        else:
            versions = [_imputed(self._fit(self.values), self.values)]
        copies = []
        for number, filled in enumerate(versions, start=1):
            cells = self.sheet.cells.copy()
            for name in counts.index:
                cells.loc[is_gap[name], name] = self._spelt(name, filled.loc[is_gap[name], name])
            copies.append(with_columns(cells, draw=str(number)) if draws else cells)
        if not counts.empty:
            lines += self._test_fillings(counts)
        others = [column for column in self.columns if column.name not in counts]
        if left := [c.name for c in others if c.is_gap(self.cells[c.name]).any()]:
            lines.append(f"Blanks stay in {', '.join(map(repr, left))}, for the reasons above.")
        return pd.concat(copies), "\n".join(lines)

    def _withhold_rare_text(self) -> None:
        """Leave out or replace what could point to a person, unless it is --categorical."""
        declared = [columns.find(name, self.cells, "") for name in self.sheet.options.categorical]
        for name in self.values.select_dtypes(exclude="number").columns.difference(declared):
            counts = self.used[name].read(self.cells[name]).value_counts()
            common = counts.index[counts >= disclosure.MIN_ROWS].tolist()
            if not common or len(counts) > disclosure.MAX_CATEGORIES:
                del self.values[name], self.used[name]
                _note(f"{name!r} is left out: it could point to a person. --categorical keeps it.")
            elif len(common) < len(counts):
                values = self.values[name].astype(object)
                values[values.notna() & ~values.isin(common)] = "other"
                self.values[name] = values.astype("category")
                self.used[name] = replace(self.used[name], categories=sorted(set(values.dropna())))
                _note(f"In {name!r}, rare values become 'other'. --categorical keeps them.")
        if not self.used:
            raise DataError("No column is left to sample. Name those to keep in --categorical.")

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
            elif column.kind == "number":
                low, high = self.values[name].agg(["min", "max"])
                if missing_codes.is_far(value, low, high):
                    known = f"{column.spell(low)} to {column.spell(high)}"
                    raise DataError(
                        f"--given: {text} is far outside the range of {name!r}, {known}"
                    )
            conditions[name] = value
        # What the model would refuse, before the wait for it.
        Variables.of(self.values, np.ones(len(self.values)), None, False).fixed_entries(conditions)
        return conditions

    def sample(self, rows: int, given: list[tuple[str, str]]) -> tuple[pd.DataFrame, str]:
        self._withhold_rare_text()
        conditions = self._conditions(given)
        model, real = self._fit(self.values), self.values.drop(self.sheet.empty_rows)

        def draw(chunk: slice) -> pd.DataFrame:
            n_rows, seed = chunk.stop - chunk.start, self.settings["random_state"] + chunk.start
            return model.sample(n_rows, given=conditions, missing_like=real, random_state=seed)

        drawn = _in_chunks(draw, rows, "Sampling").reset_index(drop=True)
        cells = pd.DataFrame(index=drawn.index)
        for column in self.columns:
            if column.name in self.used:
                cells[column.name] = self._spelt(column.name, drawn[column.name])
            elif column.kind == "constant" and len(real) >= disclosure.MIN_ROWS:
                cells[column.name] = spelling.escaped(self.cells.loc[real.index[0], column.name])
        return cells, disclosure.report(drawn, real)

    def outliers(self) -> tuple[pd.DataFrame, str]:
        model = self._fit(self.values)

        def judge(chunk: slice) -> pd.DataFrame:
            """The expected value is what `impute` would put in the odd cell."""
            values = self.values.iloc[chunk]
            found = model.outliers(values).sort_index().assign(expected="")
            is_odd = found["column"].to_numpy()[:, None] == values.columns.to_numpy()
            guesses = model.impute(values.mask(is_odd))
            for name, lines in found.groupby("column").groups.items():
                found.loc[lines, "expected"] = self._spelt(name, guesses.loc[lines, name])
            return found

        ranking = _in_chunks(judge, len(self.values), "Judging")
        ranking = ranking.sort_values("surprise", ascending=False, kind="stable")
        decimal = next((c.decimal for c in self.used.values() if c.kind == "number"), "point")
        surprise = columns.Column("surprise", "number", decimal=decimal, places=2)
        cells = with_columns(
            self.sheet.cells.loc[ranking.index],
            line=ranking.index.astype(str),
            surprise=list(map(surprise.spell, ranking["surprise"])),
            odd_column=ranking["column"].fillna("").map(spelling.escaped),
            expected=ranking["expected"],
        )
        lines = [
            f"  line {row.Index}: {row.column!r} is {cells.loc[row.Index, row.column]!r}, where "
            f"{row.expected!r} is expected (surprise {row.surprise:.1f})"
            for row in ranking.dropna().head(_N_SHOWN_ROWS).itertuples()
        ]
        usual = f"Chance alone can give the first a surprise of about {np.log(len(cells)):.0f}."
        return cells, "\n".join(["The oddest rows:", *lines, usual])
