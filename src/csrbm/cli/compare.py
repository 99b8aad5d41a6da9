"""`csrbm compare`: rank the methods on a user's data."""

from pathlib import Path
from typing import Any

from csrbm import own_rules
from csrbm.cli.shared import MODEL_FILE, check_outputs, table_options
from csrbm.data import own
from csrbm.reporting.tables import write_table
from csrbm.tables.comparison import present
from csrbm.tables.comparison.compare import cells, rank

_RESULTS = "ranking.csv", "ranking.md", "ranking.tex", "report.html", MODEL_FILE


def _penalties(specifications: list[str]) -> dict[str, Any]:
    """The user's penalties by class name, or by `module:Class` if two have the same name."""
    classes = {name: own_rules.find(name) for name in specifications}
    is_distinct = len({cls.__name__ for cls in classes.values()}) == len(classes)
    return {
        cls.__name__ if is_distinct else name: own_rules.build(cls, {})
        for name, cls in classes.items()
    }


def run(data: Path, output: Path, overwrite: bool, penalty: list[str], **settings: Any) -> None:
    options, methods = table_options(settings), _penalties(penalty)
    rows = own.read(data, options)
    check_outputs([output / name for name in _RESULTS], own.files(data), overwrite)
    found = rank(rows, data.resolve().name, options.names, methods, **settings)
    write_table(found.ranking, cells(present.for_readers(found.ranking)), output / "ranking.csv")
    found.to_html(output / "report.html")
    found.best_estimator_.save(output / MODEL_FILE)
    print(found.summary)
    print(f"Model: {output / MODEL_FILE}, for csrbm predict\nReport: {output / 'report.html'}")
