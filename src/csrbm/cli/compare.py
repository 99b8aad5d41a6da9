"""`csrbm compare`: rank the methods on a user's data."""

import argparse
from pathlib import Path
from typing import Any

from csrbm.cli import arguments

MODEL_FILE = "model.npz"
_RESULTS = "ranking.csv", "ranking.md", "ranking.tex", "report.html", MODEL_FILE


def _penalties(specifications: list[str]) -> dict[str, Any]:
    """By their classes' names, unless two share one."""
    from csrbm import own_rules

    classes = {name: own_rules.find(name) for name in specifications}
    is_distinct = len({cls.__name__ for cls in classes.values()}) == len(classes)
    return {
        cls.__name__ if is_distinct else name: own_rules.build(cls, {})
        for name, cls in classes.items()
    }


def _run(data: Path, output: Path, overwrite: bool, penalty: list[str], **settings: Any) -> None:
    from csrbm.comparison import present
    from csrbm.comparison.compare import cells, rank
    from csrbm.data import own
    from csrbm.reporting.tables import write_table

    options, methods = arguments.table_options(settings), _penalties(penalty)
    rows = own.read(data, options, settings.pop("missing"))
    arguments.check_outputs([output / name for name in _RESULTS], own.files(data), overwrite)
    found = rank(rows, data.resolve().name, options.names, methods, **settings)
    write_table(found.ranking, cells(present.for_readers(found.ranking)), output / "ranking.csv")
    found.to_html(output / "report.html")
    found.best_estimator_.save(output / MODEL_FILE)
    print(found.summary)
    print(f"Model: {output / MODEL_FILE}, for csrbm predict\nReport: {output / 'report.html'}")


def add_to(commands: argparse._SubParsersAction) -> None:
    compare = commands.add_parser(
        "compare",
        help="find out which method suits your data",
        description="Rank RBMs, the raw input, PCA and NMF on your data, and write a report.",
    )
    forms = (
        "a .csv or .tsv (also as .gz), an .npz, or a folder with a subfolder of pictures per class"
    )
    compare.add_argument("data", type=Path, help=forms)
    compare.add_argument("--label", metavar="COLUMN", help="the column of a table's labels")
    arguments.add_output(compare, "a folder", "comparison")
    grouping = compare.add_mutually_exclusive_group()
    grouping.add_argument(
        "--groups",
        metavar="COLUMN",
        help="keep the rows that share it in one fold (default: an identifier that repeats)",
    )
    grouping.add_argument(
        "--no-groups", dest="groups", action="store_const", const=False, help="deal rows singly"
    )
    compare.add_argument(
        "--penalty", action="append", default=[], metavar="module:Class", help="a rule of your own"
    )
    arguments.add_table_options(compare)
    for flag, name, default, meaning in (
        ("--hidden-units", "n_components", None, "default: twice the inputs, from 16 to 100"),
        ("--updates", "max_updates", None, "default: a tenth of the rows, from 500 to 10,000"),
        ("--cores", "n_jobs", -1, "default: all"),
    ):
        compare.add_argument(
            flag, dest=name, type=arguments.positive, default=default, metavar="N", help=meaning
        )
    compare.add_argument("--seed", dest="random_state", type=int, default=0, metavar="N")
    compare.set_defaults(run=_run)
