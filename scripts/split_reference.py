"""Split the runs that release 0.4.0 published, each of which held both trials, into a run a trial.

Nothing is trained. Each trial's per-seed rows come from that release's commit, and today's code
makes the other tables, the figures and the report from them.
"""

import io
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml
from snakemake.utils import update_config

from csrbm.reporting.tables import write_csv
from csrbm.study.extras.budget.present import budget
from csrbm.study.extras.controls.present import controls
from csrbm.study.extras.dynamics.present import dynamics
from csrbm.study.extras.likelihood.present import likelihood
from csrbm.study.extras.mechanism.present import mechanism
from csrbm.study.extras.memory.present import memory
from csrbm.study.extras.samples.present import samples
from csrbm.study.paper.claims.present import claims
from csrbm.study.paper.deep.present import table1, table2
from csrbm.study.paper.filters.present import fig3
from csrbm.study.paper.sweep.present import fig2
from csrbm.study.report import page
from csrbm.study.runner.config import Config, load_config
from csrbm.study.shared import records
from csrbm.study.shared.collect import read_csv

ROOT = Path(__file__).parents[1]
RELEASE = "0a8f4b5"
_FASHION_TUNED = {
    "run": "fashion_tuned",
    "targets": ["fig2", "fig3", "claims", "controls", "dynamics"],
    "training": {"epochs": 20},
}
# The old folder, its files' prefix, and the presets and keys that give that trial today.
_TRIALS = [
    ("", "matched_", [], {}),
    ("", "", ["tuned"], {}),
    ("fashion", "matched_", ["fashion"], {}),
    ("fashion", "", ["tuned", "fashion"], _FASHION_TUNED),
]
_OF_EACH_TRIAL = "sweep", "deep", "epochs", "inhibition_runs", "stand_in_runs", "deep_stand_in_runs"
_OF_ONE_TARGET = {
    "mechanism": ["tables/mechanism_runs.csv", "tables/mechanism_pictures.json"],
    "budget": ["tables/budget_runs.csv"],
    "dynamics": ["timings/epoch_seconds.csv"],
    "likelihood": ["tables/likelihood_runs.csv"],
    "memory": ["tables/memory_runs.csv", "tables/memory_pictures.json"],
    "samples": ["tables/sample_pictures.json"],
}


def _config(presets: list[str], keys: dict) -> Config:
    files = ["workflow/extras/config.yaml", "config.yaml"]
    whole: dict = {}
    for file in (*files, *(f"workflow/presets/{name}.yaml" for name in presets)):
        update_config(whole, yaml.safe_load((ROOT / file).read_bytes()))
    update_config(whole, keys)
    return load_config(whole)


def _require_same_settings(config: Config, old: Path, prefix: str) -> None:
    """Today's config may stand beside the rows only if it says how they were made."""
    then, now = (
        yaml.safe_load((old / "provenance/config.yaml").read_bytes()),
        config.model_dump(mode="json"),
    )
    training = then["training"] | {"updates": None}
    if prefix:
        setup = then["setups"]["definitions"][then["matched"]["setup"]]
        updates = read_csv(old / "tables/budget_runs.csv").query("chosen")["updates"].iloc[0]
        training |= {name: setup[name] for name in ("visible_init", "momentum", "centered")}
        training |= {"epochs": None, "updates": updates}
    pairs = [(now["training"], training), (now["deep"]["recipes"], then["deep"]["recipes"])]
    pairs += [(now[name], then[name]) for name in ("svm", "sweep", "replicates")]
    for name, grid in then["setups"]["grids"].items():
        pairs.append(
            (now["methods"][name]["grid"], grid if prefix else then["methods"][name]["grid"])
        )
    for today, earlier in pairs:
        if today != earlier:
            raise ValueError(f"The config has {today}, where the published run had {earlier}")


def _take_rows(config: Config, old: Path, prefix: str, run: Path) -> None:
    for folder in ("tables", "figures", "timings", "provenance"):
        (run / folder).mkdir(parents=True)
    shared = ["tables/pixels.csv", "provenance/data.json", "provenance/runs.json"]
    for name in shared + [file for t in config.targets for file in _OF_ONE_TARGET.get(t, [])]:
        shutil.copy(old / name, run / name)
    shutil.copy(old / "provenance/config.yaml", run / "provenance/config-0.4.0.yaml")
    today = yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False)
    (run / "provenance/config.yaml").write_text(today)
    for name in _OF_EACH_TRIAL:
        rows = read_csv(old / f"tables/{prefix}{name}.csv")
        write_csv(run / f"tables/{name}.csv", rows if len(rows) else rows.assign(strength=None))

    def table(name: str) -> pd.DataFrame:
        return read_csv(old / f"tables/{prefix}{name}.csv")

    tuning, rbms = table("tuning"), pd.concat([table("claim_runs"), table("control_runs")])
    write_csv(run / "tables/tuning.csv", tuning[tuning["method"].isin(config.sweep.methods)])
    write_csv(run / "tables/further_runs.csv", rbms[~rbms["method"].isin(config.sweep.methods)])
    drawn = table("filter_runs").query("seed == 0").drop_duplicates("method")
    pictures = records.read(old / f"tables/{prefix}filter_pictures.json")
    groups = {name: pd.DataFrame(rows).to_numpy() for name, rows in pictures["groups"].items()}
    measures = drawn.filter(regex="method|hoyer|units|homogeneity|duplicates|noise|strength")
    records.write_pictures(
        run / "tables/filter_pictures.json",
        groups,
        pictures["image_shape"],
        measures=measures.to_dict("records"),
    )


def _present(targets: list[str], config: dict, run: Path) -> None:
    def rows(*names: str) -> list[Path]:
        return [run / f"tables/{name}.csv" for name in names]

    def pictures(name: str) -> Path:
        return run / f"tables/{name}_pictures.json"

    def tables(*names: str) -> list[list[Path]]:
        return [[path] for path in rows(*names)]

    def figure(name: str) -> list[Path]:
        return [run / f"figures/{name}.png"]

    summary, seconds = run / "provenance/data.json", run / "timings/epoch_seconds.csv"
    fig2(
        summary,
        *rows("sweep", "pixels", "tuning"),
        figure("fig2"),
        *tables("fig2", "lambdas"),
        config,
    )
    fig3(summary, pictures("filter"), figure("fig3"), *tables("fig3"), config)
    evidence = rows("sweep", "further_runs", *_OF_EACH_TRIAL[1:])
    claims(summary, *evidence, *tables("claims", "verdicts", "effects"), figure("effects"), config)
    controls(summary, *evidence[:2], *tables("cause", "controls"), config)
    if "table1" in targets:
        table1(summary, *rows("deep"), *tables("table1"), config)
        table2(summary, *rows("deep"), *tables("table2"), config)
    if "mechanism" in targets:
        sources, made = (
            (*rows("mechanism_runs"), pictures("mechanism")),
            tables("mechanism", "mechanism_tests"),
        )
        mechanism(summary, *sources, *made, figure("mechanism"), config)
    if "budget" in targets:
        budget(summary, *rows("budget_runs"), *tables("budget"), config)
    if "dynamics" in targets:
        dynamics(summary, *rows("epochs"), seconds, *tables("dynamics"), figure("dynamics"), config)
    if "likelihood" in targets:
        likelihood(summary, *rows("likelihood_runs"), *tables("likelihood"), config)
    if "memory" in targets:
        memory(*rows("memory_runs"), pictures("memory"), *tables("memory"), figure("memory"))
    if "samples" in targets:
        samples(pictures("sample"), figure("samples"))
    results = [*run.glob("tables/*"), *run.glob("figures/*")]
    page.write(
        summary, results, run / "report.html", run / "timings/compute.csv", targets, {}, config
    )


def split(scratch: Path) -> Iterator[Path]:
    """Yield each trial's folder, ready to be published."""
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, "results/reference"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch, filter="data")
    for folder, prefix, presets, keys in _TRIALS:
        old, config = scratch / "results/reference" / folder, _config(presets, keys)
        run = scratch / config.run
        _require_same_settings(config, old, prefix)
        _take_rows(config, old, prefix, run)
        _present(config.targets, config.model_dump(mode="json"), run)
        shutil.copy(old / "timings/compute.csv", run / "timings")  # of both trials together
        yield run
