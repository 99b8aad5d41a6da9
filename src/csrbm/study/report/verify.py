"""Step: does a run agree with the reference, within seed noise?"""

from pathlib import Path

import numpy as np
import pandas as pd

from csrbm.atomic import write_text
from csrbm.core.intervals import t_quantile
from csrbm.reporting.tables import write_table
from csrbm.reporting.typeset import Column, cells
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import method_labels
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec
from csrbm.study.shared.trials import MATCHED

_KEYS = ["setup", "model", "method", "choice", "hidden_units", "kernel", "measure"]
# A few seeds can agree by chance; no allowance is finer than this.
_LEAST_SPREAD = 1e-4
# Per-seed tables by name: `sweep` and `deep`, each with a trial's prefix.
Tables = dict[str, pd.DataFrame]


def _with_keys(name: str, runs: pd.DataFrame) -> pd.DataFrame:
    if name.endswith("deep"):
        runs = runs[runs["recipe"] == "standard"].assign(hidden_units="", kernel="")
    else:
        runs = runs.astype({"hidden_units": str}).assign(model="RBM")
    # Runs compare only under the same reading and lambda.
    choices = runs.reindex(columns=["reading", "strength"]).to_numpy()
    choice = [" ".join(str(item) for item in pair if pd.notna(item)) for pair in choices]
    return runs.assign(choice=choice, setup="matched" if name.startswith(MATCHED) else "tuned")


def _long(tables: Tables) -> pd.DataFrame:
    runs = pd.concat(_with_keys(name, table) for name, table in tables.items())
    # Sparseness does not depend on the SVM.
    hoyer = runs.assign(kernel="", measure="hoyer", value=runs["hoyer"])
    accuracy = runs.assign(measure="accuracy", value=runs["accuracy"])
    values = pd.concat([accuracy, hoyer.drop_duplicates([*_KEYS, "seed"])]).dropna(subset="value")
    return values.groupby(_KEYS)["value"].agg(["mean", "var", "count"])


def compare(yours: Tables, reference: Tables) -> pd.DataFrame:
    """Pooled two-sample t intervals, widened for the number of rows."""
    a, b = _long(yours).align(_long(reference), join="inner")
    if a.empty:
        raise ValueError("This run shares no method and size with the reference")
    degrees = a["count"] + b["count"] - 2
    pooled = sum((side["count"] - 1) * side["var"].fillna(0) for side in (a, b)) / degrees
    error = np.sqrt(pooled.clip(lower=_LEAST_SPREAD**2) * (1 / a["count"] + 1 / b["count"]))
    allowed = error * [t_quantile(n, len(a)) for n in degrees]
    table = pd.DataFrame({"yours": a["mean"], "reference": b["mean"], "allowed": allowed})
    table["agrees"] = (a["mean"] - b["mean"]).abs() <= allowed
    return table.reset_index().sort_values("agrees", kind="stable")


def check_same_data(summary: Path, reference: Path, done: Path) -> None:
    if records.read(summary)["prepared_sha256"] != records.read(reference)["prepared_sha256"]:
        raise ValueError("verify needs the reference's rows: all of MNIST, split as in config.yaml")
    done.touch()


def verify(
    tables: list[Path], references: list[Path], csv: Path, verdict: Path, config: Spec
) -> None:
    yours, theirs = ({path.stem: read_csv(path) for path in side} for side in (tables, references))
    table = compare(yours, theirs)
    columns = dict.fromkeys(("yours", "reference", "allowed"), Column(digits=4))
    write_table(table, cells(table, method_labels(config), columns), csv)
    lines = [f"{table['agrees'].sum()} of {len(table)} results agree with the reference."]
    for row in table[~table["agrees"]].itertuples():
        name = " ".join(filter(None, (getattr(row, key) for key in _KEYS)))
        lines.append(f"  {name}: {row.yours:.4f}, against {row.reference:.4f} ± {row.allowed:.4f}")
    write_text(verdict, "\n".join(lines) + "\n")
