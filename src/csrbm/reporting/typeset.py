"""Tables as text: rounded and labelled, in Markdown or LaTeX."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Column:
    """How to print a column. Without a heading, its name serves."""

    heading: str = ""
    digits: int = 3
    scale: float = 1


def percent(heading: str) -> Column:
    """For a share."""
    return Column(f"{heading} (%)", digits=2, scale=100)


_COMMON_COLUMNS = {
    "accuracy": percent("Accuracy"),
    "test_error": percent("Test-set s.e."),
    "validation_accuracy": percent("Validation accuracy"),
    "hoyer": Column("Hoyer"),
    "dead_units": Column(digits=1),
    "near_duplicates": Column("Near-duplicate filters", digits=1),
    "kernel": Column("SVM"),
}
_NAMES = {
    "dbm": "DBM",
    "dbn": "DBN",
    "joint_dbm": "DBM, jointly trained",
    "unpretrained": "No pretraining",
    "rbf": "RBF",
}
_USERS_TEXT = ("label", "column")
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"},
    **{"[": "{[}", "]": "{]}", "*": "{*}"},
}


def number(value: float, spread: float, scale: float, digits: int) -> str:
    if pd.isna(value):
        return ""
    text = f"{scale * value:z.{digits}f}"
    return text if pd.isna(spread) else f"{text} ± {scale * spread:.{digits}f}"


def listed(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def _cell(row: dict[str, Any], name: str, column: Column, labels: dict[str, str]) -> str:
    value = row[name]
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str):
        names = {} if name in _USERS_TEXT else _NAMES
        if name in ("method", "rival"):
            names = labels
        return " ".join(names.get(value, value).split())
    if pd.isna(value):
        return ""
    has_spread = f"{name}_ci95" in row
    if name.endswith(("value", "strength")) or (isinstance(value, int) and not has_spread):
        return f"{value:g}"
    return number(value, row.get(f"{name}_ci95", np.nan), column.scale, column.digits)


def cells(
    table: pd.DataFrame, labels: dict[str, str], columns: dict[str, Column] | None = None
) -> list[list[str]]:
    """The headings, then the rows. A `_ci95` column joins its mean's cell."""
    known = _COMMON_COLUMNS | (columns or {})
    shown = {name: known.get(name, Column()) for name in table if not name.endswith("_ci95")}
    headings = [
        column.heading or labels.get(name) or name.replace("_", " ").capitalize()
        for name, column in shown.items()
    ]
    rows = [
        [_cell(row, name, column, labels) for name, column in shown.items()]
        for row in table.to_dict("records")
    ]
    return [headings, *rows]


def markdown(table: list[list[str]]) -> str:
    escaped = [[re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", cell) for cell in row] for row in table]
    escaped.insert(1, ["---"] * len(table[0]))
    return "".join(f"| {' | '.join(row)} |\n" for row in escaped)


def _are_numbers(column: list[str]) -> bool:
    return any(column) and all(re.fullmatch(r"[-+\d.e ±]*", cell) for cell in column)


def latex(table: list[list[str]]) -> str:
    """A tabular, with the rules of the booktabs package."""
    head, *body = [
        " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in table
    ]
    columns = "".join("r" if _are_numbers(rest) else "l" for _, *rest in zip(*table, strict=True))
    opening = rf"\begin{{tabular}}{{{columns}}}"
    lines = [opening, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
