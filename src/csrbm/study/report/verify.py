"""Step: does a run agree with the reference, within seed noise?"""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from csrbm.atomic import write_text
from csrbm.core.intervals import t_quantile
from csrbm.reporting.typeset import Column
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.records import Spec

_KEYS = ["model", "method", "recipe", "choice", "hidden_units", "kernel", "measure"]
# A few seeds can agree by chance; no allowance is finer than this.
_LEAST_SPREAD = 1e-4


def _with_keys(runs: pd.DataFrame) -> pd.DataFrame:
    if "recipe" in runs:  # the deep models' table
        runs = runs.assign(hidden_units="", kernel="")
    else:
        runs = runs.astype({"hidden_units": str}).assign(model="RBM", recipe="")
    # Runs compare only under the same formula and lambda.
    choices = runs.reindex(columns=["reading", "strength"]).to_numpy()
    return runs.assign(
        choice=[" ".join(str(item) for item in pair if pd.notna(item)) for pair in choices]
    )


def _long(tables: list[pd.DataFrame]) -> pd.DataFrame:
    runs = pd.concat(map(_with_keys, tables))
    # Sparseness is measured before any SVM or fine-tuning.
    hoyer = runs.assign(kernel="", recipe="", measure="hoyer", value=runs["hoyer"])
    accuracy = runs.assign(measure="accuracy", value=runs["accuracy"])
    values = pd.concat([accuracy, hoyer.drop_duplicates([*_KEYS, "seed"])]).dropna(subset="value")
    return values.groupby(_KEYS)["value"].agg(["mean", "var", "count"])


def compare(yours: list[pd.DataFrame], reference: list[pd.DataFrame]) -> pd.DataFrame:
    """Use pooled two-sample t intervals, widened for the number of rows."""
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


def published_run(reference: Path, training: Spec) -> Path:
    """Return the folder of the tuned trial if it had these settings, and else the default run's."""
    tuned = reference / "tuned"
    return tuned if _training_of(tuned / "provenance/config.yaml") == training else reference


def _training_of(config_file: Path) -> Spec:
    return yaml.safe_load(config_file.read_bytes())["training"]


def check_comparable(
    summary: Path, reference: Path, reference_config: Path, done: Path, training: Spec
) -> None:
    if records.read(summary)["prepared_sha256"] != records.read(reference)["prepared_sha256"]:
        raise ValueError("verify needs the reference's rows: all of MNIST, split as in config.yaml")
    if training != _training_of(reference_config):
        raise ValueError("verify needs the `training` of config.yaml, or of the preset `tuned`")
    done.touch()


def verify(
    is_comparable: Path,
    yours: list[Path],
    references: list[Path],
    files: list[Path],
    verdict: Path,
    config: Spec,
) -> None:
    table = compare(list(map(read_csv, yours)), list(map(read_csv, references)))
    columns = dict.fromkeys(("yours", "reference", "allowed"), Column(digits=4))
    Context({}, config).write_table(files, table, columns)
    lines = [f"{table['agrees'].sum()} of {len(table)} results agree with the reference."]
    for row in table[~table["agrees"]].itertuples():
        name = " ".join(filter(None, (getattr(row, key) for key in _KEYS)))
        lines.append(f"  {name}: {row.yours:.4f}, against {row.reference:.4f} ± {row.allowed:.4f}")
    write_text(verdict, "\n".join(lines) + "\n")
