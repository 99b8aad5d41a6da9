"""Steps that take pictures out of models, so that figures can be redrawn without the models."""

from pathlib import Path

from csrbm.data.dataset import Dataset
from csrbm.estimators.rbm import RBM
from csrbm.estimators.storage import load
from csrbm.study import records
from csrbm.study.resumable import Checkpoints

_COOLING_EPOCHS = 3


def filters(summary: Path, models: list[Path], pictures: Path, names: list[str]) -> None:
    groups = {name: load(path).components_ for name, path in zip(names, models, strict=True)}
    records.write_pictures(pictures, groups, records.read(summary)["image_shape"])


def samples(
    data: Path,
    stack: Path,
    pictures: Path,
    seed: int,
    hidden_units: int,
    epochs: int,
    count: int,
    steps: int,
    checkpoints: Checkpoints,
) -> None:
    """Each chain starts from noise with the data's base rates, not from a picture."""
    dataset = Dataset.load(data)
    X, _ = dataset.train
    # CD-1 models the data only nearby, so a model for sampling needs persistent chains.
    rbm = RBM(
        hidden_units, n_iter=epochs, persistent=True, centered=True, momentum=0.5, random_state=seed
    )
    with checkpoints:
        rbm, _ = checkpoints.fit(rbm, X)
        # At a constant rate the last updates favour a few classes, and the samples show only those.
        for _ in range(_COOLING_EPOCHS):
            rbm.set_params(learning_rate=rbm.learning_rate / 3).partial_fit(X)
        models = {"RBM": rbm, "DBM": load(stack)}
        drawn = {name: m.sample(count, n_steps=steps, means=True) for name, m in models.items()}
        records.write_pictures(pictures, {"Training rows": X[:count], **drawn}, dataset.image_shape)
