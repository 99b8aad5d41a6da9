"""What a user waits for with an empty kernel cache: python benchmarks/first_fit.py"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import PLAIN, Table, main, mnist

N_ROWS, N_SVM_ROWS = 5000, 1000
STEPS = "Start, import and fit 100 units", "Then fit 16 units", "Then fit an SVM"
_PROGRAM = """
import json, sys, time
import numpy as np
{imports}
X, y = np.load(sys.argv[1]).values()
ends = []
for units in (100, 16):
    RBM(units, random_state=0, **{settings}).fit(X)
    ends.append(time.time())
SVC(gamma="auto").fit(X[: len(y)], y)
print(json.dumps([*ends, time.time()]))
"""
_OURS = "from csrbm import RBM, WorkingSetSVC as SVC"
_THEIRS = "from sklearn.neural_network import BernoulliRBM as RBM; from sklearn.svm import SVC"
PROGRAMS = {
    "csrbm, defaults": _PROGRAM.format(imports=_OURS, settings={}),
    "csrbm, plain": _PROGRAM.format(imports=_OURS, settings=PLAIN | {"n_iter": 10}),
    "scikit-learn, defaults": _PROGRAM.format(imports=_THEIRS, settings={}),
}


def seconds_of_steps(program: str) -> np.ndarray:
    X, y = mnist()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data.npz"
        np.savez(data, X[:N_ROWS], y[:N_SVM_ROWS])
        # Kernels are also looked for in the user's own cache.
        environment = os.environ | {"NUMBA_CACHE_DIR": folder, "XDG_CACHE_HOME": folder}
        environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        start = time.time()
        ends = subprocess.check_output([sys.executable, "-c", program, data], env=environment)
    return np.diff([start, *json.loads(ends)])


def first_fit(repeats: int) -> Table:
    rounds = [list(map(seconds_of_steps, PROGRAMS.values())) for _ in range(repeats)]
    rows = zip(STEPS, np.median(rounds, axis=0).T, strict=True)
    return [["Seconds", *PROGRAMS], *([step, *(f"{t:.1f}" for t in row)] for step, row in rows)]


if __name__ == "__main__":
    main(__doc__, first_fit)
