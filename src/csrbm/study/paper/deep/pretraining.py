"""Step: pretrain a deep model, without labels."""

from pathlib import Path

from csrbm.estimators.deep import DBM, DBN
from csrbm.study.shared import methods
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.split import load_split
from csrbm.study.shared.store import Store


def new_stack(kind: str, method: Spec, training: Spec, architecture: Spec, seed: int) -> DBM | DBN:
    parameters = methods.parameters(method, training)
    return (DBN if kind == "dbn" else DBM)(random_state=seed, **architecture, **parameters)


def _fit_stack(
    data: Path,
    model: Path,
    kind: str,
    method: Spec,
    training: Spec,
    architecture: Spec,
    seed: int,
    checkpoints: Checkpoints,
) -> None:
    stack = new_stack(kind, method, training, architecture, seed)
    stack, _ = checkpoints.fit(stack, load_split(data, seed).X)
    stack.save(model)


def pretrain(
    data: Path,
    choice: Path | None,
    model: Path,
    columns: Row,
    method: Spec,
    training: Spec,
    architecture: Spec,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    store.once(
        _fit_stack,
        outputs={"model": model},
        data=data,
        kind=columns["model"],
        method=methods.with_value(method, methods.chosen_value(choice)),
        training=training,
        architecture=architecture,
        seed=columns["seed"],
        checkpoints=checkpoints,
    )
