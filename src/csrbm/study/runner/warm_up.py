"""The job server's last import. It does once what every job would otherwise repeat."""

import gc

import numpy as np

from csrbm.core import kernels
from csrbm.study.runner import dependencies

# Read the sources now, while they are the ones that were imported.
dependencies.digest("study/**/*.py")
kernels.softplus_sum(np.ones((1, 1), "float32"))  # Numba starts lazily
gc.freeze()
