"""The rows that one model learns from, and those that it is scored on."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from csrbm.core.arrays import Array
from csrbm.data.dataset import Dataset
from csrbm.study.shared import records


class Split(NamedTuple):
    X: Array
    y: Array
    X_held_out: Array
    y_held_out: Array
    fold: int
    image_shape: Array


@lru_cache(maxsize=1)
def _load(data: Path, fingerprint: str) -> Dataset:
    """A job that trains many models reads its data once."""
    return Dataset.load(data)


def load_split(data: Path, seed: int, is_tuning: bool = False) -> Split:
    """The seed's test fold is held out, or in tuning the validation rows."""
    dataset = _load(data, records.fingerprint(data))
    learn, held_out = dataset.for_tuning() if is_tuning else dataset.for_replicate(seed)
    return Split(*learn, *held_out, dataset.fold_of(seed), dataset.image_shape)
