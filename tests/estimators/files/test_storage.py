"""Model files."""

import errno
import json
import pickle
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from stored import STORED, TRAINED_IN_EPOCHS, answers, assert_identical

import csrbm
from csrbm import DBN, RBM, DeepClassifier, RBMImputer, WorkingSetSVC

pytestmark = pytest.mark.filterwarnings("ignore:.*hardly learnt")


@pytest.fixture
def data(digits):
    return digits[0][:250], digits[1][:250]


@pytest.mark.parametrize("model", [*TRAINED_IN_EPOCHS, WorkingSetSVC()])
def test_round_trip_with_column_names_and_text_labels(tmp_path, data, model):
    X, y = pd.DataFrame(data[0]).add_prefix("é"), pd.Series(data[1]).map("class {}".format)
    model = clone(model).fit(X, y)
    model.save(tmp_path / "model")
    loaded = csrbm.load(tmp_path / "model")
    assert_array_equal(answers(loaded, X), answers(model, X))
    assert repr(loaded) == repr(model)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("model", TRAINED_IN_EPOCHS[:2])
def test_partial_fit_carries_on_after_a_save(tmp_path, data, model):
    X, _ = data
    clone(model).set_params(n_iter=2).fit(X).save(tmp_path / "rbm.npz")
    resumed = csrbm.load(tmp_path / "rbm.npz").partial_fit(X).partial_fit(X)
    assert_identical(resumed.set_params(n_iter=4), clone(model).set_params(n_iter=4).fit(X))


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (RBM(4, n_iter=1), "fit"),
        (RBM(4, n_iter=1), "partial_fit"),
        (RBMImputer(2, max_updates=10), "fit"),
        (DeepClassifier(DBN((4,), n_iter=1), n_iter=1), "score"),
        (WorkingSetSVC(), "score"),
    ],
)
@config_context(enable_metadata_routing=True)
def test_a_file_or_a_pickle_keeps_the_requests_for_metadata(tmp_path, data, model, method):
    model = getattr(clone(model), f"set_{method}_request")(sample_weight="counts")
    model.fit(data[0][:, 20:24] > 0.5, data[1]).save(tmp_path / "model")
    for loaded in (csrbm.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert loaded.get_metadata_routing().consumes(method, ["counts"]) == {"counts"}
        assert repr(loaded.get_metadata_routing()) == repr(model.get_metadata_routing())


@config_context(enable_metadata_routing=True)
def test_a_checkpointed_model_still_gets_its_weights_and_gives_frames(tmp_path, data):
    X, weights = data[0], np.arange(250) % 3
    rbm = RBM(4, n_iter=2, random_state=0).set_fit_request(sample_weight=True)
    csrbm.fit_with_checkpoints(rbm.set_output(transform="pandas"), X, path=tmp_path / "model")
    pipeline = make_pipeline(csrbm.load(tmp_path / "model")["model"])
    found = pipeline.fit(X, sample_weight=weights).transform(X)
    pd.testing.assert_frame_equal(found, rbm.fit(X, sample_weight=weights).transform(X))


def test_a_full_disk_keeps_the_old_file(tmp_path, data, monkeypatch):
    path = tmp_path / "rbm.npz"
    path.write_bytes(b"old")

    def fill_disk(file, **arrays):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fill_disk)
    with pytest.raises(OSError, match="No space"):
        RBM(4, n_iter=1).fit(data[0]).save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_files_that_are_not_models(tmp_path):
    path, whole = tmp_path / "bad.npz", (STORED / "v1" / "rbm.npz").read_bytes()
    for content in (b"", b"text", whole[:-40], whole[:300] + b"\xff" * 9 + whole[309:]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"bad\.npz.*truncated, damaged"):
            csrbm.load(path)
    np.savez(path, weights=np.zeros(3))
    with pytest.raises(ValueError, match="not a csrbm model"):
        csrbm.load(path)
    for version, name, message in (
        (3, "RBM", "version 3.*upgrade"),
        (0, "RBM", "no format version 0"),
        (1, "load", "class load"),
    ):
        header = {"format_version": version, "content": {"class": name, "params": {}, "state": {}}}
        np.savez(path, csrbm=np.frombuffer(json.dumps(header).encode(), np.uint8))
        with pytest.raises(ValueError, match=message):
            csrbm.load(path)


@pytest.mark.parametrize("name", ["rbm", "dbn", "dbm", "classifier", "som", "svc"])
@pytest.mark.parametrize("folder", sorted(STORED.glob("v*")), ids=lambda path: path.name)
def test_stored_models_still_open(digits, folder, name):
    """These files stand for users' own: never regenerate them."""
    model, X = csrbm.load(folder / f"{name}.npz"), digits[0][:5]
    with np.load(folder / "answers.npz") as expected:
        assert_allclose(answers(model, X), expected[name], atol=1e-5)
    if name == "rbm":
        assert model.partial_fit(X).n_iter_ == 4


@pytest.mark.parametrize("name", ["rbm", "classifier"])
def test_a_checkpoint_of_release_0_1_opens_and_trains_to_the_same_end(digits, name):
    folder, X, y = STORED / "checkpoints-0.1.0", digits[0][:40], digits[1][:40]
    saved = csrbm.load(folder / f"{name}.npz")
    assert [seen["epoch"] for seen in saved["observations"]] == [1, 2, 3]
    assert_array_equal(saved["observations"][2]["row"], [0, 1])
    records = list(saved["model"].fit_epochs(X, y, resume=True))
    assert records[0]["epoch"] == 4
    with np.load(folder / "answers.npz") as expected:
        assert_allclose(answers(saved["model"], X[:5]), expected[name], atol=1e-4)


def test_numpy_alone_reads_a_file_as_the_manual_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (STORED.parents[1] / "docs" / "model-files.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example, {})
    for path in (STORED / "v2").glob("*.npz"):
        if path.stem != "answers":
            with np.load(path) as file:
                words = {word for name in file for word in name.split("/") if not word.isdigit()}
            penalties_own = {"mean", "batches"}
            assert {word for word in words if f"`{word}`" not in manual} <= penalties_own


@pytest.mark.parametrize("name", ["rbm", "dbn", "dbm", "classifier", "som", "svc"])
def test_a_format_1_model_is_whole_after_a_save_in_format_2(tmp_path, name):
    old = csrbm.load(STORED / "v1" / f"{name}.npz")
    old.save(tmp_path / "new.npz")
    assert_identical(csrbm.load(tmp_path / "new.npz"), old)


@pytest.mark.parametrize("name", ["rbm", "dbn", "dbm", "classifier", "som", "svc"])
def test_the_layout_of_format_2_stays_as_it_is(tmp_path, name):
    csrbm.load(STORED / "v2" / f"{name}.npz").save(tmp_path / "again.npz")
    with np.load(STORED / "v2" / f"{name}.npz") as old, np.load(tmp_path / "again.npz") as new:
        before, after = (json.loads(file["csrbm"].tobytes()) for file in (old, new))
        assert sorted(new) == sorted(old)
        for array in set(old) - {"csrbm"}:
            assert_array_equal(new[array], old[array], strict=True)
    assert after["format_version"] == 2 and after.keys() == before.keys()
    assert after["fitted"].keys() == before["fitted"].keys()


def test_training_and_saving_an_rbm_imports_nothing_of_the_svm(tmp_path):
    """The study retrains a model when any module that it imports is edited."""
    program = (
        "import sys, csrbm; csrbm.RBM(2, n_iter=0).fit([[0.5]]).save('m'); csrbm.load('m');"
        "print(*[name for name in sys.modules if name.startswith('csrbm')])"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "estimators.rbm" in modules and not re.search("sv[cm]|smo|tables", modules)


@pytest.mark.parametrize(
    ("marker", "offset", "byte"),
    [(b"PK\x01\x02", 10, 12), (b"PK\x01\x02", 10, 14), (b"PK\x05\x06", 19, 127)],
    ids=["bzip2", "lzma", "negative place"],
)
def test_damage_to_the_archives_directory_is_named_as_damage(tmp_path, marker, offset, byte):
    content = bytearray((STORED / "v2" / "rbm.npz").read_bytes())
    content[content.rindex(marker) + offset] = byte
    (tmp_path / "bad.npz").write_bytes(content)
    with pytest.raises(ValueError, match=r"bad\.npz.*damaged"):
        csrbm.load(tmp_path / "bad.npz")


@pytest.mark.parametrize("shape", [(10**9, 10**9), (10**30,), (-1, 5)])
def test_an_absurd_shape_is_named_as_damage(tmp_path, shape):
    with zipfile.ZipFile(tmp_path / "bad.npz", "w") as file, file.open("csrbm.npy", "w") as member:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(ValueError, match=r"bad\.npz.*damaged"):
        csrbm.load(tmp_path / "bad.npz")


def test_a_missing_file_is_not_called_damaged(tmp_path):
    with pytest.raises(FileNotFoundError):
        csrbm.load(tmp_path / "none.npz")
