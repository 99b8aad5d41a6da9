"""Per-seed tables of a study that never ran."""

import numpy as np
import pandas as pd
from projects import config

from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.methods import CONTROLS, PAPER_METHODS

NOISE = np.array([-2, -1, 0, 1, 2])
GOOD, BAD = 0.02 + NOISE / 1e4, -0.02 + NOISE / 1e4
SPARSENESS = ["hoyer", "live_hoyer", "hoyer_fine_tuned", "live_hoyer_fine_tuned"]
DATA = {"is_mnist": True, "n_folds": 6, "rows_per_class": {"a": 50, "b": 50}}


def tables(leads):
    """The competitive method is better by leads[seed] in every respect."""
    models, epochs, inhibition = [], [], []
    for seed, lead in enumerate(leads):
        for method in (*PAPER_METHODS, *CONTROLS):
            gain, key = lead * (method == "competitive"), {"method": method, "seed": seed}
            luck = seed / 1000  # shared by all methods, so pairing removes it
            row = key | {"accuracy": 0.98 + luck + gain, "n_scored": 1e4}
            row |= dict.fromkeys(SPARSENESS, 0.1 + luck + gain)
            duplicates = 3 - 140 * gain if method == "competitive" else 4
            models.append(row | {"homogeneity": 0.5 - gain, "near_duplicates": duplicates})
            for epoch in range(4):
                curve = {"probe_accuracy": epoch * (0.2 + gain), "updates": 10 * epoch}
                epochs.append(key | curve | {"epoch": epoch})
        for updates in range(1, 21):
            point = {"reconstruction_error": 1 / updates, "inhibition": 1 + (lead or 1) * updates}
            inhibition.append({"method": "competitive", "seed": seed, "updates": updates} | point)
    runs = pd.DataFrame(models).assign(kernel="rbf", model="dbm", recipe="standard")
    runs = runs.assign(strength=0.1, is_plain_model=False)
    none = pd.DataFrame(columns=["method", "hidden_units", "seed"])
    return {
        "sweep": pd.concat([runs.assign(hidden_units=n) for n in (16, 100)], ignore_index=True),
        "deep": runs,
        "epochs": pd.DataFrame(epochs).assign(relative_cost=1.0, tuning_fits=0, hidden_units=100),
        "inhibition": pd.DataFrame(inhibition),
        "stand_ins": none,
    }


def change(frame, where, **values):
    for column, value in values.items():
        frame.loc[frame.eval(where), column] = value


def shift(frame, where, column, amount):
    frame[column] += amount * frame.eval(where)


def context(overlay="{}"):
    other = "{methods: {other: {penalty: Competitive}}, claims: {formulas: [other]}}"
    return Context(DATA, config(other, overlay).model_dump())
