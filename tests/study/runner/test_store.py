"""Equal calls are made once, and no other call gets their result."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from csrbm.study.shared import records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.store import Store

CALLS = []


def repeat(source, times, model, checkpoints=None):
    CALLS.append(times)
    model.write_text(times * source.read_text())
    return {"length": model.stat().st_size}


@pytest.fixture
def call(tmp_path):
    CALLS.clear()
    (tmp_path / "in").write_text("ab")

    def call(name, source="in", times=2, code="one", root=tmp_path):
        result = Store(root / "store", lambda _: code).once(
            repeat,
            {"model": root / name},
            source=root / source,
            times=times,
            checkpoints=Checkpoints(root / f"{name}.checkpoints", 60),
        )
        return result["length"], (root / name).read_text()

    return call


def test_equal_calls_share_a_result_even_side_by_side_and_after_a_move(
    call, tmp_path_factory, tmp_path
):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(call, "wxyz")) == {(4, "abab")}
    moved = tmp_path_factory.mktemp("moved") / "run"
    shutil.move(tmp_path, moved)
    (moved / "in").rename(moved / "renamed")
    assert call("v", source="renamed", root=moved) == (4, "abab") and CALLS == [2]


def test_other_arguments_content_or_code_make_another_call(call, tmp_path):
    call("a")
    assert call("b", times=3) == (6, "ababab")
    call("c", code="two")
    before = (tmp_path / "in").stat()
    (tmp_path / "new").write_text("cd")
    os.utime(tmp_path / "new", ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "new").replace(tmp_path / "in")
    assert call("d") == (4, "cdcd") and CALLS == [2, 3, 2, 2]


def test_a_large_archives_fingerprint_covers_its_first_value(tmp_path):
    values, found = np.zeros(10**6), []
    for first in (0, 1, 0):
        values[0] = first
        np.savez(tmp_path / "data.npz", X=values)
        found.append(records.fingerprint(tmp_path / "data.npz"))
    assert found[0] == found[2] != found[1]


def test_a_file_that_has_gone_or_changed_is_made_again(call, tmp_path):
    call("a")
    (tmp_path / "a").write_text("another model")
    assert call("b") == (4, "abab")
    (tmp_path / "b").unlink()
    assert call("c") == (4, "abab") and len(CALLS) == 3
