"""Which rows of a table belong to one person."""

import re

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.data import columns, groups
from csrbm.data.columns import Column
from csrbm.data.raw import Options
from csrbm.tables.relations import search

MANY_VALUES, _MIN_GROUPS = 10, 5
_PERSONAL_NAME = re.compile(
    r"((patient|person|customer|client|user|student|employee|member|first|last|full|family|sur)"
    r"[_ .-]?)?(name|e?[_ .-]?mail|phone|address)|employee|member",
    re.IGNORECASE,
)
_EMAIL = r"[^@\s]+@[^@\s]+\.\w+"
_PLACE_OR_THING = re.compile(
    r"(town|city|village|district|county|state|province|region|country|zip|post(al)?|site|station"
    r"|store|shop|branch|ward|department|product|item|model|species)([_ .-]?(id|name|code|no))?",
    re.IGNORECASE,
)


def codes(cells: pd.Series) -> Array:
    """Numbers the values as `compare` does. A row with none is a person of its own."""
    values = columns.as_categories(cells, Options(na="gap"), is_exact=True).read(cells)
    found = values.cat.codes.to_numpy(int)
    return pd.factorize(np.where(found < 0, -1 - np.arange(len(found)), found))[0]


def _has_a_personal_name(cells: pd.Series) -> bool:
    return columns.names_a_person(str(cells.name)) or bool(
        _PERSONAL_NAME.fullmatch(str(cells.name))
    )


def is_personal(cells: pd.Series) -> bool:
    """Tells whether a column plainly identifies people, by its name or by e-mail addresses."""
    # A few values under "customer" or "animal" may be kinds, but hardly under "patient".
    most_kinds = 2 if str(cells.name).lower() in ("patient", "participant") else MANY_VALUES
    if _has_a_personal_name(cells) and (
        columns.is_identifier(cells) or cells.nunique() > most_kinds
    ):
        return True
    first = cells.dropna()[:100]
    return len(first) > 0 and first.astype(str).str.strip().str.fullmatch(_EMAIL).mean() > 0.5


def priority(cells: pd.Series) -> tuple[bool, int]:
    """Ranks the personal columns as ways to count people: `patient` comes before `email`."""
    return columns.names_a_person(str(cells.name)), cells.nunique()


def _behaves_like_people(name: str, values: pd.DataFrame) -> bool:
    """Tells whether a column is like rat = 1, 1, 1, 2, 2, 2, ..., where each rat has one diet.

    In shuffled rows, it must have a twin among the texts, as a name has in a telephone number.
    """
    own = values[name]
    is_text, n_values = own.dtype == "category", own.nunique()
    is_named = _has_a_personal_name(own) and n_values >= _MIN_GROUPS
    is_serial = not is_text and own.min() in (0, 1) and own.max() <= 1.1 * n_values
    if not (is_named or (n_values > MANY_VALUES and (is_text or is_serial))):
        return False
    numbers = values.apply(lambda x: pd.factorize(x)[0]).replace(-1, np.nan).to_numpy(float)
    found = search.lookups(numbers, [values.columns.get_loc(name)], range(values.shape[1]))
    fixed = values.iloc[:, [rule.column for rule in found]]
    is_in_blocks = (own.dropna() != own.dropna().shift()).sum() == n_values
    has_twin = is_text and (fixed.select_dtypes("category").nunique() == n_values).any()
    return bool(found) and bool(is_named or is_in_blocks or has_twin)


def find(
    cells: pd.DataFrame, described: list[Column], values: pd.DataFrame, named: str | None
) -> tuple[Array, list[str]]:
    """Gives each row's person, and the columns that identify people. `values` are the modelled."""
    personal = [name for name in cells if name != named and is_personal(cells[name])]
    personal.sort(key=lambda name: priority(cells[name]), reverse=True)
    if certain := [named, *personal] if named else personal:
        return codes(cells[certain[0]]), certain
    people, used = np.arange(len(cells)), []
    for column in sorted(described, key=lambda c: -cells[c.name].nunique()):
        name = column.name
        if _PLACE_OR_THING.fullmatch(name):
            continue
        is_candidate = (
            column.kind in ("identifier", "text")
            or columns.is_identifier(cells[name])
            or (column.is_used and _behaves_like_people(name, values))
        )
        if not is_candidate:
            continue
        joined = groups.linked(people, codes(cells[name]))
        sizes = np.bincount(joined)
        is_even = len(sizes) >= _MIN_GROUPS and 2 * sizes.max() <= len(cells)
        if len(sizes) < len(cells) and is_even:
            people = joined
            used.append(name)
    return people, used
