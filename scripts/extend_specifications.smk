# The preset `specifications`, training only the methods and settings that a kept run lacks:
#
#   snakemake all --snakefile scripts/extend_specifications.smk --cores all \
#       --configfile workflow/presets/specifications.yaml
#
# The kept rows hold for that preset alone. Every win, old or new, is tried again on fresh seeds.

import pandas as pd


include: "../Snakefile"


KEPT_TABLE = HOME / "results/reference/specifications/kept/specification_runs.csv"
KEPT = pd.read_csv(KEPT_TABLE).assign(fold=0)  # a run on validation rows has one fold


def kept_rows(cell):
    key = SPECS.key(cfg, CELLS[cell])
    return KEPT[(KEPT[list(key)] == pd.Series(key)).all(axis=1)]


ruleorder: keep_specification > score_specification


rule keep_specification:
    """Take one method's scores under one combination of choices from the kept run."""
    input:
        KEPT_TABLE,
    output:
        scores="specifications/{cell}/{method}/scores.json",
    log:
        "logs/kept/{cell}/{method}.log",
    wildcard_constraints:
        cell="|".join(cell for cell in CELLS if len(kept_rows(cell))),
        method="|".join(KEPT["method"].unique()),
    localrule: True
    run:
        rows = kept_rows(wildcards.cell)
        rows[rows["method"] == wildcards.method].to_json(output.scores, orient="records")
