"""What synthetic rows could reveal of the real ones."""

import numpy as np
import pandas as pd

MIN_PEOPLE = 10  # a value that fewer people have is rare, and could point to one of them
MAX_CATEGORIES = 20
_KEY = ["column", "value"]


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    values = rows.astype(object).stack().dropna()
    return values.rename_axis(["row", "column"]).reset_index(name="value")


def _rare_traits(real: pd.DataFrame, people: pd.Series) -> pd.DataFrame:
    """Lists the rare values that fill at least half of a person's rows, as a diagnosis does."""
    cells = _cells(real)
    cells["person"] = people[cells.pop("row")].to_numpy()
    n_rows = cells.groupby(["person", "column"])["value"].transform("size")
    n_equal = cells.groupby(["person", *_KEY], sort=False)["value"].transform("size")
    cells["n_people"] = cells.groupby(_KEY, sort=False)["person"].transform("nunique")
    return cells[(cells["n_people"] < MIN_PEOPLE) & (2 * n_equal >= n_rows)].drop_duplicates()


def _traceable(drawn: pd.DataFrame, traits: pd.DataFrame) -> float:
    """Computes the proportion of drawn rows that share two rare values with one real person."""
    n_shared = _cells(drawn).merge(traits, on=_KEY).groupby(["row", "person"]).size()
    return len(n_shared[n_shared >= 2].index.unique("row")) / len(drawn)


def report(drawn: pd.DataFrame, real: pd.DataFrame, people: pd.Series) -> str:
    """`people` gives the person of each real row."""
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
    traits = _rare_traits(real, people)
    found = _traceable(drawn, traits)
    chance = _traceable(pd.DataFrame(shuffled, columns=drawn.columns), traits)
    lines.append(
        f"{found:.1%} share two rare values with one real person. Chance gives {chance:.1%}."
    )
    if found > min(2 * chance, (1 + chance) / 2) + 0.05:
        lines.append("They give real people away. Name the columns that identify them in --ignore.")
    is_text = traits["column"].isin(real.select_dtypes(exclude="number").columns)
    own = _cells(drawn).merge(traits[is_text & (traits["n_people"] == 1)], on=_KEY)
    if len(own):
        lines.append(
            f"{own['row'].nunique() / len(drawn):.1%} hold a text that only one real person has, "
            f"in {', '.join(map(repr, own['column'].unique()))}. That points to the person."
        )
    return "\n".join([*lines, "Synthetic rows can reveal real ones: this promises no privacy."])
