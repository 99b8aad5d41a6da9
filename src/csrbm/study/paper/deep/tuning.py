"""Step: choose a deep model's lambda, on validation rows."""

from pathlib import Path
from statistics import fmean
from typing import Any

from csrbm.study.paper.deep.fine_tuning import new_classifier
from csrbm.study.paper.deep.pretraining import new_stack
from csrbm.study.shared import describe, methods, records, tuning
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.split import load_split
from csrbm.study.shared.store import Store


def _validate(
    data: Path, recipes: Spec, seed: int, checkpoints: Checkpoints, **model: Any
) -> list[Row]:
    """Pretrain once, and return a row for each recipe."""
    X, y, X_held_out, y_held_out, *_ = load_split(data, seed, is_tuning=True)
    stack, _ = checkpoints.fit(new_stack(seed=seed, **model), X, name="stack")
    rows = []
    for name, recipe in recipes.items():
        classifier = new_classifier(stack, True, recipe, seed)
        classifier, _ = checkpoints.fit(classifier, X, y, name=f"recipe_{name}")
        hoyer = describe.activity(classifier.hidden_activations(X_held_out))["hoyer"]
        accuracy = float(classifier.score(X_held_out, y_held_out))
        rows.append({"recipe": name, "accuracy": accuracy, "hoyer_fine_tuned": hoyer})
    return rows


def tune(
    data: Path,
    choice: Path,
    columns: Row,
    method: Spec,
    search: Spec,
    training: Spec,
    architecture: Spec,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    """Choose the best value other than 0, by its mean accuracy over the recipes.

    At 0 a penalised model would be the plain one, which has an arm of its own.
    """
    setting = {"data": data, "kind": columns["model"], "checkpoints": checkpoints}
    setting |= {"training": training, "architecture": architecture}
    setting |= {"recipes": search["recipes"], "seed": search["seed"]}
    by_recipe: dict[Any, list[Row]] = {}

    def try_value(value: Any) -> list[Row]:
        by_recipe[value] = store.once(
            _validate, method=methods.with_value(method, value), **setting
        )
        return [{"validation_accuracy": fmean(row["accuracy"] for row in by_recipe[value])}]

    penalised = [value for value in search["values"] if value != 0] or [0]
    rows = tuning.choose(
        penalised, search["widen"] and tuning.has_no_upper_limit(method), try_value
    )
    for value in set(search["values"]) - set(penalised):
        rows.insert(0, {"value": value, **try_value(value)[0], "chosen": False})
    records.write(choice, [columns | row | own for row in rows for own in by_recipe[row["value"]]])
