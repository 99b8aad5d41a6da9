"""Step: the exact test likelihood of a small RBM, in the setting of Melchior et al. 2016."""

from pathlib import Path

import numpy as np

from csrbm.data.dataset import Dataset
from csrbm.estimators.likelihood import log_likelihood
from csrbm.estimators.rbm import RBM
from csrbm.study.shared import records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Spec
from csrbm.study.shared.store import Store


def _log_likelihood(
    data: Path, centered: bool, seed: int, settings: Spec, checkpoints: Checkpoints
) -> float:
    """Score the last epoch, on the official split where the data has one."""
    dataset = Dataset.load(data)
    is_test = dataset.is_official_test
    if not is_test.any():
        is_test = np.arange(len(is_test)) >= dataset.borders[1]
    binary = dataset.X > 0.5
    rbm = RBM(
        settings["hidden_units"],
        learning_rate=0.01,
        momentum=0.0,
        batch_size=100,
        sample_visible=True,
        initial_spread=0.01,
        n_iter=settings["epochs"],
        persistent=True,
        centered=centered,
        random_state=seed,
    )
    rbm, _ = checkpoints.fit(rbm, binary[~is_test].astype(np.float32))
    return float(log_likelihood(rbm, binary[is_test]).mean())


def measure(
    data: Path, scores: Path, seed: int, settings: Spec, checkpoints: Checkpoints, store: Store
) -> None:
    setting: Spec = {"data": data, "seed": seed, "settings": settings, "checkpoints": checkpoints}
    rows = []
    for variant in ("centred", "plain"):
        value = store.once(_log_likelihood, centered=variant == "centred", **setting)
        rows.append({"variant": variant, "seed": seed, "log_likelihood": value})
    records.write(scores, rows)
