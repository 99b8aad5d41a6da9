"""A table from a file, with an `RBMDensity` that fills it, imitates it or finds its odd rows."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches
from tqdm.auto import tqdm

from csrbm.data import columns, missing_codes, spelling, table
from csrbm.data.columns import Column
from csrbm.data.raw import DataError, Options
from csrbm.data.table import with_columns
from csrbm.tables import disclosure, people
from csrbm.tables.density import RBMDensity
from csrbm.tables.density.filling import Filling
from csrbm.tables.density.structure import CATCH_ALL
from csrbm.tables.density.variables import MAX_CODES, Variables, are_codes

_N_SHOWN_ROWS, _CHUNK_ROWS = 5, 2000
_HIDDEN = 0.2  # of a column's known cells, to test the fillings on


def _note(text: str) -> None:
    print(text, file=sys.stderr)


def _in_chunks(work: Callable[[slice], pd.DataFrame], n_rows: int, title: str) -> pd.DataFrame:
    chunks = list(gen_batches(n_rows, _CHUNK_ROWS))
    return pd.concat([work(chunk) for chunk in tqdm(chunks, title, unit="chunk", disable=None)])


def _listed(title: str, sentences: list[str]) -> list[str]:
    return [title, *(f"  {sentence}" for sentence in sentences)] if sentences else []


def _times(cells: pd.Series) -> pd.Series:
    """Reads dates day first or month first, whichever fits more. Others become NaT."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # that the format had to be guessed
        readings = [
            pd.to_datetime(cells.str.strip(), errors="coerce", dayfirst=is_first, utc=True)
            for is_first in (False, True)
        ]
    return max(readings, key=pd.Series.count)


def _values(column: Column, cells: pd.Series) -> pd.Series:
    """A blank tick box is an answer, and not a missing value."""
    if column.is_tick_box:
        return pd.Series(~column.is_gap(cells), cells.index)
    return column.read(cells)


def _are_kept_exactly(counts: pd.Series) -> bool:
    """Tells whether numbers are a few amounts, such as pay grades, that are not drawn afresh."""
    distinct = counts.index.to_numpy(float)
    return are_codes(distinct, counts.sum()) and np.ptp(distinct) > MAX_CODES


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
        real, named = self.cells.drop(self.sheet.empty_rows), None
        self.declared = [columns.find(x, real, "--categorical") for x in options.categorical]
        if options.groups:
            named = columns.find(options.groups, real, "--groups")
        set_aside = [Column(named, "identifier")] if named and named not in self.declared else []
        self.columns = columns.describe(real, options, set_aside=set_aside)
        used = columns.used(self.columns, f"{path} has no column of numbers or categories.")
        self.used = {column.name: column for column in used}
        self.values = pd.DataFrame({c.name: _values(c, self.cells[c.name]) for c in used})
        numbers = self.values.select_dtypes("number")
        missing_codes.ask(numbers.columns, numbers.to_numpy(), options)
        # The privacy checks count these people even with --no-groups.
        found, self.identifying = people.find(real, self.columns, self._real(self.values), named)
        self.people = pd.Series(found, real.index)
        self.has_groups = options.groups is not False and self.people.duplicated().any()
        if self.has_groups:
            _note(
                f"By {self.identifying[0]!r}, the {len(real):,} rows belong to "
                f"{self.people.nunique():,} people. If not, use --groups or --no-groups."
            )
        for column in self.columns:
            if column.is_tick_box:
                _note(f"{column.name!r} has one value, so blank means no. If not, type each no.")
            elif column.kind in ("identifier", "text", "date", "row number"):
                _note(f"{column.name!r} is {column.treatment}. --categorical would model it.")
            elif not column.is_used:
                _note(f"{column.name!r} is {column.treatment}.")

    def _real(self, values: pd.DataFrame) -> pd.DataFrame:
        return values.drop(self.sheet.empty_rows)

    def _fit(self, values: pd.DataFrame) -> RBMDensity:
        model = RBMDensity(verbose=1, **self.settings)
        model._needs_log_z = False
        return model.fit(self._real(values), groups=self.people if self.has_groups else None)

    def _context(self) -> pd.DataFrame:
        """Reads the columns that are not modelled, but say whose row it is or when."""
        context = pd.DataFrame(index=self.cells.index)
        for column in self.columns:
            cells = self.cells[column.name]
            is_key = column.kind in ("identifier", "text") or column.name in self.identifying
            if column.kind == "date":
                context[column.name] = _times(cells)
            elif column.kind == "row number":
                context[column.name] = pd.to_numeric(cells, errors="coerce")
            elif is_key and not column.is_used and self.sheet.options.groups is not False:
                context[column.name] = pd.Categorical(people.codes(cells))
        return context

    def _filling(self, model: RBMDensity, values: pd.DataFrame) -> Filling:
        return model._filling(values, self._context())

    def _spelt(self, name: str, values: pd.Series) -> list[str]:
        if self.used[name].is_tick_box:
            tick = spelling.escaped(self.used[name].categories[0])
            return [tick if is_ticked else "" for is_ticked in values]
        return list(map(self.used[name].spell, values))

    def mask(self) -> pd.DataFrame:
        """Gives 1 for each cell that `impute` fills, and 0 for the others."""
        return self.values.isna().reindex(columns=self.cells.columns, fill_value=False).astype(int)

    def _test_fillings(self, counts: pd.Series) -> list[str]:
        """A model has seen its training cells, so a second one learns without some of them."""
        _note("Fitting again with some known cells hidden, to test the fillings")
        rng, rest = np.random.default_rng(self.settings["random_state"]), self.values.copy()
        hidden = {x: rest[x].dropna().sample(frac=_HIDDEN, random_state=rng) for x in counts.index}
        for name, truth in hidden.items():
            rest.loc[truth.index, name] = np.nan
        guesses = self._filling(self._fit(rest), rest).best()
        return [
            f"  {name!r}: {counts[name]:,} filled. "
            + _accuracy(truth, guesses.loc[truth.index, name], rest[name])
            for name, truth in hidden.items()
        ]

    def impute(self, draws: int | None) -> tuple[pd.DataFrame, str]:
        is_gap = self.values.isna()
        counts = is_gap.sum()[is_gap.any()]
        lines = [f"Gaps filled: {counts.sum():,}. Rows with one: {is_gap.any(axis=1).sum():,}."]
        versions, rules = [self.values] * (draws or 1), []
        if not counts.empty:
            model = self._fit(self.values)
            _note(f"Drawing {draws:,} copies" if draws else "Filling")
            filling = self._filling(model, self.values)
            versions = model._drawn_copies(filling, draws) if draws else [filling.best()]
            rules = filling.sentences()
        copies = []
        for number, filled in enumerate(versions, start=1):
            cells = self.sheet.cells.copy()
            for name in counts.index:
                cells.loc[is_gap[name], name] = self._spelt(name, filled.loc[is_gap[name], name])
            copies.append(with_columns(cells, draw=str(number)) if draws else cells)
        if not counts.empty:
            lines += self._test_fillings(counts)
        lines += _listed("The fillings follow the known rows, in which:", rules)
        others = [column for column in self.columns if column.name not in counts]
        if left := [c.name for c in others if c.is_gap(self.cells[c.name]).any()]:
            lines.append(f"Blanks stay in {', '.join(map(repr, left))}, for the reasons above.")
        return pd.concat(copies), "\n".join(lines)

    def _counted(self) -> pd.Series:
        """Gives each real row's person, or with --no-groups a person for each row."""
        return self.people if self.has_groups else self.people.index.to_series()

    def _withhold_rare_values(self) -> None:
        """Leaves out or replaces what could point to a person, unless it is --categorical."""
        for name, column in list(self.used.items()):
            if name in self.declared:
                continue
            values = column.read(self.cells[name]).astype(object)
            counts = self._counted().groupby(self._real(values)).nunique()
            is_rare = values.isin(counts.index[counts < disclosure.MIN_PEOPLE])
            is_text = column.kind == "category"
            is_telling = is_rare.sum() == values.count() or len(counts) > disclosure.MAX_CATEGORIES
            is_identifying = name in self.identifying and self.sheet.options.groups is not False
            if is_identifying or (is_text and is_telling):
                del self.values[name], self.used[name]
                _note(f"{name!r} is left out: it could point to a person. --categorical keeps it.")
            elif is_text and is_rare.any():
                self.values[name] = values.mask(is_rare, CATCH_ALL).astype("category")
                self.used[name] = replace(column, categories=[*self.values[name].cat.categories])
                _note(f"In {name!r}, rare values become 'other'. --categorical keeps them.")
            elif is_rare.any() and _are_kept_exactly(counts):
                self.values[name] = self.values[name].mask(is_rare)
                _note(f"In {name!r}, rare values become blanks. --categorical keeps them.")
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
        real, counts = self._real(self.values), np.ones(len(self.people))
        variables = Variables.of(real, counts, self._counted().to_numpy(), None, False)
        variables.fixed_entries(conditions)
        return conditions

    def sample(self, rows: int, given: list[tuple[str, str]]) -> tuple[pd.DataFrame, str]:
        self._withhold_rare_values()
        conditions = self._conditions(given)
        model, real = self._fit(self.values), self._real(self.values)

        def draw(chunk: slice) -> pd.DataFrame:
            n_rows, seed = chunk.stop - chunk.start, self.settings["random_state"] + chunk.start
            return model.sample(n_rows, given=conditions, missing_like=real, random_state=seed)

        drawn = _in_chunks(draw, rows, "Sampling").reset_index(drop=True)
        cells = pd.DataFrame(index=drawn.index)
        is_crowd = self._counted().nunique() >= disclosure.MIN_PEOPLE
        for column in self.columns:
            if column.name in self.used:
                cells[column.name] = self._spelt(column.name, drawn[column.name])
            elif column.kind == "constant" and is_crowd:
                cells[column.name] = spelling.escaped(self.cells.loc[real.index[0], column.name])
        report = disclosure.report(drawn, real, self.people)
        rules = _listed("The rows follow the real ones, in which:", model.relations_)
        return cells, "\n".join([report, *rules])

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
        surprise = Column("surprise", "number", decimal=decimal, places=2)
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
