"""What every reader returns, and the limits that all of them keep."""

import math
from dataclasses import dataclass

from csrbm.core.arrays import Array

# Rows times columns: 19 times MNIST, and 4 GiB as float32.
MAX_VALUES = 2**30


class DataError(ValueError):
    """Input that cannot be used. The message says where, and what to do."""


@dataclass
class RawData:
    """Rows as their source holds them: not yet flattened, scaled or split."""

    values: Array  # (rows, features), or (rows, height, width) for images
    labels: Array
    n_official_test: int = 0  # how many of the last rows the source sets aside for testing


def check_size(shape: tuple[int, ...], source: object) -> None:
    if max(math.prod(shape), *shape, 0) > MAX_VALUES:
        size = " x ".join(f"{length:,}" for length in shape)
        raise DataError(f"{source} holds {size} values, over the limit of {MAX_VALUES:,}")
