"""Step: pretrain a deep model, without labels."""

from pathlib import Path

from csrbm.data.dataset import Dataset
from csrbm.estimators.deep import DBM, DBN
from csrbm.study.shared import methods
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec


def pretrain(
    data: Path,
    budget: Path | None,
    choice: Path | None,
    model: Path,
    key: Row,
    method: Spec,
    training: Spec,
    architecture: Spec,
    checkpoints: Checkpoints,
) -> None:
    training = methods.within_budget(training, budget)
    parameters = methods.parameters(method, training, methods.chosen_value(choice))
    kind = DBN if key["model"] == "dbn" else DBM
    stack = kind(random_state=key["seed"], **architecture, **parameters)
    with checkpoints:
        checkpoints.fit(stack, Dataset.load(data).train[0])[0].save(model)
