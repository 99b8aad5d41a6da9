"""What each column of a table is: numbers, categories, or nothing to learn from.

The cells are a data frame, of a file's text or of any dtypes. Its index numbers the rows, and
the index's name says of what, for messages.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api import types

from csrbm.core.arrays import Array
from csrbm.data import spelling
from csrbm.data.raw import DataError, Options, shortened
from csrbm.data.spelling import NO_UNIT

LEFT_OUT = {
    "ignored": "as asked",
    "label": "the label itself",
    "index": "the table's index",
    "row number": "a row number",
    "identifier": "an identifier",
    "text": "free text or an identifier",
    "date": "dates",
    "constant": "constant",
    "empty": "empty",
}
_MAX_CATEGORIES, _FEW, _MAX_STEPS, _MAX_STRAY_WORDS = 100, 10, 20, 5
_SAMPLE = 100  # so many values show what a column is
_ZERO_PADDED = re.compile(r"\s*0\d+\s*")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Z][a-z]+)[-/. ]\d{2,4}"
    r"|[A-Z][a-z]+\.? \d\d?, \d{4})([ T].*)?"
)
_YEAR, _MONTH, _DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_COMPACT_DATE = re.compile(
    rf"{_YEAR}{_MONTH}({_DAY}(\d{{4}}|\d{{6}})?)?"  # 202103, 20210314, or that with a time
    rf"|([1-3]?\d{_MONTH}|1?\d{_DAY}){_YEAR}"  # 14032021 or 3142021
)
# What pandas, R and readr call an index that has been written and read again.
_INDEX_NAME = re.compile(r"Unnamed: \d+(\.\d+)?|\.\.\.1|row\.?names")
_ID_NAME = re.compile(r"(?i:(.*[_ .-])?(uu|gu)?id|id[_ .-].*)|.*[a-z]I[Dd]")
_SERIAL = r"(no|nr|num|number|code|key|#)\.?"
_SERIAL_NAME = re.compile(rf"(?i:(.*[_ .-])?({_SERIAL}|index|row|record|serial|case))")
_PERSON_NAME = re.compile(
    r"(patient|subject|subj|participant|person|individual|respondent|speaker|donor|student|user"
    rf"|customer|client|animal)[_ .-]?(?P<id>id|{_SERIAL})?",
    re.IGNORECASE,
)
_CAPITALS = re.compile(r"(?!(YES|NO|TRUE|FALSE|MALE)$)[A-Z]{2,5}")


def _is_numeric(cells: pd.Series) -> bool:
    return types.is_numeric_dtype(cells) and not types.is_bool_dtype(cells)


def _distinct(cells: pd.Series, keeps_na: bool = False) -> tuple[Array, pd.Series]:
    """Each cell's index among the distinct texts, or -1 if it is missing, and those texts."""
    codes, found = pd.factorize(cells)
    texts = [spelling.tidy(cell) for cell in found.tolist()]
    gaps = spelling.GAPS - {"NA"} if keeps_na else spelling.GAPS
    places, texts = pd.factorize(np.array([None if x in gaps else x for x in texts], object))
    return np.append(places, -1)[codes], pd.Series(texts, dtype=object)


def _place(cells: pd.Series, is_meant: Array) -> str:
    return f"{cells.index.name} {cells.index[is_meant.argmax()]}, column {cells.name!r}"


def _numbers(cells: pd.Series, decimal: str, unit: str | None) -> tuple[Array, Array, str]:
    """The values, which cells are neither missing nor numbers in the unit, and the unit."""
    if decimal == "point" and cells.dtype == object:
        with suppress(ValueError):  # plain numbers need none of the rest
            cells = pd.to_numeric(cells)
    if _is_numeric(cells):
        values = cells.to_numpy(np.float64, na_value=np.nan)
        lacks_unit = unit not in (None, NO_UNIT) and not spelling.is_money(unit or "")
        return values, np.isinf(values) | (lacks_unit & (np.abs(values) > 0)), NO_UNIT
    codes, texts = _distinct(cells)
    values, units = spelling.numbers(texts, decimal)
    if unit is None:
        found = pd.Series(units[~np.isnan(values)]).value_counts().index
        unit = next(filter(spelling.is_money, found), found[0] if len(found) else NO_UNIT)
    # 5 among dollars is $5, but 0.5 among percentages could be a half.
    is_implied = (units == NO_UNIT) & (spelling.is_money(unit) | (values == 0))
    values = np.append(np.where((units == unit) | is_implied, values, np.nan), np.nan)[codes]
    return values, (codes >= 0) & np.isnan(values), unit


def _not_a_number(cells: pd.Series, is_bad: Array, column: "Column", advice: str) -> DataError:
    cell = spelling.tidy(cells.iloc[is_bad.argmax()])
    problem = f"{cell!r} is not a finite number" if cell else "the cell is empty"
    if side := spelling.bound(cell):
        # Emptied, it would be filled like any other missing value, on the wrong side of its bound.
        problem = f"{cell!r} is a bound, and not a number"
        usual = "half the limit" if side == "<" else "the limit itself"
        advice = f"Replace each such cell with a number, such as {usual}. Do not empty them."
    elif spelling.is_like_a_number(cell):
        form = f" and the form {column.unit.format(5)!r}" * (column.unit != NO_UNIT)
        problem = (
            f"{cell!r} is unlike the other numbers, which have a decimal {column.decimal}{form}"
        )
    return DataError(f"{_place(cells, is_bad)}: {problem}. {advice}")


@dataclass
class Column:
    """How to read a column, in this table or in a new one. Its fields are of JSON's types."""

    name: str
    kind: str  # "number", "category", or a key of LEFT_OUT
    has_gaps: bool = False
    is_tick_box: bool = False  # it has one value, and gaps
    categories: list[str] = field(default_factory=list)  # as most often spelt
    decimal: str = "point"
    unit: str = NO_UNIT
    places: int | None = None  # after the decimal mark
    is_exact: bool = False  # if so, oak and Oak are two categories
    proportion_missing: float = 0

    def key(self, text: str) -> str:
        return spelling.category_key(text) if self.is_exact else spelling.word_key(text)

    @property
    def is_used(self) -> bool:
        return self.kind not in LEFT_OUT

    @property
    def treatment(self) -> str:
        if not self.is_used:
            return f"left out: {LEFT_OUT[self.kind]}"
        if self.kind == "category":
            return f"categories: {', '.join(shortened(self.categories))}"
        return "number" if self.unit == NO_UNIT else f"number, in {self.unit.format('').strip()}"

    def is_gap(self, cells: pd.Series) -> Array:
        return _distinct(cells, "NA" in self.categories)[0] < 0

    def read(self, cells: pd.Series) -> pd.Series:
        """As floats or as a Categorical. Missing values and unknown categories become NaN."""
        if self.kind == "number":
            values, is_bad, _ = _numbers(cells, self.decimal, self.unit)
            if is_bad.any():
                raise _not_a_number(cells, is_bad, self, "Correct it, or empty it.")
            return pd.Series(values, cells.index, name=self.name)
        codes, texts = _distinct(cells, "NA" in self.categories)
        keys = list(map(self.key, self.categories))
        # Spreadsheets and pandas strip a code's leading zeros.
        places = {key.lstrip("0") or "0": i for i, key in enumerate(keys) if key.isdecimal()}
        if set(keys) <= spelling.YES | spelling.NO:  # another program may write True as 1
            for i, key in enumerate(keys):
                places |= dict.fromkeys(spelling.YES if key in spelling.YES else spelling.NO, i)
        places |= {key: i for i, key in enumerate(keys)}
        found = np.array([*(places.get(self.key(text), -1) for text in texts), -1])
        categorical = pd.Categorical.from_codes(found[codes], self.categories)
        return pd.Series(categorical, cells.index, name=self.name)

    def spell(self, value: float | str) -> str:
        """A value as this column would have it."""
        if isinstance(value, str):
            return spelling.escaped(value)
        if np.isnan(value):
            return ""
        digits = f"{value:z}" if self.places is None else f"{value:z.{self.places}f}"
        digits = digits.replace(".", "," if self.decimal == "comma" else ".")
        return "-" * digits.startswith("-") + self.unit.format(digits.lstrip("-"))


def find(name: object, names: Iterable[str], option: str, advice: str = "") -> str:
    """The column that the user means, whatever its case."""
    names = list(names)
    if spelling.tidy(name) in names:
        return spelling.tidy(name)
    alike = [other for other in names if spelling.name_key(other) == spelling.name_key(name)]
    if len(alike) > 1:
        raise DataError(f"{option}: {str(name)!r} could be any of the columns {alike}")
    if not alike:
        raise DataError(
            f"{option}: no column is named {str(name)!r} among {shortened(names)}.{advice}"
        )
    return alike[0]


def names_a_person(name: str) -> bool:
    return bool(_PERSON_NAME.fullmatch(name))


def decimal_mark(cells: pd.DataFrame, options: Options, usual: str = "") -> str:
    """The mark that most numbers need. If all suit both, as 1,234 does, `usual` decides."""
    if options.decimal:
        return options.decimal
    votes, doubt = {"point": 0, "comma": 0}, None
    for _, column in cells.items():
        if _is_numeric(column):
            continue
        # All cells with a comma, and enough of the others to show what the column is.
        texts = pd.Series(
            [x for i, x in enumerate(column.unique()) if i < _SAMPLE or "," in str(x)]
        )
        texts = _distinct(texts)[1]
        point, comma = (spelling.numbers(texts, decimal)[0] for decimal in votes)
        is_point, is_comma = ~np.isnan(point), ~np.isnan(comma)
        if 2 * (is_point | is_comma).sum() > len(texts):
            votes["point"] += (is_point & ~is_comma).sum()
            votes["comma"] += (is_comma & ~is_point).sum()
            # Points between thousands go with semicolons. Elsewhere 1.234 is a fraction.
            is_ambiguous = is_point & is_comma & (point != comma)
            is_ambiguous &= texts.str.contains(",").to_numpy(bool) | (options.separator == ";")
            if is_ambiguous.any() and doubt is None:
                cell = texts[is_ambiguous.argmax()]
                doubt = f"{_place(column, column.map(spelling.tidy).to_numpy() == cell)}: {cell!r}"
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubt and not usual:
        raise DataError(
            f"{doubt} is ambiguous: the mark could start the decimals or part the thousands. Name "
            f"the decimal mark, with {options.names.of('decimal', 'point')} or "
            f"{options.names.of('decimal', 'comma')}."
        )
    return usual if doubt else "point"


def _counts_rows(name: str, values: Array, rows: Array) -> bool:
    """Whole numbers that hardly repeat, and step as a counter does, or are named like one."""
    distinct = np.unique(values)
    if len(values) < _FEW or (values % 1 != 0).any() or len(distinct) < 0.9 * len(values):
        return False
    # Measured against the rows' places, since some rows may have been left out.
    steps, spread = np.diff(values) / np.diff(rows), np.ptp(values) / np.ptp(rows)
    is_regular = np.mean(steps == np.median(steps)) >= 0.8
    is_named = bool(_SERIAL_NAME.fullmatch(name))
    return bool(spread <= 1.1 or is_regular or is_named or (is_in_order(values) and spread <= 2))


def is_in_order(values: Array) -> bool:
    steps = np.diff(values)
    return len(values) >= _FEW and bool(max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.9)


def _decimal_places(values: Array) -> int | None:
    fits = (np.allclose(values.round(places), values, rtol=1e-14, atol=0) for places in range(16))
    return next((places for places, is_exact in enumerate(fits) if is_exact), None)


def _as_numbers(cells: pd.Series, decimal: str, options: Options) -> Column | None:
    """None if the cells are text. A few words among many numbers are taken for mistakes."""
    values, is_word, unit = _numbers(cells, decimal, None)
    known, name = values[np.isfinite(values)], str(cells.name)
    n_numbers, has_gaps = len(np.unique(known)), bool(np.isnan(values).any())
    column = Column(name, "number", has_gaps, decimal=decimal, unit=unit)
    column.proportion_missing = float(np.isnan(values).mean())
    if is_word.any():
        words, n_rows = cells[is_word].astype(str).value_counts(), len(known) + is_word.sum()
        # A scale, such as 0, 1, 2 and 3+.
        is_scale = is_word.sum() > 1 and n_numbers + len(words) <= min(_MAX_STEPS, n_rows / 3)
        n_alike = len(known) + words[words.index.map(spelling.is_like_a_number)].sum()
        are_stray = len(words) < n_numbers and len(words) <= _MAX_STRAY_WORDS
        if not _is_numeric(cells) and (is_scale or not (are_stray or n_alike > 0.9 * n_rows)):
            return None
        # As categories, many different numbers would lose their order.
        option = f"{options.names.of('categorical')} or " if n_numbers <= _MAX_STEPS else ""
        advice = f"Correct or empty it, or name the column in {option}{options.names.of('ignore')}."
        raise _not_a_number(cells, is_word, column, advice)
    if n_numbers + has_gaps < 2:
        return Column(name, "constant" if n_numbers else "empty")
    if n_numbers == 1:  # a tick box
        return None
    column.places = _decimal_places(known)
    is_date = [bool(_COMPACT_DATE.fullmatch(f"{number:.0f}")) for number in known[:_SAMPLE]]
    if column.places == 0 and np.mean(is_date) > 0.9:
        return Column(name, "date")
    could_be_codes = column.places == 0 and not _is_numeric(cells)
    if could_be_codes and any(_ZERO_PADDED.fullmatch(str(cell)) for cell in cells.unique()):
        return None
    rows = cells.index.to_numpy()[np.isfinite(values)]
    return Column(name, "row number") if _counts_rows(name, known, rows) else column


def as_categories(
    cells: pd.Series, options: Options, must_ask: bool = True, is_exact: bool = False
) -> Column:
    """Among codes like EU and AS, NA is ambiguous: an error if `must_ask`, else a category."""
    codes, texts = _distinct(cells, keeps_na=options.na != "gap")
    if options.na is None and (is_na := (texts == "NA").to_numpy()).any():
        others = texts[~is_na]
        if not (len(others) and others.str.fullmatch(_CAPITALS).mean() >= 0.5):
            codes, texts = _distinct(cells)
        elif must_ask:
            raise DataError(
                f"{_place(cells, codes == is_na.argmax())}: 'NA' is ambiguous. It could be a "
                f"value like {others.iloc[0]!r}, or a missing one. Say which, with "
                f"{options.names.of('na', 'value')} or {options.names.of('na', 'gap')}."
            )
    column = Column(str(cells.name), "category", bool((codes < 0).any()), is_exact=is_exact)
    column.proportion_missing = float(np.mean(codes < 0))
    commonest = texts.iloc[np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")]
    column.categories = sorted(commonest[~commonest.map(column.key).duplicated()])
    column.is_tick_box = len(column.categories) == 1
    return column


def is_identifier(cells: pd.Series) -> bool:
    if _ID_NAME.fullmatch(str(cells.name)):
        return True
    person = _PERSON_NAME.fullmatch(str(cells.name))
    # A bare "student" may be yes or no, and "subject" a school's.
    return bool(person and (person["id"] or cells.nunique() > _FEW))


def _describe(
    cells: pd.Series, is_declared: bool, decimal: str, options: Options, must_ask: bool
) -> Column:
    name = str(cells.name)
    if not is_declared:
        if _INDEX_NAME.fullmatch(name):
            return Column(name, "index")
        if is_identifier(cells):
            return Column(name, "identifier")
        if types.is_datetime64_any_dtype(cells):
            return Column(name, "date")
    if not is_declared and not isinstance(cells.dtype, pd.CategoricalDtype):
        if column := _as_numbers(cells, decimal, options):
            return column
        codes, texts = _distinct(cells)
        if texts.str.fullmatch(_DATE).mean() > 0.5:
            return Column(name, "date")
        if len(texts) > min(_MAX_CATEGORIES, max(_FEW, (codes >= 0).sum() / 2)):
            return Column(name, "text")
    column = as_categories(cells, options, must_ask)
    if len(column.categories) + column.has_gaps < 2:
        return Column(name, "constant" if column.categories else "empty")
    return column


def _strictly_numbers(cells: pd.Series, decimal: str) -> Column:
    name = str(cells.name)
    if is_identifier(cells):
        return Column(name, "identifier")
    values, _, unit = _numbers(cells, decimal, None)
    if _INDEX_NAME.fullmatch(name) and np.isnan(values).all():  # after a trailing separator
        return Column(name, "empty")
    column = Column(name, "number", decimal=decimal, unit=unit)
    if (is_bad := ~np.isfinite(values)).any():
        advice = "To encode text columns and impute missing values, set data.encode: true."
        raise _not_a_number(cells, is_bad, column, advice)
    is_counter = _counts_rows(name, values, cells.index.to_numpy())
    return Column(name, "row number") if is_counter else column


def describe(
    cells: pd.DataFrame, options: Options, must_ask: bool = True, set_aside: Iterable[Column] = ()
) -> list[Column]:
    """How to read each column. Those in `set_aside` are taken as given."""
    ignored, declared = (
        {find(name, cells.columns, options.names.of(option)) for name in getattr(options, option)}
        for option in ("ignore", "categorical")
    )
    found = {name: Column(name, "ignored") for name in ignored} | {c.name: c for c in set_aside}
    decimal = decimal_mark(cells.drop(columns=[*found, *declared]), options)
    for name, column in cells.items():
        if name not in found:
            found[name] = (
                _describe(column, name in declared, decimal, options, must_ask)
                if options.encode or name in declared
                else _strictly_numbers(column, decimal)
            )
    return [found[name] for name in cells]


def used(found: list[Column], complaint: str) -> list[Column]:
    if not any(column.is_used for column in found):
        raise DataError(complaint + "".join(f" {c.name!r} is {c.treatment}." for c in found[:8]))
    return [column for column in found if column.is_used]
