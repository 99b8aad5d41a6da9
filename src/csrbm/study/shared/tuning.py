"""Step: choose the value of a method's tuned option, on validation rows."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from csrbm.study.shared import methods, records, scoring
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.store import Store

_WIDENING_FACTOR, MAX_WIDENINGS = 3, 4


def next_larger(value: float) -> float:
    return float(f"{_WIDENING_FACTOR * value:.6g}")


def _mark_best(tried: dict[Any, Row]) -> list[Row]:
    """A tie goes to the larger value: the sparser model."""
    order = sorted(tried, reverse=True)
    best = max(order, key=lambda value: round(tried[value]["validation_accuracy"], 12))
    return [{"value": v} | row | {"chosen": v == best} for v, row in tried.items()]


def choose(values: list[Any], widen: bool, try_value: Callable[[Any], list[Row]]) -> list[Row]:
    """`try_value` gives a row with a `validation_accuracy` for each cell that makes its own choice.

    With `widen`, larger values are tried for as long as the largest is some cell's only best.
    """
    tried = {value: try_value(value) for value in values}
    for _ in range(MAX_WIDENINGS if widen and len(values) > 1 else 0):
        cells = zip(*tried.values(), strict=True)
        accuracies = [[row["validation_accuracy"] for row in cell] for cell in cells]
        if not any(last > max(others) for *others, last in accuracies):
            break
        larger = next_larger(max(tried))
        tried[larger] = try_value(larger)
    cells = zip(*tried.values(), strict=True)
    return [row for cell in cells for row in _mark_best(dict(zip(tried, cell, strict=True)))]


def has_no_upper_limit(method: Spec) -> bool:
    return method["tune"] == "strength"


def validate(method: Spec, seeds: list[int], store: Store, **setting: Any) -> Row:
    """Average a method's accuracy over kernels and seeds. Its value must be filled in."""
    setting |= {"is_tuning": True, "method": method}
    rows = [row for s in seeds for row in store.once(scoring.fit_and_measure, seed=s, **setting)]
    return {"validation_accuracy": fmean(row["accuracy"] for row in rows), "fits": len(seeds)}


def tune(
    data: Path,
    choice: Path,
    columns: Row,
    method: Spec,
    search: Spec,
    training: Spec,
    svm: Spec,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    """Choose the value whose validation accuracy is best."""
    setting = {
        "data": data,
        "units": columns["hidden_units"],
        "svm": svm,
        "checkpoints": checkpoints,
    }
    setting["training"] = training

    def try_value(value: Any) -> list[Row]:
        if len(search["values"]) == 1:
            return [{"validation_accuracy": float("nan"), "fits": 0}]
        return [validate(methods.with_value(method, value), search["seeds"], store, **setting)]

    rows = choose(search["values"], search["widen"] and has_no_upper_limit(method), try_value)
    records.write(choice, [columns | row for row in rows])
