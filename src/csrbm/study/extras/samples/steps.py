"""Step: draw samples, and keep them as pictures."""

from pathlib import Path

from csrbm.data.dataset import Dataset
from csrbm.estimators.rbm import RBM
from csrbm.estimators.storage import load
from csrbm.study.shared import records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Spec

_COOLING_EPOCHS = 3


def draw_samples(
    data: Path,
    stack: Path,
    pictures: Path,
    seed: int,
    settings: Spec,
    checkpoints: Checkpoints,
) -> None:
    """Each chain starts from noise with the data's base rates, not from a picture."""
    dataset, count, steps = Dataset.load(data), settings["count"], settings["steps"]
    (X, _), _ = dataset.for_replicate(seed)
    # CD-1 models the data only nearby, so a model for sampling needs persistent chains.
    rbm = RBM(
        settings["hidden_units"],
        n_iter=settings["epochs"],
        persistent=True,
        centered=True,
        learning_rate=0.01,
        momentum=0.5,
        batch_size=100,
        sample_visible=True,
        initial_spread=0.01,
        random_state=seed,
    )
    rbm, _ = checkpoints.fit(rbm, X)
    # At a constant rate the last updates favour a few classes, and the samples show only those.
    for _ in range(_COOLING_EPOCHS):
        rbm.set_params(learning_rate=float(rbm.learning_rate) / 3).partial_fit(X)
    models = {"RBM": rbm, "DBM": load(stack)}
    drawn = {name: m.sample(count, n_steps=steps, means=True) for name, m in models.items()}
    records.write_pictures(pictures, {"Training rows": X[:count], **drawn}, dataset.image_shape)
