"""A table's cells as a classifier's inputs and labels.

Nothing here is fitted to the values: missing numbers stay NaN, for training rows to impute.
"""

import warnings
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.data import columns, missing_codes, spelling
from csrbm.data.columns import Column
from csrbm.data.raw import (
    UNLABELLED,
    DataError,
    Identifier,
    Note,
    Options,
    RawData,
    check_size,
    shortened,
)

_MANY_VALUES, _ROWS_PER_SUBJECT = 10, 3
REMEDY = "Correct it, or compare again with that column ignored."


def _inputs(column: Column, cells: pd.Series) -> Iterator[tuple[str, Array]]:
    """The name and the values of each input that a column becomes."""
    values = column.read(cells)
    is_missing = values.isna().to_numpy()
    if column.kind == "number" and not column.is_tick_box:
        yield column.name, values.to_numpy()
    elif not column.is_tick_box:
        codes, is_missing = values.cat.codes.to_numpy(), column.is_gap(cells)
        if len(column.categories) == 2 and not column.has_gaps:
            yield f"{column.name} = {column.categories[1]}", np.where(codes < 0, np.nan, codes)
        else:
            for code, category in enumerate(column.categories):
                yield f"{column.name} = {category}", codes == code
    if column.has_gaps:
        yield f"{column.name} is missing", is_missing


def _encoded(used: list[Column], cells: pd.DataFrame, source: object) -> tuple[list[str], Array]:
    # The categories alone can pass the limit, so they are counted before they take memory.
    check_size((len(cells), sum(len(c.categories) for c in used if len(c.categories) > 2)), source)
    names, inputs = zip(*(x for c in used for x in _inputs(c, cells[c.name])), strict=True)
    check_size((len(cells), len(names)), source)
    return list(names), np.stack(inputs, axis=1, dtype=np.float64)


def _lookalike_classes(column: Column) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for category in column.categories:
        spellings.setdefault(spelling.word_key(category), []).append(category)
    pairs = [" and ".join(map(repr, found)) for found in spellings.values() if len(found) > 1]
    doubt = f"In {column.name!r}, {', '.join(shortened(pairs))} count as different classes."
    return [doubt] if pairs else []


def labelled(labels: pd.Series, options: Options) -> tuple[RawData, Array]:
    """The kept rows' labels, as data with no values yet, and a mask of those rows."""
    if not options.encode:
        options = replace(options, na="value")
    column = columns.as_categories(labels, options, is_exact=True)
    codes = column.read(labels).cat.codes.to_numpy()
    if not options.encode and (codes < 0).any():
        raise DataError(
            f"{labels.index.name} {labels.index[codes.argmin()]}, column {labels.name!r}: the "
            "label is empty or missing. To drop such rows, set data.encode: true."
        )
    places, is_kept = labels.index.astype(str), codes >= 0
    left_out = {UNLABELLED: places[~is_kept].tolist()} if not is_kept.all() else {}
    counts = np.bincount(codes[is_kept], minlength=len(column.categories))
    # A row of totals, or a misspelt label. If most are alone, the label is no class at all.
    if options.encode and 0 < 2 * (counts == 1).sum() < len(counts):
        for row in np.flatnonzero(is_kept & (counts[codes] == 1)):
            left_out[f"The only row of the class {column.categories[codes[row]]!r}"] = [places[row]]
            is_kept[row] = False
    # Each class as the user gave it: numbers stay numbers.
    present, firsts, codes = np.unique(codes[is_kept], return_index=True, return_inverse=True)
    classes = labels[is_kept].iloc[firsts].astype(object).infer_objects().to_numpy()
    if any(isinstance(value, str) for value in classes):
        classes = np.array(column.categories, object)[present]
    doubts = _lookalike_classes(column)
    return RawData(np.empty(0), classes[codes], left_out=left_out, doubts=doubts), is_kept


def _keys(cells: pd.Series) -> pd.Series:
    """Each cell as a category's key, or NaN."""
    column = columns.as_categories(cells, Options(na="gap"), is_exact=True)
    keys = list(map(spelling.category_key, column.categories))
    return column.read(cells).cat.rename_categories(keys).astype(object)


def _is_one_to_one(cells: pd.Series, labels: Array) -> bool:
    """Whether each value has one class, and each class one value."""
    codes, classes = pd.factorize(cells)[0], pd.factorize(labels)[0]
    return len(set(codes)) == len(set(classes)) == len(set(zip(codes, classes, strict=True)))


def _is_copy(cells: pd.Series, labels: pd.Series) -> bool:
    """Whether it equals the labels, or has their name and is a recoding of them."""
    if cells.nunique() > 2 * labels.nunique() or not _is_one_to_one(_keys(cells), _keys(labels)):
        return False
    return cells.name == labels.name or _keys(cells).equals(_keys(labels))


def _identifiers(
    found: list[Column], cells: pd.DataFrame, options: Options
) -> list[Identifier] | None:
    if options.groups is False:
        return None
    names = [columns.find(options.groups, cells, "groups")] if options.groups else []
    if not names:
        # To ignore an identifier is to keep it from the inputs. Its rows still belong together.
        names = [
            column.name
            for column in found
            if column.kind in ("identifier", "text")
            or (column.kind == "ignored" and columns.is_identifier(cells[column.name]))
        ]
    identifiers = []
    for name in names:
        codes = pd.factorize(_keys(cells[name]))[0]
        codes = np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)  # a gap joins none
        is_certain = bool(options.groups) or columns.names_a_person(name)
        identifiers.append(Identifier(name, codes, is_certain))
    return identifiers


def _fixes_the_label(values: pd.Series, labels: Array) -> bool:
    """Whether it has many values, with several rows and a single label each."""
    codes, distinct = pd.factorize(values)
    if not _MANY_VALUES < len(distinct) <= len(values) / _ROWS_PER_SUBJECT:
        return False
    return bool(pd.Series(labels[codes >= 0]).groupby(codes[codes >= 0]).nunique().max() == 1)


def _names_subjects(column: Column, cells: pd.Series, labels: Array) -> bool:
    """Whether it is like rat = 1, 1, 1, 2, 2, 2, ..., where each rat has a single label."""
    if column.kind == "number" and column.places != 0:
        return False
    values = column.read(cells)
    n_blocks = (values != values.shift()).sum()
    if not _fixes_the_label(values, labels) or n_blocks > values.nunique():
        return False
    if column.kind == "category" or column.name.lower().endswith("id"):
        return True
    return 0 <= values.min() <= 1 and values.max() <= 1.1 * values.nunique()


def _doubts(column: Column, cells: pd.Series, labels: Array, options: Options) -> Iterator[str]:
    """Ways in which a column that is used could give the label away."""
    if column.kind == "number" and column.places != 0:
        return
    values = column.read(cells)
    if values.nunique() <= _MANY_VALUES and _is_one_to_one(values, labels):
        yield (
            f"{column.name!r} alone gives every row's label. If it is the label in other words, "
            f"name it in {options.names.of('ignore')}."
        )
    elif column.kind == "number" and columns.is_in_order(values.dropna().to_numpy()):
        yield (
            f"The rows are sorted by {column.name!r}, which is used as a measurement. If it only "
            f"numbers them, name it in {options.names.of('ignore')}."
        )
    elif options.groups is None and _fixes_the_label(values, labels):
        yield (
            f"Each value of {column.name!r} has a single label. If it says which rows come from "
            f"one subject, name it in {options.names.of('groups')}."
        )


def read(
    cells: pd.DataFrame, options: Options, source: object, labels: pd.Series | None = None
) -> RawData:
    """The labels are given, or else are the column `options.label`."""
    layout, label = list(cells.columns), None
    if labels is None:
        advice = (
            " Delete any title above the header. If there is no header, say so with "
            f"{options.names.off('header')}, and give the label's position, from 1."
        )
        is_file = options.header and cells.index.name != "X, row"
        label = columns.find(options.label, layout, options.names.label, advice * is_file)
        labels = cells[label]
    cells = missing_codes.blanked(cells, options)
    labels = missing_codes.blanked(labels.to_frame(), options).iloc[:, 0]
    data, is_kept = labelled(labels, options)

    if not is_kept.any():
        raise DataError(f"{source} has no row with a label")
    cells, labels = cells[is_kept], labels[is_kept]
    copies = [label] if label else [name for name in layout if _is_copy(cells[name], labels)]
    set_aside = [Column(name, "label") for name in copies]
    if options.groups:
        name = columns.find(options.groups, layout, options.names.of("groups"))
        if name not in copies:
            set_aside.append(Column(name, "identifier"))
    # NA is a category of its own whether it is a value or a gap, so there is no need to ask.
    found = columns.describe(cells, options, must_ask=False, set_aside=set_aside)
    found = [column for column in found if column.name != label]
    declared = {columns.find(name, layout, "") for name in options.categorical}
    for i, column in enumerate(found):
        may_group = column.is_used and column.name not in declared and options.groups is not False
        if may_group and _names_subjects(column, cells[column.name], data.labels):
            found[i] = Column(column.name, "identifier")
    used = columns.used(found, f"{source} has no column to learn from besides the label.")
    data.feature_names, data.values = _encoded(used, cells, source)
    missing_codes.ask(data.feature_names, data.values, options)
    data.notes = [
        Note(c.name, c.treatment, round(c.proportion_missing * len(cells))) for c in found
    ]
    for column in used:
        data.doubts += _doubts(column, cells[column.name], data.labels, options)
        if column.name == labels.name:
            data.doubts.append(f"The labels seem made from {column.name!r}, which is an input.")
    data.identifiers = _identifiers(found, cells, options)
    fields = list(map(asdict, used))
    data.recipe = {"layout": layout, "label": label, "columns": fields, "missing": options.missing}
    return data


def _by_position(cells: pd.DataFrame, recipe: dict[str, Any]) -> pd.DataFrame:
    layout = recipe["layout"]
    unlabelled = [name for name in layout if name != recipe["label"]]
    if cells.shape[1] not in (len(layout), len(unlabelled)):
        raise DataError(
            f"The rows have {cells.shape[1]} columns, and the model needs {len(unlabelled)}"
        )
    return cells.set_axis(layout if cells.shape[1] == len(layout) else unlabelled, axis=1)


def _check_readable(column: Column, cells: pd.Series) -> None:
    is_unread = column.read(cells).isna().to_numpy()
    if not is_unread.any():
        return
    unread = cells[is_unread]
    unseen = unread[~column.is_gap(unread)]
    examples = shortened(list(map(str, unseen.unique())))
    # A few rows can all lack a value by chance, and more can if the training rows often did.
    is_chance = max(column.proportion_missing, 0.2) ** len(cells) > 0.001
    if is_unread.all() and not is_chance and not column.is_tick_box:
        problem = f"has only values that training lacked: {examples}" if examples else "is empty"
        raise DataError(f"The column {column.name!r} {problem}. {REMEDY}")
    if examples:
        warnings.warn(
            f"In {len(unseen):,} of the rows, {column.name!r} has a value that the model has not "
            f"seen, and ignores: {examples}",
            stacklevel=5,
        )


def read_new(
    cells: pd.DataFrame, recipe: dict[str, Any], options: Options
) -> tuple[list[str], Array]:
    """The inputs of new rows. Columns are found by name, or without a header by position."""
    used = [Column(**fields) for fields in recipe["columns"]]
    if not options.header or list(cells) == list(map(str, range(cells.shape[1]))):  # an array
        cells = _by_position(cells, recipe)
    names = [columns.find(c.name, cells.columns, "The model needs a column") for c in used]
    cells = cells[names].set_axis([column.name for column in used], axis=1)
    codes = [*(recipe.get("missing") or ()), *(options.missing or ())]
    cells = missing_codes.blanked(cells, replace(options, missing=codes))
    if numbers := [column for column in used if column.kind == "number"]:
        # Semicolons suggest decimal commas, so there the training rows' points decide nothing.
        trained = numbers[0].decimal
        usual = "" if options.separator == ";" and trained == "point" else trained
        decimal = columns.decimal_mark(cells[[c.name for c in numbers]], options, usual)
        used = [replace(column, decimal=decimal) for column in used]
    for column in used:
        _check_readable(column, cells[column.name])
    return _encoded(used, cells, "The table")
