"""Memory and run time to ask of a cluster, from each job's size.

The constants come from the timings of a full run (docs/cluster.md), and every estimate
then gets a margin, which grows with each retry.
"""

import math

from csrbm.study.shared.prepare import Shape
from csrbm.study.shared.work import Work

# The SLURM plugin starts one Snakemake on the node, which starts a second, which starts the job.
_SNAKEMAKES_MB = 500
_IMPORTS_MB, _SVM_CACHE_MB = 300, 420
_START_SECONDS = 60  # imports, and compiling the kernels on a new kind of CPU
_SECONDS_PER_PRODUCT = 8e-11  # per row, input and unit of an epoch, for dense data
_SVM_SECONDS_PER_PAIR = 4e-12  # per two rows and feature
_MEMORY_MARGIN, _TIME_MARGIN = 1.3, 3.0


def _sizes(work: Work, shape: Shape) -> tuple[int, int, int]:
    features = math.prod(shape.of_a_row)
    return shape.n_rows, features, features if work.units is None else work.units


def mem_mb(work: Work, shape: Shape, attempt: int) -> int:
    rows, features, units = _sizes(work, shape)
    values = rows * (2 * features + 2 * units * work.holds_features)
    cache = min(_SVM_CACHE_MB, 4e-6 * rows**2) if work.n_svms else 0
    need = _IMPORTS_MB + 4e-6 * values + 3e-5 * features * units + cache
    return math.ceil(_MEMORY_MARGIN * (_SNAKEMAKES_MB + attempt * need))


def minutes(work: Work, shape: Shape, attempt: int) -> int:
    rows, features, units = _sizes(work, shape)
    rows_trained = work.epochs * rows + work.rows_trained
    training = _SECONDS_PER_PRODUCT * rows_trained * features * (units + 60)
    scoring = _SVM_SECONDS_PER_PAIR * work.n_svms * rows**2 * (units + 200)
    seconds = _START_SECONDS + training + scoring
    return math.ceil(_TIME_MARGIN * 2 ** (attempt - 1) * seconds / 60)
