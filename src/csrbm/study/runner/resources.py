"""Memory and run time to ask of a cluster, from each job's size.

The constants come from the timings of a full run (docs/cluster.md), and every estimate
then gets a margin, which grows with each retry.
"""

import math
from pathlib import Path

from csrbm.study.shared import records
from csrbm.study.shared.work import Work

_IMPORTS_MB, _SVM_CACHE_MB = 300, 420
_START_SECONDS = 60  # imports, and compiling the kernels on a new kind of CPU
_SECONDS_PER_PRODUCT = 8e-11  # per row, input and unit of an epoch, for dense data
_SVM_SECONDS_PER_PAIR = 4e-12  # per two rows and feature
_MEMORY_MARGIN, _TIME_MARGIN = 1.3, 3.0
_MNIST_SHAPE = 70_000, 784


def _shape(summary: Path) -> tuple[int, int]:
    """Rules ask once their input exists; only a dry run sees the stand-in."""
    if not summary.exists():
        return _MNIST_SHAPE
    data = records.read(summary)
    return data["n_train"] + data["n_test"], data["n_features"]


def mem_mb(work: Work, summary: Path, attempt: int) -> int:
    rows, features = _shape(summary)
    units = features if work.units is None else work.units
    values = rows * (2 * features + 2 * units * work.holds_features)
    cache = min(_SVM_CACHE_MB, 4e-6 * rows**2) if work.n_svms else 0
    need = _IMPORTS_MB + 4e-6 * values + 3e-5 * features * units + cache
    return math.ceil(_MEMORY_MARGIN * attempt * need)


def runtime(work: Work, summary: Path, attempt: int) -> int:
    """In minutes."""
    return math.ceil(
        _TIME_MARGIN * 2 ** (attempt - 1) * (_START_SECONDS + _seconds(work, summary)) / 60
    )


def _seconds(work: Work, summary: Path) -> float:
    rows, features = _shape(summary)
    units = features if work.units is None else work.units
    training = (
        _SECONDS_PER_PRODUCT * (work.epochs * rows + work.rows_trained) * features * (units + 60)
    )
    scoring = _SVM_SECONDS_PER_PAIR * work.n_svms * rows**2 * (units + 200)
    return training + scoring
