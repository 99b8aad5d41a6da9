"""What synthetic rows could reveal of the real ones."""

import numpy as np
import pandas as pd

MIN_ROWS = 10  # a value that fewer rows have is rare, and could point to a person
MAX_CATEGORIES = 20


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    values = rows.astype(object).stack().dropna()
    return values.rename_axis(["row", "column"]).reset_index(name="value")


def _traceable(drawn: pd.DataFrame, real: pd.DataFrame) -> float:
    """The proportion of drawn rows that share two rare values with one real row."""
    cells, key = _cells(real), ["column", "value"]
    rare = cells[cells.groupby(key, sort=False).transform("size") < MIN_ROWS]
    n_shared = _cells(drawn).merge(rare, on=key).groupby(["row_x", "row_y"]).size()
    return len(n_shared[n_shared >= 2].index.unique("row_x")) / len(drawn)


def report(drawn: pd.DataFrame, real: pd.DataFrame) -> str:
    lines = []
    if len(complete := real.dropna()):
        known = set(complete.itertuples(index=False, name=None))
        copied = np.mean([row in known for row in drawn.itertuples(index=False, name=None)])
        lines.append(
            f"{copied:.1%} of the {len(drawn):,} synthetic rows copy a real row. Among the "
            f"{len(complete):,} complete real rows, {complete.duplicated(keep=False).mean():.1%} "
            "copy another."
        )
    shuffled = np.random.default_rng(0).permuted(drawn.to_numpy(object), axis=0)
    found = _traceable(drawn, real)
    chance = _traceable(pd.DataFrame(shuffled, columns=drawn.columns), real)
    lines.append(f"{found:.1%} share two rare values with one real row. Chance gives {chance:.1%}.")
    if found > 2 * chance + 0.05:
        lines.append("They give real rows away. Name the columns that identify people in --ignore.")
    return "\n".join([*lines, "Synthetic rows can reveal real ones: this promises no privacy."])
