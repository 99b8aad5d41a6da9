"""Tables as text: rounded and labelled, in Markdown or LaTeX."""

import re
from typing import Any

import numpy as np
import pandas as pd

_PERCENT = {
    "accuracy": "Accuracy",
    "test_error": "Test-set s.e.",
    "paper_accuracy": "Paper",
    "validation_accuracy": "Validation accuracy",
    "baseline_accuracy": "Its accuracy",
    "noise": "Pixels flipped",
    "plain_cd": "Plain CD",
    "denoising": "Denoising CD",
    "nearest": "Nearest stored",
}
_HEADINGS = {
    **{name: f"{heading} (%)" for name, heading in _PERCENT.items()},
    "hoyer": "Hoyer",
    "hoyer_fine_tuned": "Hoyer, fine-tuned",
    "baseline_hoyer": "Its Hoyer",
    "baseline_value": "Its lambda",
    "noise_like": "Noise-like filters",
    "log_likelihood": "Log-likelihood (nats)",
    "kernel": "SVM",
}
_DIGITS = {
    **dict.fromkeys(_PERCENT, 2),
    **dict.fromkeys(("dead_units", "noise_like", "winners_per_batch"), 1),
    **dict.fromkeys(("log_likelihood", "published"), 2),
    **dict.fromkeys(("reconstruction_error", "inhibition", "yours", "reference", "allowed"), 4),
}
_NAMES = {
    "dbm": "DBM",
    "dbn": "DBN",
    "joint_dbm": "DBM, jointly trained",
    "unpretrained": "No pretraining",
    "rbf": "RBF",
}
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"},
    **{"[": "{[}", "]": "{]}", "*": "{*}"},
}


def _number(value: float, spread: float, scale: float, digits: int) -> str:
    if pd.isna(value):
        return ""
    text = f"{scale * value:z.{digits}f}"
    return text if pd.isna(spread) else f"{text} ± {scale * spread:.{digits}f}"


def _cell(row: dict[str, Any], column: str, labels: dict[str, str]) -> str:
    value = row[column]
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str):
        names = labels if column in ("method", "baseline") else _NAMES
        return " ".join(names.get(value, value).split())
    if pd.isna(value):
        return ""
    has_spread = f"{column}_ci95" in row
    if column.endswith("value") or (isinstance(value, int) and not has_spread):
        return f"{value:g}"
    spread = row[f"{column}_ci95"] if has_spread else np.nan
    return _number(value, spread, 100 if column in _PERCENT else 1, _DIGITS.get(column, 3))


def _merge_claim_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Each part of a claim has a unit of its own."""
    measured, adjusted = [], []
    for row in table.fillna({"unit": ""}).itertuples():
        scale, digits = (100, 2) if row.unit else (1, 3)
        measured.append(f"{_number(row.measured, row.measured_ci95, scale, digits)} {row.unit}")
        ends = [
            _number(end, np.nan, scale, digits) for end in (row.adjusted_low, row.adjusted_high)
        ]
        adjusted.append(" to ".join(filter(None, ends)))
    table = table.assign(measured=measured, adjusted_low=adjusted)
    table = table.drop(columns=["unit", "measured_ci95", "adjusted_high", "seeds"])
    return table.rename(columns={"adjusted_low": "adjusted_interval"})


def cells(table: pd.DataFrame, labels: dict[str, str]) -> list[list[str]]:
    """The headings, then the rows. A `_ci95` column joins its mean's cell."""
    if "unit" in table:
        table = _merge_claim_columns(table)
    if "recipe" in table and (table["recipe"] == "standard").all():
        table = table.drop(columns="recipe")
    columns = [name for name in table if not name.endswith("_ci95")]
    headings = [
        _HEADINGS.get(name) or labels.get(name) or name.replace("_", " ").capitalize()
        for name in columns
    ]
    rows = [[_cell(row, name, labels) for name in columns] for row in table.to_dict("records")]
    return [headings, *rows]


def markdown(table: list[list[str]]) -> str:
    escaped = [[re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", cell) for cell in row] for row in table]
    escaped.insert(1, ["---"] * len(table[0]))
    return "".join(f"| {' | '.join(row)} |\n" for row in escaped)


def latex(table: list[list[str]]) -> str:
    """A tabular, with the rules of the booktabs package."""
    head, *body = [
        " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in table
    ]
    opening = rf"\begin{{tabular}}{{{'l' * len(table[0])}}}"
    lines = [opening, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
