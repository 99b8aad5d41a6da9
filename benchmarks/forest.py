"""missForest (Stekhoven and Bühlmann 2012), over scikit-learn's forests."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

_MAX_ROUNDS = 4
# It chooses among three, as RBMDensity does among three weight decays.
SETTINGS: list[dict[str, Any]] = [
    {"max_features": "sqrt", "min_samples_leaf": 1},
    {"max_features": "sqrt", "min_samples_leaf": 5},
    {"max_features": 0.5, "min_samples_leaf": 5},
]


def simple(table: pd.DataFrame, numbers: list[str]) -> pd.DataFrame:
    """Each column's mean, or its commonest category."""
    return table.fillna(
        {
            name: cells.mean() if name in numbers else cells.mode()[0]
            for name, cells in table.items()
        }
    )


def _change(new: pd.DataFrame, old: pd.DataFrame, numbers: list[str]) -> np.ndarray:
    moved = ((new[numbers] - old[numbers]) / new[numbers].std()) ** 2
    switched = new.drop(columns=numbers) != old.drop(columns=numbers)
    return np.array([moved.to_numpy().sum(), switched.to_numpy().sum()])


def miss_forest(table: pd.DataFrame, numbers: list[str], settings: dict[str, Any]) -> pd.DataFrame:
    """Predict each column from the others in turn, until the table stops settling."""
    filled, last_change = simple(table, numbers), np.full(2, np.inf)
    n_gaps = table.isna().sum().sort_values(kind="stable")
    for _ in range(_MAX_ROUNDS):
        before = filled.copy()
        for name in n_gaps.index[n_gaps > 0]:
            others, is_gap = filled.drop(columns=name), table[name].isna()
            inputs = pd.get_dummies(others, columns=others.columns.difference(numbers))
            kind = RandomForestRegressor if name in numbers else RandomForestClassifier
            forest = kind(100, random_state=0, **settings)
            forest.fit(inputs[~is_gap], table.loc[~is_gap, name])
            filled.loc[is_gap, name] = forest.predict(inputs[is_gap])
        change = _change(filled, before, numbers)
        if (change >= last_change).all():
            return before
        last_change = change
    return filled
