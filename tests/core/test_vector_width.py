"""The kernels in the width that this CPU would not choose, and as compiled for other CPUs."""

import os
import platform
import subprocess
import sys

import pytest

from csrbm.core.kernels import compiler, jit

pytestmark = pytest.mark.slow

OTHER_WIDTH = {"CSRBM_VECTOR_BITS": "256" if compiler.VECTOR_BITS == 512 else "512"}
# Rounded weights, whose last strips fill one to four quarters, and then batches of one row.
FITS = """
import hashlib
import numpy as np
from csrbm import RBM
values, is_lit = np.random.default_rng(0).random((2, 200, 465), np.float32)
for n_hidden, batch_size in (71, 100), (90, 100), (100, 100), (125, 100), (45, 1):
    rbm = RBM(n_hidden, batch_size=batch_size, n_iter=2, sample_visible=True, centered=False)
    rbm.set_params(random_state=0).fit(values * (is_lit < 0.3))
    print(hashlib.sha256(b"".join(p.tobytes() for p in rbm.layer_.parameters)).hexdigest())
    print(*(f"{value:.5f}" for value in rbm.history_[-1].values()))
"""
ASSEMBLY = """
import numba
import numpy as np
from csrbm.core.kernels import panels, rows
words, zero = panels.allocate(32, 64, panels.ROUNDED), np.float32(0)
arguments = np.empty((1, 64), "f"), 0, 64, rows.empty(1, 32, words.dtype), False, words, 0, zero
panels.multiply_strip.compile(tuple(map(numba.typeof, arguments)))
print(*panels.multiply_strip.inspect_asm().values())
"""
FOLDER = "from csrbm.core.kernels import jit; print(jit._SHARED_CACHE)"


def printed(program, **variables):
    command, environment = [sys.executable, "-c", program], os.environ | variables
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_both_widths_give_the_same_parameters(capsys):
    exec(FITS, {})
    assert printed(FITS, **OTHER_WIDTH) == capsys.readouterr().out


def test_each_width_has_its_own_cache():
    assert printed(FOLDER, **OTHER_WIDTH).strip() != str(jit._SHARED_CACHE)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="compiles for x86")
@pytest.mark.parametrize(
    ("name", "features", "register"),
    [("haswell", "+avx2", "%ymm"), ("icelake-server", "+avx2,+avx512bw", "%zmm")],
)
def test_the_width_follows_the_cpu(name, features, register):
    code = printed(ASSEMBLY, NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES=features, CSRBM_VECTOR_BITS="")
    products = [line for line in code.splitlines() if "vpmulhrsw" in line]
    assert products
    assert all(register in line for line in products)


def test_another_width_is_refused(monkeypatch):
    monkeypatch.setenv("CSRBM_VECTOR_BITS", "128")
    with pytest.raises(ValueError, match="must be 256 or 512"):
        compiler._vector_bits()
